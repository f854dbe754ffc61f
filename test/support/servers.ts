import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, existsSync, mkdtempSync, readdirSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import pg from 'pg';

const run = promisify(execFile);
const START_MS = 90_000;

/** Debian keeps each release's server programs off the PATH. */
const DEBIAN_POSTGRES = '/usr/lib/postgresql';
const debianFolders = existsSync(DEBIAN_POSTGRES)
  ? readdirSync(DEBIAN_POSTGRES)
      .sort((a, b) => Number(b) - Number(a))
      .map((release) => join(DEBIAN_POSTGRES, release, 'bin'))
  : [];

function findProgram(name, first = []) {
  const folders = [...first, ...(process.env.PATH ?? '').split(delimiter), '/usr/sbin'];
  return folders.map((folder) => join(folder, name)).find((path) => existsSync(path));
}

const [initdb, redis, nginx] = [
  findProgram('initdb', debianFolders),
  findProgram('redis-server'),
  findProgram('nginx'),
];

export const hasPostgres = Boolean(initdb);
export const hasRedis = Boolean(redis);
export const hasNginx = Boolean(nginx);
export const hasProgram = (name) => Boolean(findProgram(name));

/** For `describe.skipIf`: says aloud which of `needs`, a map from a name to whether it is there, is missing. */
export function lacks(suite, needs) {
  const missing = Object.keys(needs).filter((name) => !needs[name]);
  if (missing.length) console.warn(`Skipping "${suite}": it needs ${missing.join(', ')}.`);
  return missing.length > 0;
}

const handedOut = new Set();

/**
 * A free loopback port, below the range that the system hands to outgoing connections: one of those could take the
 * port while its server is starting, or is stopped on purpose.
 */
export async function freePort() {
  for (;;) {
    const port = 12_000 + Math.floor(Math.random() * 20_000);
    if (handedOut.has(port)) continue;
    handedOut.add(port);
    const probe = createServer().listen(port, '127.0.0.1');
    const free = await once(probe, 'listening').then(Boolean, () => false);
    if (!free) continue;
    await new Promise((resolve) => probe.close(resolve));
    return port;
  }
}

export async function accepts(port) {
  const socket = connect(port, '127.0.0.1');
  await once(socket, 'connect').finally(() => socket.destroy());
}

/** Starts a program and waits until `probe` stops rejecting. `stop` waits for its exit. */
export async function startProcess(program, args, probe, options = {}) {
  const child = spawn(program, args, { stdio: ['ignore', 'pipe', 'pipe'], ...options });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text));
  child.on('error', (error) => (output += error.message));
  const running = () => child.exitCode === null && child.signalCode === null;
  const exited = new Promise((resolve) => child.once('exit', resolve));
  const abandon = () => child.kill('SIGQUIT');
  process.once('exit', abandon);

  async function stop(signal = 'SIGTERM') {
    process.off('exit', abandon);
    if (!running()) return;
    child.kill(signal);
    await exited;
  }

  for (const deadline = Date.now() + START_MS; ; await sleep(50)) {
    try {
      await probe(output);
      return { child, stop, output: () => output };
    } catch (cause) {
      if (running() && Date.now() < deadline) continue;
      await stop('SIGKILL');
      throw new Error(`${program} did not start:\n${output}`, { cause });
    }
  }
}

/** `stop` and `start` keep the port and the folder; `remove` stops the server for good. */
async function restartable(url, folder, launch, stopSignal) {
  let current = null;
  const server = {
    url,
    async start() {
      current ??= await launch();
    },
    async stop(signal = stopSignal) {
      await current?.stop(signal);
      current = null;
    },
    async remove() {
      await server.stop();
      rmSync(folder, { recursive: true, force: true });
    },
  };
  await server.start();
  return server;
}

/** PostgreSQL refuses to run as root. */
async function postgresUser() {
  if (process.getuid?.() !== 0) return {};
  const id = async (flag) => Number((await run('id', [flag, 'postgres'])).stdout);
  return { uid: await id('-u'), gid: await id('-g') };
}

/** A throwaway PostgreSQL. `stop()` drops its connections and shuts down; `stop('SIGQUIT')` is a crash. */
export async function startPostgres() {
  const folder = mkdtempSync(join(tmpdir(), 'keygait-postgres-'));
  const user = await postgresUser();
  if ('uid' in user) chownSync(folder, user.uid, user.gid);
  const options = { ...user, cwd: folder, env: { ...process.env, LC_ALL: 'C' } };
  const data = join(folder, 'data');
  await run(initdb, ['-D', data, '-U', 'keygait', '-A', 'trust', '-E', 'UTF8', '--no-sync'], options);

  const port = await freePort();
  const url = `postgres://keygait@127.0.0.1:${port}/postgres`;
  const settings = ['listen_addresses=127.0.0.1', 'unix_socket_directories=', 'fsync=off', 'max_connections=300'];
  const args = ['-D', data, '-p', String(port), ...settings.flatMap((setting) => ['-c', setting])];
  async function answers() {
    const client = new pg.Client(url).on('error', () => {});
    await client.connect();
    await client.end();
  }
  const postgres = join(dirname(realpathSync(initdb)), 'postgres');
  return restartable(url, folder, () => startProcess(postgres, args, answers, options), 'SIGINT');
}

/** A throwaway Redis, which keeps nothing on disk. */
export async function startRedis() {
  const folder = mkdtempSync(join(tmpdir(), 'keygait-redis-'));
  const port = await freePort();
  const args = ['--port', String(port), '--bind', '127.0.0.1', '--save', '', '--dir', folder];
  return restartable(`redis://127.0.0.1:${port}`, folder, () => startProcess(redis, args, () => accepts(port)));
}

/** A throwaway nginx with `http` as the body of its http block, which must listen on `port`. */
export async function startNginx(port, http) {
  const folder = mkdtempSync(join(tmpdir(), 'keygait-nginx-'));
  const scratch = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((use) => `${use}_temp_path ${use};`);
  const main = 'daemon off; master_process off; pid nginx.pid; error_log stderr; events {}';
  writeFileSync(join(folder, 'nginx.conf'), `${main}\nhttp {\naccess_log off;\n${scratch.join('\n')}\n${http}\n}\n`);
  const args = ['-p', folder, '-c', 'nginx.conf', '-e', 'stderr'];
  return restartable(`127.0.0.1:${port}`, folder, () => startProcess(nginx, args, () => accepts(port)));
}

/** A throwaway PgBouncer in transaction mode, with two connections to the database at `databaseUrl`. */
export async function startPgBouncer(databaseUrl) {
  const folder = mkdtempSync(join(tmpdir(), 'keygait-pgbouncer-'));
  const user = await postgresUser();
  if ('uid' in user) chownSync(folder, user.uid, user.gid);
  const [url, port] = [new URL(databaseUrl), await freePort()];
  const settings = [
    '[databases]',
    `* = host=${url.hostname} port=${url.port} user=${url.username}`,
    '[pgbouncer]',
    'listen_addr = 127.0.0.1',
    `listen_port = ${port}`,
    'unix_socket_dir =',
    'auth_type = any',
    'pool_mode = transaction',
    'default_pool_size = 2',
  ];
  writeFileSync(join(folder, 'pgbouncer.ini'), settings.join('\n'));
  url.port = port;
  const options = { ...user, cwd: folder };
  const launch = () => startProcess(findProgram('pgbouncer'), ['pgbouncer.ini'], () => accepts(port), options);
  return restartable(url.href, folder, launch, 'SIGQUIT');
}
