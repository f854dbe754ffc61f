import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';

/** `keygait/browser` as a script that sets the global `keygait`, as an app's bundler would deliver it. */
export const LIBRARY = buildSync({
  entryPoints: [fileURLToPath(new URL('../../src/browser/index.ts', import.meta.url))],
  bundle: true,
  globalName: 'keygait',
  footer: { js: 'window.keygait = keygait; undefined' },
  write: false,
}).outputFiles[0].text;
