import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { promisify } from 'node:util';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const SECRET = 'the secret of a project that has just begun';

/** Gives a function that runs a program in `cwd` and gives its output, or throws with it. */
export function shellIn(cwd, env = process.env) {
  return (program, ...args) =>
    promisify(execFile)(program, args, { cwd, env, maxBuffer: 2 ** 26 }).then(
      ({ stdout }) => stdout,
      (error) => Promise.reject(new Error(`${error.message}\n${error.stdout}`)),
    );
}

/** Offers the checkout's own build of better-sqlite3 to its installer, which would otherwise compile it each time. */
async function lendSqliteBuild(folder) {
  const installed = join(ROOT, 'node_modules/better-sqlite3');
  const { version } = JSON.parse(readFileSync(join(installed, 'package.json'), 'utf8'));
  const name = `better-sqlite3-v${version}-node-v${process.versions.modules}-${process.platform}-${process.arch}.tar.gz`;
  const binary = 'build/Release/better_sqlite3.node';
  if (existsSync(join(installed, binary))) await shellIn(installed)('tar', '-czf', join(folder, name), binary);
}

/** Makes a git repository and a tarball of the working tree, in `folder`, so that the checkout's dist/ is left alone. */
export async function release(folder) {
  const source = join(folder, 'source');
  const files = await shellIn(ROOT)('git', 'ls-files', '-z', '--cached', '--others', '--exclude-standard');
  for (const file of files.split('\0').filter((each) => each && existsSync(join(ROOT, each)))) {
    cpSync(join(ROOT, file), join(source, file));
  }
  const run = shellIn(source);
  await run('git', 'init');
  await run('git', 'add', '.');
  await run(
    'git',
    '-c',
    'user.name=test',
    '-c',
    'user.email=test@example.com',
    'commit',
    '--no-gpg-sign',
    '-m',
    'Test',
  );
  symlinkSync(join(ROOT, 'node_modules'), join(source, 'node_modules'));
  const tarball = join(folder, (await run('npm', 'pack', '--pack-destination', folder)).trim().split('\n').at(-1));
  await lendSqliteBuild(folder);
  return { tarball, git: `git+${pathToFileURL(source)}` };
}

/** An empty project in `folder`, with `packages` installed by the Node and npm in `nodeFolder`. */
export async function install(folder, name, nodeFolder, packages) {
  const cwd = join(folder, name);
  const outside = process.env.PATH.split(delimiter).filter((each) => !each.includes('node_modules'));
  const env = {
    ...process.env,
    PATH: [nodeFolder, ...outside].join(delimiter),
    NODE_ENV: undefined,
    KEYGAIT_SECRET: SECRET,
    npm_config_better_sqlite3_local_prebuilds: folder,
  };
  mkdirSync(cwd);
  writeFileSync(join(cwd, 'package.json'), '{ "private": true }');
  const run = shellIn(cwd, env);
  await run('npm', 'install', '--no-audit', '--no-fund', '--prefer-offline', ...packages);
  cpSync(join(ROOT, 'test/package/project'), cwd, { recursive: true });
  return { cwd, env, run };
}
