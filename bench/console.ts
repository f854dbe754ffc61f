// Times the admin console on a large simulated site, and sign-ins beside it. Build first.
// Usage: npx tsx bench/console.ts [DATABASE] [--accounts 100000]
// DATABASE is a SQLite path or a postgres:// URL. An empty one is filled, and can be used again.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { countAccounts } from '../src/store/admin-queries.js';
import { openStore } from '../src/store/index.js';
import { fillSite } from './console-data.js';
import {
  buildServers,
  client,
  enrolOver,
  expectOk,
  PASSWORD,
  quantile,
  type ServerProcess,
  scratchFile,
  startServer,
  steadyTypist,
  timed,
} from './harness.js';
import { SECRET } from './servers/common.js';

const { values, positionals } = parseArgs({
  options: { accounts: { type: 'string', default: '100000' } },
  allowPositionals: true,
});
const database = positionals[0] ?? scratchFile('console.sqlite');
/** Each run has an owner of its own, and stays within `limits.signInsPerAccount`. */
const SIGN_INS = 30;
const STARTS = 5;

const store = await openStore(database, [SECRET]);
if ((await countAccounts(store.db)).accounts === 0) await fillSite(store, Number(values.accounts));
await buildServers();
const start = (): Promise<ServerProcess> => startServer('keygait', { BENCH_DATABASE: database });
let server = await start();

async function signUp(seed: number): Promise<{ username: string; cookie: string; signIn(): Promise<unknown> }> {
  const [from, username, type] = [client(server), randomUUID(), steadyTypist(PASSWORD.length, seed)];
  expectOk(await from.call('/auth/register', { username, password: PASSWORD }));
  await enrolOver(from, PASSWORD, type);
  const known = from.cookie().match(/keygait\.browser=[^;]+/)![0];
  const signIn = async (): Promise<unknown> =>
    expectOk(await client(server, known).call('/auth/login', { username, password: PASSWORD, sample: type() }));
  return { username, cookie: from.cookie(), signIn };
}

const admin = await signUp(1);
const owners = [await signUp(2), await signUp(2), await signUp(2)] as const;
await store.db
  .updateTable('keygait_accounts')
  .set({ roles: '["admin"]' })
  .where('usernameKey', '=', admin.username)
  .execute();
const someone = await store.db
  .selectFrom('keygait_accounts')
  .select('id')
  .orderBy('id')
  .limit(1)
  .executeTakeFirstOrThrow();
await store.close();

async function open(path: string, accept = 'text/html'): Promise<string> {
  const headers = { cookie: admin.cookie, accept };
  const reply = await fetch(`http://127.0.0.1:${server.port}/auth${path}`, { headers, redirect: 'error' });
  if (!reply.ok) throw new Error(`${path}: ${reply.status}`);
  return reply.text();
}

const table: Record<string, Record<string, number>> = {};
async function measure(
  name: string,
  runs: number,
  work: () => Promise<unknown>,
  before?: () => Promise<void>,
): Promise<void> {
  const [times, processorTimes]: [number[], number[]] = [[], []];
  for (let i = 0; i < runs; i++) {
    await before?.();
    const used = await server.processorMs();
    times.push(await timed(work));
    processorTimes.push((await server.processorMs()) - used);
  }
  const median = (values: number[]): number => Math.round(quantile(values, 0.5));
  table[name] = {
    'median ms': median(times),
    'slowest ms': Math.round(Math.max(...times)),
    "server's processor ms": median(processorTimes),
  };
}

/** A new server that has finished starting, and has drawn no page. */
async function restart(): Promise<void> {
  await server.stop();
  server = await start();
  await open('/me', 'application/json');
}

const openJson = (): Promise<string> => open('/admin', 'application/json');
await measure('sign-in, alone', SIGN_INS, owners[0].signIn);
await measure('overview as JSON, first after a start', STARTS, openJson, restart);
await measure('overview, first after a start', STARTS, () => open('/admin'), restart);
// Only one measure at a time can ask for the server's processor time.
const survey = timed(() => open('/admin/rates'));
await measure('sign-in, while the FARs are worked out', SIGN_INS, owners[1].signIn);
table['until the FARs are complete'] = { 'median ms': Math.round(await survey) };
await measure('overview as JSON', 20, openJson);
const pages = {
  overview: '/admin',
  details: '/admin/details',
  'what if': '/admin/threshold',
  users: '/admin/users',
  'search with no match': '/admin/users?q=nobody',
  'under attack': '/admin/users?list=attacked',
  'tries spent': '/admin/users?list=triesSpent',
  'rejected most': '/admin/users?list=rejected',
  'password may be known': '/admin/users?list=suspect',
  'one user': `/admin/user?id=${someone.id}`,
};
for (const [name, path] of Object.entries(pages)) await measure(name, 20, () => open(path));

let reloading = true;
const reloads = (async (): Promise<void> => {
  while (reloading) await Promise.all([open('/admin'), sleep(200)]);
})();
await measure('sign-in, overview reloaded 5 times a second', SIGN_INS, owners[2].signIn);
reloading = false;
await reloads;

const { enrolment, signIns, far } = JSON.parse(await openJson());
console.log(store.engine, {
  accounts: enrolment.accounts,
  signIns,
  modelled: far.modelled.count,
  measured: far.measured.count,
});
console.table(table);
await server.stop();
