// keygait beside the Passport stack and better-auth, in one run. Usage: npm run bench [-- --seconds 6 --rounds 3]

import { DatabaseSync } from 'node:sqlite';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import * as rustArgon2 from '@node-rs/argon2';
import argon2 from 'argon2';
import autocannon from 'autocannon';
import {
  buildServers,
  type Client,
  client,
  createTable,
  enrolOver,
  expectOk,
  PASSWORD,
  quantile,
  type Server,
  scratchFile,
  startServer,
  steadyTypist,
  throughput,
  timed,
} from './harness.js';
import { startSlowPostgres } from './slow-postgres.js';

const { values, positionals } = parseArgs({
  options: { seconds: { type: 'string', default: '6' }, rounds: { type: 'string', default: '3' } },
  allowPositionals: true,
});
const [seconds, rounds] = [Number(values.seconds), Number(values.rounds)];
const ACCOUNTS = 16;
const ROUND_TRIP_MS = 2;
/** Node compiles a server's code over its first thousand or so sign-ins. */
const WARM_UP_SECONDS = 24;

interface Stack {
  file: string;
  env?: Record<string, string>;
  /** Accounts that only fill the tables. */
  others?: number;
  isOnPostgres?: boolean;
  register(from: Client, n: number): Promise<unknown>;
  /** True if it ended signed in. */
  signIn(from: Client, n: number): Promise<boolean>;
}

const typists = Array.from({ length: ACCOUNTS }, (_, n) => steadyTypist(PASSWORD.length, n + 1));
const named = (n: number): { username: string; password: string } => ({ username: `user${n}`, password: PASSWORD });
const mailed = (n: number): Record<string, string> => ({
  name: `user${n}`,
  email: `user${n}@example.org`,
  password: PASSWORD,
});

const keygait: Stack = {
  file: 'keygait',
  env: { BENCH_DAILY: '1' },
  others: 100 - ACCOUNTS,
  async register(from, n) {
    expectOk(await from.call('/auth/register', named(n)));
    await enrolOver(from, PASSWORD, typists[n]!);
  },
  signIn: async (from, n) =>
    (await from.call('/auth/login', { ...named(n), sample: typists[n]!() })).body.includes('"next":"done"'),
};

const STACKS: Record<string, Stack> = {
  passport: {
    file: 'passport',
    register: async (from, n) => expectOk(await from.call('/register', named(n))),
    signIn: async (from, n) => (await from.call('/login', named(n))).status === 200,
  },
  'better-auth': {
    file: 'better-auth',
    register: async (from, n) => expectOk(await from.call('/api/auth/sign-up/email', mailed(n))),
    signIn: async (from, n) => (await from.call('/api/auth/sign-in/email', mailed(n))).status === 200,
  },
  keygait,
  'keygait-node-rs': { ...keygait, env: { ...keygait.env, BENCH_HASHER: 'node-rs' } },
  'keygait-postgres': { ...keygait, others: 0, isOnPostgres: true },
  'keygait-million': { ...keygait, others: 1_000_000 - ACCOUNTS },
};

/** Each gets an account row, a sealed row and an attempt. */
function fill(path: string, count: number): void {
  const numbers = `with recursive n (i) as (select 1 union all select i + 1 from n where i < ${count})`;
  const file = new DatabaseSync(path, { timeout: 15_000 });
  file.exec(`
      ${numbers} insert into keygait_accounts (id, username, "usernameKey", "emailVerified", "passwordHash", roles, source, "credentialVersion", disabled, enrolled, tries, "createdAt", "lastAttemptAt")
        select hex(randomblob(18)), 'user' || i || 'x', 'user' || i || 'x', 0, hex(randomblob(48)), '[]', 'import', 0, 0, 0, 0, 0, 0 from n;
      insert into keygait_secrets select id, 'codes', 0, zeroblob(500) from keygait_accounts where source = 'import';
      insert into keygait_attempts ("accountId", at, outcome, monitor, device, sampled, tries, matched, ip, agent)
        select id, ${Date.now()}, 'enrolled', 0, 'keyboard', 0, 0, 0, '', '' from keygait_accounts where source = 'import';
      pragma wal_checkpoint(truncate)`);
  file.close();
}

const ownBrowsers = new Map<Server, Client[]>();

/** The browser that an account signed up in, after its session has ended. */
function returningTo(server: Server, n: number): Client {
  return client(server, /keygait\.browser=[^;]+/.exec(ownBrowsers.get(server)![n]!.cookie())?.[0]);
}

async function fileLatency(server: Server, stack: Stack): Promise<number> {
  const times: number[] = [];
  const probes: Promise<unknown>[] = [];
  const load = throughput(200, seconds, (n) => stack.signIn(returningTo(server, n % ACCOUNTS), n % ACCOUNTS));
  // Probes leave on a schedule, whatever became of the last, so that a stall counts for as long as it lasts.
  await sleep(250 * seconds);
  for (const until = performance.now() + 1000 * seconds; performance.now() < until; await sleep(20)) {
    probes.push(timed(() => client(server).call('/file')).then((ms) => times.push(ms)));
  }
  await Promise.all([load, ...probes]);
  return quantile(times, 0.99);
}

async function signedInRate(server: Server, stack: Stack): Promise<number> {
  const from = returningTo(server, 0);
  await stack.signIn(from, 0);
  const load = { url: `http://127.0.0.1:${server.port}/private`, connections: 10, headers: { cookie: from.cookie() } };
  await autocannon({ ...load, duration: 2 });
  const result = await autocannon({ ...load, duration: seconds });
  if (result.non2xx || result.errors) throw new Error('some signed-in requests failed');
  return result['2xx'] / result.duration;
}

const { record, print } = createTable();
await buildServers();
const running = [];
let postgres: Awaited<ReturnType<typeof startSlowPostgres>> | undefined;
for (const [name, stack] of Object.entries(STACKS).filter(
  ([name]) => !positionals.length || positionals.includes(name),
)) {
  if (stack.isOnPostgres) postgres = await startSlowPostgres(ROUND_TRIP_MS);
  const env = { ...stack.env, BENCH_DATABASE: stack.isOnPostgres ? postgres!.url : scratchFile(`${name}.sqlite`) };
  const server = await startServer(stack.file, env);
  const homes = typists.map(() => client(server));
  await Promise.all(homes.map((home, n) => stack.register(home, n)));
  ownBrowsers.set(server, homes);
  if (stack.others) fill(env.BENCH_DATABASE, stack.others);
  await throughput(ACCOUNTS, WARM_UP_SECONDS, (n) => stack.signIn(returningTo(server, n), n));
  running.push({ name, stack, server });
}

// The stacks take turns within each round, so that a slow spell of the machine falls on all of them.
const hash = await argon2.hash(PASSWORD, { memoryCost: 19_456, timeCost: 2, parallelism: 1 });
for (let round = 0; round < rounds; round++) {
  record('argon2 alone', 'sign-ins/s', await throughput(ACCOUNTS, seconds, () => argon2.verify(hash, PASSWORD)));
  record('node-rs alone', 'sign-ins/s', await throughput(ACCOUNTS, seconds, () => rustArgon2.verify(hash, PASSWORD)));
  for (const { name, stack, server } of running) {
    record(name, 'sign-ins/s', await throughput(ACCOUNTS, seconds, (n) => stack.signIn(returningTo(server, n), n)));
    if (name !== stack.file) continue;
    record(name, 'signed-in requests/s', await signedInRate(server, stack));
    if (round === rounds - 1) record(name, 'file route p99, ms', await fileLatency(server, stack));
  }
}
await Promise.all(running.map(({ server }) => server.stop()));
await postgres?.stop();

print();
