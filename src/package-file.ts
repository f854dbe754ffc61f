import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { KeygaitError } from './errors.js';

/** This file sits one folder below the package's root, unless a bundler has moved it away from the models and pages. */
function findRoot(): string {
  try {
    const root = join(import.meta.dirname, '..');
    const { bin } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
    if (bin.keygait) return root;
  } catch {
    // The error below says it.
  }
  throw new KeygaitError(
    'invalid_file',
    'keygait cannot run inside a bundle, since it reads its own models, pages and native modules. Leave it external, ' +
      'as with "esbuild --external:keygait", and install it beside the bundle. See "Bundling" in docs/guides/deploying.md.',
  );
}

const root = findRoot();

/** The path of a file that ships with the package, such as `models/meter.bin`. */
export const packageFile = (path: string): string => join(root, path);
