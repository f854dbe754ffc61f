// Bundles each src/browser/entries/NAME.ts to public/NAME.js, and any CSS that it imports to public/NAME.bundle.css.
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { buildSync } from 'esbuild';

const { outputFiles } = buildSync({
  absWorkingDir: fileURLToPath(new URL('..', import.meta.url)),
  entryPoints: ['src/browser/entries/*.ts'],
  outdir: 'public',
  bundle: true,
  minify: true,
  format: 'iife',
  target: 'es2022',
  write: false,
});

for (const { path, contents } of outputFiles) writeFileSync(path.replace(/\.css$/, '.bundle.css'), contents);
