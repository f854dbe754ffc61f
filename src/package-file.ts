import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

// By the package's own name, since the build moves code into chunks at other depths.
const root = dirname(createRequire(import.meta.url).resolve('keygait/package.json'));

/** The path of a file that ships with the package, such as `models/meter.bin`. */
export const packageFile = (path: string): string => join(root, path);
