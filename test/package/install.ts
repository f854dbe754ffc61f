import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { promisify } from 'node:util';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
const SECRET = 'the secret of a project that has just begun';
const NPM_FLAGS = ['--no-audit', '--no-fund', '--prefer-offline'];

/** `run` runs a program in `cwd` and gives its output or throws with it. */
export function shellIn(cwd, more = {}) {
  const outside = process.env.PATH.split(delimiter).filter((each) => !each.includes('node_modules'));
  const PATH = outside.join(delimiter);
  const env = { ...process.env, PATH, NODE_ENV: undefined, KEYGAIT_SECRET: SECRET, ...more };
  const run = (program, ...args) =>
    promisify(execFile)(program, args, { cwd, env, maxBuffer: 2 ** 26 }).then(
      ({ stdout }) => stdout,
      (error) => Promise.reject(new Error(`${error.message}\n${error.stdout}`)),
    );
  return { cwd, env, run };
}

/** A fresh clone of the working tree in `folder`, installed with no script, and the tarball that it packs. */
export async function release(folder) {
  const clone = shellIn(join(folder, 'clone'));
  const files = await shellIn(ROOT).run('git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard');
  for (const file of files.split('\0').filter((each) => each && existsSync(join(ROOT, each)))) {
    cpSync(join(ROOT, file), join(clone.cwd, file));
  }
  const author = ['-c', 'user.name=test', '-c', 'user.email=test@example.com'];
  await clone.run('git', 'init');
  await clone.run('git', 'add', '.');
  await clone.run('git', ...author, 'commit', '--no-gpg-sign', '-m', 'Test');
  await clone.run('npm', 'ci', '--ignore-scripts', ...NPM_FLAGS);
  const packed = (await clone.run('npm', 'pack', '--pack-destination', folder)).trim().split('\n').at(-1);
  return { clone, tarball: join(folder, packed), git: `git+${pathToFileURL(clone.cwd)}` };
}

/** Fetches pnpm and Yarn into `folder`. Gives, for each package manager, its command to install with no script. */
export async function fetchInstallers(folder) {
  const { run } = shellIn(folder);
  const packages = [`@pnpm/exe.${process.platform}-${process.arch}@12`, 'npm@12', 'yarn@1', '@yarnpkg/cli-dist@4'];
  await run(
    'npm',
    'install',
    '--prefix',
    'installers',
    '--ignore-scripts',
    '--no-bin-links',
    ...NPM_FLAGS,
    ...packages,
  );
  const registry = (await run('npm', 'config', 'get', 'registry')).trim();
  const program = (path) => ['node', join(folder, 'installers/node_modules', path)];
  const yarn4 = program('@yarnpkg/cli-dist/bin/yarn.js');
  return {
    npm: { install: [...program('npm/bin/npm-cli.js'), 'install', '--ignore-scripts', ...NPM_FLAGS] },
    'npm with scripts': { install: ['npm', 'install', ...NPM_FLAGS] },
    pnpm: {
      install: [
        join(folder, `installers/node_modules/@pnpm/exe.${process.platform}-${process.arch}/pnpm`),
        'install',
        '--ignore-scripts',
        '--prefer-offline',
      ],
      env: {
        pnpm_config_registry: registry,
        pnpm_config_store_dir: join(folder, 'pnpm-store'),
        pnpm_config_cache_dir: join(folder, 'pnpm-cache'),
      },
    },
    'Yarn 1': {
      install: [...program('yarn/bin/yarn.js'), 'install', '--ignore-scripts', '--registry', registry],
      env: { YARN_CACHE_FOLDER: join(folder, 'yarn-cache') },
    },
    // It makes no node_modules, so Node has to be started through it.
    'Yarn 4': {
      install: [...yarn4, 'install', '--no-immutable'],
      node: [...yarn4, 'node'],
      env: {
        YARN_ENABLE_SCRIPTS: 'false',
        YARN_ENABLE_TELEMETRY: 'false',
        YARN_GLOBAL_FOLDER: join(folder, 'yarn-global'),
        YARN_NPM_REGISTRY_SERVER: registry,
        YARN_UNSAFE_HTTP_WHITELIST: new URL(registry).hostname,
      },
    },
  };
}

/** A new project in `cwd`, with `dependencies` installed. `node` runs a file of test/package/project there. */
export async function createProject(cwd, installer, dependencies) {
  mkdirSync(cwd);
  writeFileSync(join(cwd, 'package.json'), JSON.stringify({ private: true, dependencies }));
  cpSync(join(ROOT, 'test/package/project'), cwd, { recursive: true });
  const shell = shellIn(cwd, installer.env);
  await shell.run(...installer.install);
  return { ...shell, node: (...args) => shell.run(...(installer.node ?? ['node']), ...args) };
}
