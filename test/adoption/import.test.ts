import bcrypt from 'bcrypt';
import { describe, expect, it } from 'vitest';
import { tokenOf } from '../support/app.js';
import { browser, enrolText, NEW_PASSWORD, PASSWORD, signUp, thief, typist } from '../support/people.js';
import { runKeygait, startForCli } from './host.js';

const HASH = bcrypt.hashSync(PASSWORD, 4);
const ROWS = ['7,ada,ada@example.com', '8,grace,'];

function importRows(site, rows, ...flags) {
  const input = ['password_hash,id,username,email', ...rows.map((row) => `${HASH},${row}`)].join('\n');
  return runKeygait(['users', 'import', '-', '--database', site.database, ...flags], { input });
}

async function namesIn(site) {
  const names = [];
  for await (const { username } of site.auth.accounts.list()) names.push(username);
  return names;
}

async function startImported(options) {
  const site = await startForCli(options);
  expect(await importRows(site, ROWS)).toMatchObject({ code: 0 });
  return site;
}

const signIn = (client, username = 'ada', more = {}) =>
  client.post('/login', { username, password: PASSWORD, ...more });

describe('keygait users import', () => {
  it("adds users under the app's own ids beside a running site, after a dry run that adds none", async () => {
    const site = await startForCli({ loadUser: ({ id }) => ({ appId: Number(id) }) });
    expect((await importRows(site, ROWS, '--dry-run')).stdout).toContain('Would import 2 accounts.');
    expect(await namesIn(site)).toEqual([]);
    expect((await importRows(site, ROWS)).stdout).toMatch(/^Imported 2 accounts\.\n {2}1 with no address/);

    const client = browser(site);
    expect((await signIn(client, 'ADA')).body.next).toBe('enrol');
    await enrolText(client, typist(1), PASSWORD);
    await client.agent.get('/private').expect({ appId: 7 });
  });

  it('lists every kind of fault by line, and adds nobody', async () => {
    const site = await startForCli();
    await signUp(site);
    const { code, stderr } = await importRows(site, [...ROWS, '9,ＡＤＡ,', '8,ben,', '10,Owner,', '11,cy,nowhere']);
    expect(code).toBe(1);
    expect(stderr.trim().split('\n')).toEqual([
      'line 4: the name "ＡＤＡ" is on line 2 too (names ignore letter case)',
      'line 5: the id "8" is on line 3 too',
      'line 6: the name "Owner" belongs to an account already',
      'line 7: "nowhere" is not a mail address',
      'keygait: Found 4 faults, so nothing was imported.',
    ]);
    expect(await namesIn(site)).toEqual(['owner']);
  });

  it('takes back thousands of rows when the last is refused by the database', async () => {
    const site = await startImported();
    const many = Array.from({ length: 2500 }, (_, i) => `u${i},user${i},`);
    expect((await importRows(site, [...many, '7,late,'])).stderr).toContain('line 2502: the id "7" belongs to');
    expect(await namesIn(site)).toEqual(['ada', 'grace']);
    expect((await importRows(site, many)).code).toBe(0);
    expect(await namesIn(site)).toHaveLength(2502);
  });
});

describe('an imported account, where mail is set up', () => {
  it('enrols only with the mailed link and the password together', async () => {
    const site = await startImported({ mail: true });
    const [stranger, owner] = [browser(site), browser(site)];
    expect((await signIn(stranger).expect(403)).body.error.code).toBe('link_required');
    await stranger.post('/enrol', { consent: true, text: PASSWORD, sample: thief()(PASSWORD) }).expect(401);
    const { to, link } = await site.takeMail('claim');
    expect(to).toBe('ada@example.com');

    await owner.page(`/claim?token=${tokenOf(link)}`).expect(200);
    await owner.form('/claim', { token: tokenOf(link) }).expect('Location', '/auth/login?notice=claim_ready');
    await signIn(owner, 'ada', { password: NEW_PASSWORD }).expect(401);
    await signIn(stranger).expect(403);
    expect((await signIn(owner)).body.next).toBe('enrol');
    await enrolText(owner, typist(1), PASSWORD);

    expect(await site.auth.accounts.find('ada')).toMatchObject({ enrolled: true, emailVerified: true });
    await stranger.post('/claim', { token: tokenOf(link) }).expect(400);
    expect((await signIn(stranger)).body.next).toBe('retype');
  });

  it("is not opened by another account's link, or by an old one", async () => {
    const site = await startImported({ mail: true });
    await importRows(site, ['9,ben,ben@example.com']);
    const client = browser(site);
    await signIn(client, 'ben').expect(403);
    await client.post('/claim', { token: tokenOf((await site.takeMail('claim')).link) }).expect(200);
    await signIn(client, 'ada').expect(403);
    site.skip(25 * 3_600_000);
    await signIn(client, 'ben').expect(403);
  });

  it('enrols on the password alone if it has no address', async () => {
    const site = await startImported({ mail: true });
    expect((await signIn(browser(site), 'grace')).body.next).toBe('enrol');
  });

  it('is let in under monitor, but gets codes and a template only after the link', async () => {
    const site = await startImported({ mail: true, rhythm: { mode: 'monitor' } });
    const [client, type] = [browser(site), thief()];
    for (let i = 0; i < 9; i++) {
      const { body } = await signIn(browser(site), 'ada', { sample: type(PASSWORD) });
      expect([body.next, body.recoveryCodes]).toEqual(['done', undefined]);
    }
    expect((await site.auth.accounts.find('ada')).enrolled).toBe(false);
    await client.post('/claim', { token: tokenOf((await site.takeMail('claim')).link) }).expect(200);
    expect(site.mails).toEqual([]);
    expect((await signIn(client)).body).toMatchObject({ next: 'enrol', monitor: true });
    expect((await client.post('/enrol', { consent: true })).body.recoveryCodes).toHaveLength(10);
  });

  it("comes back from a forgotten password by an admin's link", async () => {
    const [site, type] = [await startImported({ mail: true }), typist(1)];
    const client = browser(site);
    const { stdout } = await runKeygait(['users', 'reset', 'ada', '--database', site.database]);
    expect((await client.post('/reset', { token: tokenOf(stdout.trim()), password: NEW_PASSWORD })).body.next).toBe(
      'enrol',
    );
    await enrolText(client, type, NEW_PASSWORD);
    const { body } = await signIn(browser(site), 'ada', { password: NEW_PASSWORD, sample: type(NEW_PASSWORD) });
    expect(body.next).toBe('done');
  });
});
