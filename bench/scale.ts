// Times the rarer tasks on a usual account or database, and on a far larger one. Usage: npm run bench:scale
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { promisify } from 'node:util';
import express from 'express';
import { sql } from 'kysely';
import { keygait, type Mail } from '../src/index.js';
import { connect, disconnect, openStore } from '../src/store/index.js';
import { toFormat1 } from '../src/store/migrations/format-1.js';
import { enrolPasskey } from '../test/support/passkeys.js';
import { browser, NEW_PASSWORD, signUp } from '../test/support/people.js';
import { startPostgres } from '../test/support/servers.js';
import { createTable, quantile, scratchFile, throughput, timed } from './harness.js';
import { SECRET } from './servers/common.js';

const ROUNDS = 5;
const { record, print } = createTable();

const numbers = (count: number): string =>
  `with recursive n (i) as (select 1 union all select i + 1 from n where i < ${count})`;

async function startSite(database: string) {
  const app = express().set('trust proxy', 'loopback');
  const server = app.listen(0, '127.0.0.1').unref();
  await once(server, 'listening');
  const url = `http://localhost:${(server.address() as { port: number }).port}`;
  const mails = new EventTarget();
  const sendMail = (mail: Mail): unknown => mails.dispatchEvent(new CustomEvent(mail.kind, { detail: mail.link }));
  const auth = keygait({ secret: SECRET, database, origin: url, sendMail, limits: { signInsPerAccount: 100_000 } });
  app.use(auth);
  await auth.ready;
  const nextToken = async (kind: string): Promise<string> =>
    new URL((await once(mails, kind))[0].detail).searchParams.get('token')!;
  return { url, base: '/auth', auth, nextToken, store: await openStore(database, [SECRET]) };
}
type Site = Awaited<ReturnType<typeof startSite>>;

async function timeAccount(site: Site, username: string, browsers: number, signIns: number): Promise<void> {
  const time = async (task: string, work: () => PromiseLike<unknown>): Promise<void> =>
    record(task, `${browsers} browsers, ${signIns} sign-ins, ms`, await timed(work));
  const confirmation = site.nextToken('confirm');
  const owner = await signUp(site, { username, email: `${username}@example.org` } as object);
  await owner.client.post('/confirm', { token: await confirmation }).expect(200);
  const passkey = await enrolPasskey(site, owner.client);
  for (let n = 1; n < browsers; n++) await passkey.signIn(browser(site));
  const firstAt = Date.now() - 60_000 * signIns;
  await sql
    .raw(`${numbers(signIns)} insert into keygait_attempts
      ("accountId", at, outcome, monitor, device, sampled, tries, matched, ip, agent, browser)
      select '${owner.user.id}', ${firstAt} + 59000 * i, 'match', 0, 'keyboard', 1, 1, 1, '192.0.2.9', '', 'new' from n`)
    .execute(site.store.db);

  await time('sign in by passkey', async () => expectOk(await passkey.signIn(browser(site))));
  await time('sign in by rhythm, new browser', () => owner.signIn(browser(site)).expect(200));
  await time('the account page', () => owner.client.page('/account').expect(200));
  await time('export', () => owner.client.get('/account/export').expect(200));
  await time('a proof by passkey', async () => owner.client.post('/prove', { code: await passkey.code() }).expect(200));
  const at = (await owner.client.get('/account')).body.signIns[0].at;
  await time('preview a report', () => owner.client.page(`/account/not-me?at=${at}`).expect(200));
  await time('report a sign-in', () => owner.client.post('/account/not-me', { at, confirm: true }).expect(200));
  const link = site.nextToken('reset');
  await time('mail a reset link', () => Promise.all([owner.client.post('/forgot', { username }), link]));
  const token = await link;
  await time('reset, which is two hashes', () =>
    owner.client.post('/reset', { token, password: NEW_PASSWORD }).expect(200),
  );
}

function expectOk({ status, text }: { status: number; text: string }): void {
  if (status !== 200) throw new Error(text);
}

/** Each account has a sealed row and a sign-in, and every tenth a name that is not ASCII. */
async function makeFormat1(database: string, accounts: number): Promise<void> {
  const connection = await connect(database);
  const { migrator: db, engine } = connection;
  await sql`create table keygait_settings (name text primary key, value text not null)`.execute(db);
  await sql`insert into keygait_settings values ('format', '1')`.execute(db);
  await db.transaction().execute((tx) => toFormat1(tx, engine));
  const name = `case when i % 10 = 0 then 'josé' else 'user' end || i`;
  const sealed = engine === 'sqlite' ? 'zeroblob(500)' : `convert_to(repeat('0', 500), 'utf8')`;
  for (const statement of [
    `${numbers(accounts)} insert into keygait_accounts (id, username, "usernameKey", "emailVerified", "passwordHash", roles,
      source, epoch, disabled, enrolled, tries, "createdAt", "lastAttemptAt")
      select 'id' || i, ${name}, ${name}, 0, '', '[]', 'register', 0, 0, 1, 0, 0, 0 from n`,
    `insert into keygait_secrets select id, 'codes', 0, ${sealed} from keygait_accounts`,
    `insert into keygait_attempts ("accountId", at, outcome, monitor, device, sampled, tries, matched, address, agent)
      select id, ${Date.now()}, 'enrolled', 0, 'keyboard', 0, 0, 0, '', '' from keygait_accounts`,
    'delete from keygait_changes',
  ]) {
    await sql.raw(statement).execute(db);
  }
  await disconnect(connection);
}

async function timeMigration(engine: string, database: string, accounts: number): Promise<void> {
  await makeFormat1(database, accounts);
  const migrate = async (): Promise<void> => (await openStore(database, [SECRET])).close();
  record(`migrate from format 1, ${engine}`, `${accounts} accounts, ms`, await timed(migrate));
}

async function timeBackup(database: string, accounts: number): Promise<void> {
  const site = await startSite(database);
  const owner = await signUp(site);
  const waits: number[] = [];
  const signIn = async (): Promise<boolean> =>
    waits.push(await timed(() => owner.signIn(owner.client).expect(200))) > 0;
  await throughput(1, 2, signIn);
  record('slowest sign-in, no backup', `${accounts} accounts, ms`, quantile(waits.splice(0), 1));
  let isRunning = true;
  const command = ['dist/cli/main.js', 'backup', '--database', database, `${database}.copy`];
  const backup = timed(() => promisify(execFile)(process.execPath, command)).finally(() => (isRunning = false));
  while (isRunning) await signIn();
  record('back up under sign-ins', `${accounts} accounts, ms`, await backup);
  record('slowest sign-in during it', `${accounts} accounts, ms`, quantile(waits, 1));
  await Promise.all([site.auth.close(), site.store.close()]);
}

const site = await startSite(scratchFile('accounts.sqlite'));
for (let round = 0; round < ROUNDS; round++) {
  await timeAccount(site, `usual${round}`, 5, 1000);
  await timeAccount(site, `large${round}`, 50, 10_000);
}
await Promise.all([site.auth.close(), site.store.close()]);

for (const accounts of [100_000, 1_000_000]) {
  const file = scratchFile(`${accounts}.sqlite`);
  await timeMigration('SQLite', file, accounts);
  await timeBackup(file, accounts);
  const postgres = await startPostgres();
  await timeMigration('PostgreSQL', postgres.url, accounts).finally(postgres.remove);
}
print();
