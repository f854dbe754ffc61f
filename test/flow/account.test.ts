import { describe, expect, it } from 'vitest';
import { startApp } from '../support/app.js';
import { browser, enrolAuthenticator, enrolText, NEW_PASSWORD, PASSWORD, signUp, thief } from '../support/people.js';

const CHANGES = {
  '/account/password': { newPassword: NEW_PASSWORD },
  '/account/email': { email: 'thief@example.org' },
  '/account/factors/add': { factor: 'authenticator' },
  '/account/factors/remove': { factor: 'password' },
  '/account/codes': {},
  '/account/rhythm/delete': {},
  '/account/delete': {},
};

const authority = (owner) => ({ password: PASSWORD, code: owner.codes.pop() });

describe.each(Object.entries(CHANGES))('%s', (path, fields) => {
  it('takes a session, the password and a strong proof', async () => {
    const site = await startApp();
    const owner = await signUp(site);
    const lucky = browser(site, '198.51.100.7');
    expect((await owner.signIn(lucky)).body.next).toBe('done');
    const unfinished = browser(site);
    await owner.signIn(unfinished, null);
    site.skip(300_000);
    await unfinished.post('/verify', { text: PASSWORD });
    site.skip(300_001);
    const before = (await owner.client.get('/account')).body;

    const [code] = owner.codes;
    for (const client of [lucky, owner.client]) {
      expect((await client.post(path, { ...fields, password: PASSWORD })).body.error.code).toBe('proof_required');
    }
    await lucky.post(path, { ...fields, password: PASSWORD, code: '000000' }).expect(401);
    await unfinished.post(path, { ...fields, password: PASSWORD, code }).expect(401);
    expect((await owner.client.get('/account')).body).toEqual(before);

    await owner.client.post(path, { ...fields, password: 'wrong', code }).expect(401);
    await owner.client.post(path, { ...fields, code }).expect(401);
    await owner.client.post(path, { ...fields, password: PASSWORD, code }).expect(200);
    if (path === '/account/factors/add') await enrolAuthenticator(site, owner.client);
    const endsOthers = !['/account/factors/add', '/account/codes'].includes(path);
    expect(await lucky.isSignedIn()).toBe(!endsOthers);
    expect((await unfinished.get('/state')).body.next).toBe(endsOthers ? 'login' : 'code');
    expect(await owner.client.isSignedIn()).toBe(path !== '/account/delete');
  });
});

describe('changing the password', () => {
  it('goes through the meter without costing the code, and needs a new template', async () => {
    const site = await startApp();
    const owner = await signUp(site);
    const given = authority(owner);
    await owner.client.post('/account/password', { ...given, newPassword: 'password123' }).expect(422);
    const { body } = await owner.client.post('/account/password', { ...given, newPassword: NEW_PASSWORD });
    expect(body).toMatchObject({ next: 'enrol', factor: 'password', remaining: 4 });
    await enrolText(owner.client, owner.type, NEW_PASSWORD);

    await owner.signIn(browser(site)).expect(401);
    const reply = await browser(site).post('/login', {
      username: 'owner',
      password: NEW_PASSWORD,
      sample: owner.type(NEW_PASSWORD),
    });
    expect(reply.body.next).toBe('done');
  });

  it('asks for a code before enrolling if the new template was never made', async () => {
    const site = await startApp();
    const owner = await signUp(site);
    await owner.client.post('/account/password', { ...authority(owner), newPassword: NEW_PASSWORD });
    const client = browser(site);
    expect((await client.post('/login', { username: 'owner', password: NEW_PASSWORD })).body.next).toBe('code');
    expect((await client.post('/verify', { code: owner.codes[0] })).body.next).toBe('enrol');
    expect((await enrolText(client, owner.type, NEW_PASSWORD)).next).toBe('done');
  });

  it('enrols the new password when it took the eighth code, and then shows the new set', async () => {
    const site = await startApp();
    const owner = await signUp(site);
    for (let n = 0; n < 7; n++) await owner.client.post('/prove', { code: owner.codes.pop() }).expect(200);
    site.skip(600_000);
    const { body } = await owner.client.post('/account/password', { ...authority(owner), newPassword: NEW_PASSWORD });
    expect(body).toMatchObject({ next: 'enrol', factor: 'password' });
    expect((await enrolText(owner.client, owner.type, NEW_PASSWORD)).recoveryCodes).toHaveLength(10);
  });
});

describe('factors', () => {
  it('keeps the old template until a redone one is complete', async () => {
    const site = await startApp();
    const owner = await signUp(site);
    const injured = thief(3);
    await owner.client.post('/account/factors/add', { ...authority(owner), factor: 'password' }).expect(200);
    await owner.client.post('/enrol', { consent: true, text: PASSWORD, sample: injured(PASSWORD) }).expect(200);
    expect((await owner.signIn(browser(site))).body.next).toBe('done');
    await enrolText(owner.client, injured, PASSWORD);
    expect((await owner.signIn(browser(site), injured)).body.next).toBe('done');
    expect((await owner.signIn(browser(site))).body.next).toBe('retype');
  });

  it('removes the authenticator, and refuses to remove what is not there', async () => {
    const site = await startApp();
    const owner = await signUp(site);
    const { code } = await enrolAuthenticator(site, owner.client);
    await owner.client.post('/account/factors/remove', { ...authority(owner), factor: 'phrase' }).expect(404);
    await owner.client
      .post('/account/factors/remove', { password: PASSWORD, code: code(), factor: 'authenticator' })
      .expect(200);
    expect((await owner.client.get('/account')).body).toMatchObject({ authenticator: false, recoveryCodesLeft: 10 });
    const client = browser(site);
    await owner.signIn(client, null);
    await client.post('/verify', { code: code() }).expect(401);
  });

  it('voids the old recovery codes once the new are saved', async () => {
    const site = await startApp();
    const owner = await signUp(site);
    await owner.client.post('/continue');
    const { recoveryCodes } = (await owner.client.post('/account/codes', authority(owner))).body;
    await owner.client.post('/prove', { code: owner.codes[1] }).expect(200);
    await owner.client.post('/continue').expect(200);
    const client = browser(site);
    await owner.signIn(client, null);
    await client.post('/verify', { code: owner.codes[0] }).expect(401);
    await client.post('/verify', { code: recoveryCodes[0] }).expect(200);
  });

  it('deletes all rhythm data, and the password alone still does not reach enrolment', async () => {
    const site = await startApp();
    const owner = await signUp(site);
    await enrolText(
      owner.client,
      owner.type,
      (await owner.client.post('/enrol/start', { factor: 'phrase' })).body.phrase,
    );
    await owner.signIn(browser(site), thief());
    const { body } = await owner.client.post('/account/rhythm/delete', authority(owner));
    expect(body).toMatchObject({ next: 'enrol', factor: 'authenticator', optional: true });

    const { db } = await site.store();
    expect(await db.selectFrom('keygait_secrets').select('name').orderBy('name').execute()).toEqual([
      { name: 'changes' },
      { name: 'codes' },
    ]);
    expect(await db.selectFrom('keygait_attempts').select('score').where('score', 'is not', null).execute()).toEqual(
      [],
    );
    expect((await owner.signIn(browser(site), thief())).body.next).toBe('code');
  });
});

describe('the account page', () => {
  it('lists sign-ins, and exports them with no timing or secret', async () => {
    const site = await startApp();
    const owner = await signUp(site);
    const agent = 'Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0';
    await owner.signIn(browser(site, '2001:db8:1:2ff::9'), thief()).set('User-Agent', agent);
    const reply = await owner.client.get('/account/export').expect('Content-Disposition', /attachment/);
    expect(reply.body.signIns).toMatchObject([
      { outcome: 'open', address: '2001:db8:1:200::/56', agent: 'Firefox on Linux', current: false },
      { outcome: 'enrolled', address: '192.0.2.1', current: true },
    ]);
    expect(reply.text).not.toMatch(/score|argon2|hold|gap|secret/);
  });

  it('throws out an intruder who matched, and keeps rhythm for known browsers', async () => {
    const site = await startApp();
    const owner = await signUp(site);
    const intruder = browser(site, '198.51.100.7');
    await owner.signIn(intruder);
    const [{ at }, own] = (await owner.client.get('/account')).body.signIns;
    await owner.client.post('/account/not-me', { at: own.at, confirm: true }).expect(400);
    await owner.client.post('/account/not-me', { at: 5, confirm: true }).expect(404);
    await owner.client.post('/account/not-me', { at, confirm: true }).expect(200);

    expect([await intruder.isSignedIn(), await owner.client.isSignedIn()]).toEqual([false, true]);
    expect((await owner.client.get('/account')).body.signIns[0].disowned).toBe(true);
    const client = browser(site);
    expect((await owner.signIn(client)).body.next).toBe('code');
    await client.post('/verify', { code: owner.codes[0] }).expect(200);
    expect((await owner.signIn(browser(site))).body).toMatchObject({ next: 'code', reason: 'reported' });
    expect((await owner.signIn(client)).body).toMatchObject({ next: 'done', changePassword: 'reported' });
  });

  it('signs out everywhere, remembered browsers too', async () => {
    const site = await startApp();
    const owner = await signUp(site);
    const phone = browser(site);
    await owner.signIn(phone, null);
    await phone.post('/verify', { code: owner.codes[0], remember: true });
    await owner.client.post('/account/logout-everywhere').expect(200);
    expect([await phone.isSignedIn(), await owner.client.isSignedIn()]).toEqual([false, false]);
    expect((await owner.signIn(phone, null)).body.next).toBe('retype');
  });

  it('leaves no row of a deleted account, and frees its name', async () => {
    const site = await startApp();
    const owner = await signUp(site);
    await owner.client.post('/account/delete', authority(owner)).expect(200);
    const { db } = await site.store();
    for (const table of ['accounts', 'secrets', 'attempts', 'logins', 'pending']) {
      expect(await db.selectFrom(`keygait_${table}`).selectAll().execute(), table).toEqual([]);
    }
    await signUp(site);
  });
});

describe('sessions', () => {
  it('ends after a day idle, and after 14 days however busy', async () => {
    const site = await startApp();
    const owner = await signUp(site);
    const idle = browser(site);
    await owner.signIn(idle);
    const alive = [];
    for (let hours = 20; hours <= 340; hours += 20) {
      site.skip(20 * 3_600_000);
      alive.push(await owner.client.isSignedIn());
      if (hours === 40) expect(await idle.isSignedIn()).toBe(false);
    }
    expect(alive).toEqual([...Array(16).fill(true), false]);
  });

  it('has a new id at each step that gains a right', async () => {
    const site = await startApp();
    const owner = await signUp(site);
    const client = browser(site);
    const sessionOf = (reply) => reply.headers['set-cookie'].find((cookie) => cookie.startsWith('keygait.sid'));
    const cookies = [
      sessionOf(await owner.signIn(client, null)),
      sessionOf(await client.post('/verify', { code: owner.codes[0] })),
      sessionOf(await client.post('/prove', { code: owner.codes[1] })),
    ];
    expect(cookies[2]).toMatch(/HttpOnly; SameSite=Lax/);
    const next = async (cookie) => (await browser(site).get('/state').set('Cookie', cookie.split(';')[0])).body.next;
    expect(await Promise.all(cookies.map(next))).toEqual(['login', 'login', 'done']);
  });
});
