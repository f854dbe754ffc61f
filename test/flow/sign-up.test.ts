import { describe, expect, it } from 'vitest';
import { startApp } from '../support/app.js';
import { browser, enrolText, PASSWORD, signUp, thief, typist } from '../support/people.js';

describe('sign-up', () => {
  it('refuses a weak password with reasons, and makes no account', async () => {
    const site = await startApp();
    const { body } = await browser(site).post('/register', { username: 'owner', password: 'password123' }).expect(422);
    expect(body.error.code).toBe('weak_password');
    expect(body.error.reasons[0]).toMatchObject({ code: expect.any(String), advice: expect.any(String) });
    expect(await site.auth.accounts.find('owner')).toBeUndefined();
  });

  it("rates a password live, knowing the user's name", async () => {
    const client = browser(await startApp());
    const password = 'Zorvanthiel-Quux';
    expect((await client.post('/strength', { password })).body.acceptable).toBe(true);
    expect((await client.post('/strength', { password, username: 'zorvanthiel.quux' })).body.acceptable).toBe(false);
  });

  it('takes four entries, and signs in only after the last', async () => {
    const site = await startApp({ hasher: undefined });
    const [client, type] = [browser(site), typist(1)];
    const { body } = await client.post('/register', { username: 'Owner', password: PASSWORD }).expect(201);
    expect(body).toMatchObject({ next: 'enrol', factor: 'password', remaining: 4 });
    for (let remaining = 3; remaining > 0; remaining--) {
      const reply = await client.post('/enrol', { consent: true, text: PASSWORD, sample: type(PASSWORD) });
      expect(reply.body).toMatchObject({ next: 'enrol', remaining });
      expect(await client.isSignedIn()).toBe(false);
    }
    const done = await enrolText(client, type, PASSWORD);
    expect(new Set(done.recoveryCodes).size).toBe(10);
    expect((await client.get('/me')).body).toEqual({
      id: expect.any(String),
      username: 'Owner',
      email: null,
      emailVerified: false,
      roles: [],
    });

    const { passwordHash } = await (await site.store()).db
      .selectFrom('keygait_accounts')
      .selectAll()
      .executeTakeFirst();
    expect(passwordHash).toMatch(/^\$argon2id\$v=19\$m=19456,t=2,p=1\$/);
  });

  it('keeps its progress through a refused entry', async () => {
    const site = await startApp();
    const [client, type] = [browser(site), typist(1)];
    await client.post('/register', { username: 'owner', password: PASSWORD });
    const entry = { consent: true, text: PASSWORD, sample: type(PASSWORD) };
    await client.post('/enrol', entry).expect(200);
    const blank = { hold: entry.sample.hold.map(() => null), gap: entry.sample.gap.map(() => null) };
    for (const [change, code] of [
      [{ consent: false, sample: type(PASSWORD) }, 'consent_required'],
      [{ text: 'not it', sample: type('not it') }, 'wrong_text'],
      [{ sample: undefined }, 'unusable_entry'],
      [{ sample: blank }, 'unusable_entry'],
      [{ sample: type(PASSWORD), device: 'touch' }, 'unusable_entry'],
      [{}, 'unusable_entry'],
    ]) {
      expect((await client.post('/enrol', { ...entry, ...change })).body.error.code).toBe(code);
    }
    expect((await client.post('/enrol', { consent: true })).body).toMatchObject({ next: 'enrol', remaining: 3 });
  });

  it.each(['OWNER', ' owner ', 'ｏｗｎｅｒ', 'ow\u200bner'])('takes %j for the name "owner"', async (username) => {
    const site = await startApp();
    await browser(site).post('/register', { username: 'owner', password: PASSWORD }).expect(201);
    const reply = await browser(site).post('/register', { username, password: PASSWORD }).expect(409);
    expect(reply.body.error.code).toBe('username_taken');
  });

  it('resumes an abandoned sign-up from the password, and voids the other enrolment', async () => {
    const site = await startApp();
    const [first, second] = [browser(site), browser(site)];
    await first.post('/register', { username: 'owner', password: PASSWORD });
    expect((await second.post('/login', { username: 'owner', password: PASSWORD })).body.next).toBe('enrol');
    await enrolText(second, typist(1), PASSWORD);
    const late = await first.post('/enrol', { consent: true, text: PASSWORD, sample: thief()(PASSWORD) }).expect(401);
    expect(late.body.error.code).toBe('step_expired');
  });

  it('shows the recovery codes across a reload, until the owner moves on', async () => {
    const { client, codes } = await signUp(await startApp());
    expect((await client.get('/state')).body.recoveryCodes).toEqual(codes);
    await client.post('/continue').expect(200);
    expect((await client.get('/state')).body).toEqual({ next: 'done', user: expect.anything(), returnTo: '/' });
  });
});
