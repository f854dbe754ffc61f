import { cpSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { DatabaseSync } from 'node:sqlite';
import { TOTP } from 'otpauth';
import pg from 'pg';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { linkPackages, ROOT, runNode } from '../adoption/host.js';
import { tokenOf } from '../support/app.js';
import { freshDatabase } from '../support/database.js';
import { browser, enrolText, NEW_PASSWORD, PASSWORD, signUp } from '../support/people.js';
import { freePort, hasPostgres, lacks, startPostgres, startProcess } from '../support/servers.js';

const fixture = (name) => readFileSync(join(ROOT, 'test/fixtures', name), 'utf8');

async function onSqlite() {
  const database = await freshDatabase('');
  const file = new DatabaseSync(database);
  file.exec(fixture('sqlite-1.sql'));
  file.close();
  return database;
}

async function onPostgres() {
  const { url, remove } = await startPostgres();
  onTestFinished(remove);
  const client = new pg.Client(url);
  await client.connect();
  await client.query(fixture('postgres-1.sql')).finally(() => client.end());
  return url;
}

describe('an app of release 0.1.0', () => {
  let [cwd, compiled] = [];
  beforeAll(async () => {
    cwd = mkdtempSync(join(tmpdir(), 'keygait-upgrade-'));
    linkPackages(cwd, { keygait: '', express: '', '@types': '' });
    cpSync(new URL('app.mts', import.meta.url), join(cwd, 'app.mts'));
    const flags = '--strict --exactOptionalPropertyTypes --skipLibCheck --module nodenext --target es2022 --types node';
    compiled = await runNode([join(ROOT, 'node_modules/typescript/bin/tsc'), ...flags.split(' '), 'app.mts'], { cwd });
  });
  afterAll(() => rmSync(cwd, { recursive: true }));

  async function runsOn(engine, database) {
    const [facts, PORT] = [JSON.parse(fixture(`${engine}-1.json`)), await freePort()];
    const NOW = facts.madeAt + 60_000;
    const env = { ...process.env, PORT, NOW, KEYGAIT_SECRET: facts.secret, KEYGAIT_DATABASE: database };
    const isUp = (output) => expect(output).toContain('Listening');
    const { stop } = await startProcess(process.execPath, ['app.mjs'], isUp, { cwd, env });
    onTestFinished(() => stop());
    const site = { url: `http://localhost:${PORT}`, base: '/auth' };
    const [client, other] = [browser(site), browser(site)];
    const heard = async () => (await other.agent.get('/heard')).body;
    const lastMail = async (kind) => (await heard()).mails.findLast((mail) => mail.kind === kind);
    const owner = { username: 'owner', password: facts.password };

    // An account from before: its session, its rhythm, its codes, and a change with the code in the same request.
    await other.agent.get('/staff').set('Cookie', facts.sessionCookie).expect(200);
    expect((await client.post('/login', { ...owner, sample: facts.samples.password })).body.next).toBe('done');
    await client.agent.get('/private').expect({ username: 'owner', roles: ['admin'] });
    await client.get('/admin/rates').expect(200);
    const code = new TOTP({ secret: facts.authenticatorSecret }).generate({ timestamp: NOW + 30_000 });
    const renewed = await client.post('/account/codes', { password: facts.password, code }).expect(200);
    await client.post('/continue').expect(200);
    await client.post('/logout').expect(200);
    await client.post('/login', owner).expect(200);
    await client.post('/verify', { code: facts.recoveryCode }).expect(401);
    await client.post('/verify', { code: renewed.body.recoveryCodes[0], remember: true }).expect(200);
    expect((await client.post('/login', owner)).body.next).toBe('done');

    // A new account, with mail.
    await other.post('/register', { username: 'spy', password: PASSWORD, company: 'Rival' }).expect(403);
    const ada = await signUp(site, { username: 'ada', email: 'ada@example.com', company: 'Acme' });
    await ada.client.post('/confirm', { token: tokenOf((await lastMail('confirm')).link) }).expect(200);
    await ada.signIn(other, null).expect(200);
    await other.post('/code/mail').expect(200);
    expect((await lastMail('code')).subject).toBe('Acme code for ada');
    await other.post('/verify', { code: (await lastMail('code')).code }).expect(200);
    await other.post('/forgot', { username: 'ada' }).expect(202);
    await expect.poll(() => lastMail('reset'), { timeout: 10_000 }).toBeDefined();
    const token = tokenOf((await lastMail('reset')).link);
    expect((await other.post('/reset', { token, password: NEW_PASSWORD, code: ada.codes[0] })).body.next).toBe('enrol');
    await enrolText(other, ada.type, NEW_PASSWORD);
    await other.agent.post('/grant/ada').expect(['editor']);
    await other.agent.post('/grant/nobody').expect(404);
    expect((await other.post('/register', { username: 'watched', password: PASSWORD })).body.monitor).toBe(true);
    expect((await other.post('/enrol', { consent: false })).body.next).toBe('done');

    // Another strategy, the meter alone, the libraries, and the app's wording.
    await other.agent.get('/provider/1').expect(200);
    await other.agent.get('/private').expect({ username: 'guest', roles: [] });
    await other.agent.post('/forget/1').expect(200);
    await other.agent.get('/private').expect(401);
    await other.agent
      .post('/newsletter')
      .send({ password: 'password123' })
      .expect(422, /common_password/);
    await other.agent.get('/libraries').expect({ acceptable: false, accepted: true, ordered: true });
    await other
      .page('/login')
      .set('Accept-Language', 'de')
      .expect(200, /lang="de".*brand\.css.*Hereinspaziert/s);
    const wrong = await other.post('/login', { username: 'ada', password: 'wrong' }).set('Accept-Language', 'de');
    expect(wrong.body.error.message).toBe('Name oder Passwort falsch.');

    const { events } = await heard();
    expect(events.filter((event) => event.startsWith('error'))).toEqual([]);
    expect(events).toEqual(
      expect.arrayContaining(['signIn owner match', 'register ada Acme', 'signInFailed password']),
    );
  }

  it('compiles in strict TypeScript', () => expect(compiled).toMatchObject({ code: 0, stdout: '' }));

  it('runs on the SQLite database that 0.1.0 wrote', async () => runsOn('sqlite', await onSqlite()));

  it.skipIf(lacks('an upgrade', { PostgreSQL: hasPostgres }))(
    'runs on the PostgreSQL database that 0.1.0 wrote',
    async () => runsOn('postgres', await onPostgres()),
  );
});
