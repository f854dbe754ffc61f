import { describe, expect, it } from 'vitest';
import { startApp } from '../support/app.js';
import { browser, enrolText, PASSWORD, signUp, thief, typist } from '../support/people.js';

const retype = (client, type, text = PASSWORD) => client.post('/verify', { text, sample: type(text) });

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

  it('takes eight entries, and signs in only after the last', async () => {
    const site = await startApp({ hasher: undefined });
    const [client, type] = [browser(site), typist(1)];
    const { body } = await client.post('/register', { username: 'Owner', password: PASSWORD }).expect(201);
    expect(body).toMatchObject({ next: 'enrol', factor: 'password', remaining: 8 });
    for (let remaining = 7; remaining > 0; remaining--) {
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
    expect((await client.post('/enrol', { consent: true })).body).toMatchObject({ next: 'enrol', remaining: 7 });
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

describe('sign-in', () => {
  it('lets the owner in on the password alone, also after a restart', async () => {
    const site = await startApp();
    const owner = await signUp(site);
    await owner.client.post('/logout').expect(200);
    expect(await owner.client.isSignedIn()).toBe(false);
    await site.close();

    const client = browser(await startApp({ database: site.database }));
    expect((await owner.signIn(client)).body).toEqual({ next: 'done', user: owner.user, returnTo: '/' });
    expect(await client.isSignedIn()).toBe(true);
  });

  it('answers a wrong password and an unknown name alike', async () => {
    const site = await startApp();
    await signUp(site);
    const wrong = await browser(site).post('/login', { username: 'owner', password: 'wrong' }).expect(401);
    const unknown = await browser(site).post('/login', { username: 'nobody', password: 'wrong' }).expect(401);
    expect(wrong.body.error.code).toBe('invalid_credentials');
    expect(unknown.body).toEqual(wrong.body);
  });

  it('asks a thief to retype twice, then for a code, and never gives a score', async () => {
    const site = await startApp();
    const owner = await signUp(site);
    const [client, type] = [browser(site), thief()];
    const replies = [await owner.signIn(client, type), await retype(client, type), await retype(client, type)];
    expect(replies.map(({ body }) => [body.next, body.triesLeft])).toEqual([
      ['retype', 2],
      ['retype', 1],
      ['code', 0],
    ]);
    expect(replies.map(({ text }) => text).join()).not.toMatch(/score/);
    expect((await retype(client, owner.type)).body.next).toBe('code');
    await client.post('/enrol', { consent: true, text: PASSWORD, sample: type(PASSWORD) }).expect(409);
    await client.post('/enrol/start', { factor: 'authenticator' }).expect(409);
    await client.post('/continue').expect(409);
    expect(await client.isSignedIn()).toBe(false);
  });

  it('keeps failed tries on the account, so that starting again gains nothing', async () => {
    const site = await startApp();
    const owner = await signUp(site);
    const steps = [];
    for (const n of [1, 2, 3, 4])
      steps.push((await owner.signIn(browser(site, `198.51.100.${n}`), thief(n))).body.next);
    expect(steps).toEqual(['retype', 'retype', 'code', 'code']);

    const client = browser(site);
    expect((await owner.signIn(client)).body).toMatchObject({ next: 'code', reason: 'tries_spent' });
    expect((await client.post('/verify', { code: owner.codes[0] })).body).toMatchObject({
      next: 'done',
      failedTries: 3,
    });
    expect((await owner.signIn(browser(site))).body.next).toBe('done');
  });

  it("does not call a session's own failed tries a stranger's", async () => {
    const site = await startApp();
    const owner = await signUp(site);
    const client = browser(site);
    await owner.signIn(client, thief(1));
    await owner.signIn(client, thief(2));
    expect((await client.post('/verify', { code: owner.codes[0] })).body.failedTries).toBeUndefined();
  });

  it('never passes a missing sample, and spends no try on it or on a typo', async () => {
    const site = await startApp();
    const owner = await signUp(site);
    const client = browser(site);
    expect((await owner.signIn(client, null)).body).toMatchObject({
      next: 'retype',
      reason: 'no_sample',
      triesLeft: 3,
    });
    expect((await retype(client, owner.type, 'a typo').expect(422)).body.error.code).toBe('wrong_text');
    expect((await client.get('/state')).body.triesLeft).toBe(3);
    expect((await client.post('/verify', { text: PASSWORD })).body).toMatchObject({ next: 'code', triesLeft: 3 });
    expect((await client.page('/verify')).text).toContain('?use=retype');
    expect(await client.isSignedIn()).toBe(false);
    expect((await retype(client, owner.type)).body.next).toBe('done');
  });

  it('fails a replay of an entry that got in', async () => {
    const site = await startApp();
    const owner = await signUp(site);
    const sample = owner.type(PASSWORD);
    expect((await owner.signIn(browser(site), () => sample)).body.next).toBe('done');
    expect((await owner.signIn(browser(site), () => sample)).body.next).toBe('retype');
  });

  it('follows an owner whose typing has changed, once codes have vouched for it', async () => {
    const site = await startApp();
    const owner = await signUp(site);
    const injured = thief(7);
    const steps = [];
    let codes = owner.codes;
    for (let day = 0; day < 15; day++) {
      const client = browser(site);
      let { body } = await owner.signIn(client, injured);
      while (body.next === 'retype') ({ body } = await retype(client, injured));
      steps.push(body.next);
      if (body.next === 'code')
        codes = (await client.post('/verify', { code: codes.pop() }).expect(200)).body.recoveryCodes ?? codes;
    }
    expect([steps[0], steps.at(-1)]).toEqual(['code', 'done']);
  });

  it("learns nothing from a stranger's failed tries when the owner gives a code", async () => {
    const site = await startApp();
    const owner = await signUp(site);
    const { db } = await site.store();
    const template = () =>
      db.selectFrom('keygait_secrets').select('sealed').where('name', 'like', 'template:%').execute();
    const before = await template();
    await owner.signIn(browser(site), thief());
    const client = browser(site);
    await owner.signIn(client, null);
    await client.post('/verify', { code: owner.codes[0] }).expect(200);
    expect(await template()).toEqual(before);
  });

  it('lets an unfinished sign-in lapse after ten minutes', async () => {
    const site = await startApp();
    const owner = await signUp(site);
    const client = browser(site);
    await owner.signIn(client, null);
    site.skip(600_001);
    expect((await client.post('/verify', { code: owner.codes[0] }).expect(401)).body.error.code).toBe('step_expired');
    expect((await client.get('/state')).body).toEqual({ next: 'login' });
  });

  it('takes a password in either Unicode form, and rehashes it when the settings rise', async () => {
    const site = await startApp();
    const owner = await signUp(site, { password: 'Zündkerze-Möwe 83 färben' });
    await site.close();
    const stronger = await startApp({ database: site.database, hasher: undefined });
    const reply = await browser(stronger).post('/login', {
      username: 'owner',
      password: owner.password.normalize('NFD'),
    });
    expect(reply.body.next).toBe('retype');
    const { db } = await stronger.store();
    expect((await db.selectFrom('keygait_accounts').selectAll().executeTakeFirst()).passwordHash).toContain('m=19456');
  });
});

describe('the phrase and other devices', () => {
  it('asks a password-manager user for the phrase', async () => {
    const site = await startApp();
    const [client, type] = [browser(site), typist(1)];
    await client.post('/register', { username: 'owner', password: PASSWORD });
    const { phrase, remaining } = (await client.post('/enrol/start', { factor: 'phrase' })).body;
    expect(remaining).toBe(5);
    await enrolText(client, type, phrase);

    const [own, other] = [browser(site), browser(site)];
    expect((await own.post('/login', { username: 'owner', password: PASSWORD })).body).toMatchObject({
      next: 'phrase',
      phrase,
    });
    expect((await retype(own, type, phrase)).body.next).toBe('done');
    await other.post('/login', { username: 'owner', password: PASSWORD });
    expect((await retype(other, thief(), phrase)).body).toMatchObject({ next: 'phrase', triesLeft: 2 });
  });

  it('shares the three tries between the password and the phrase', async () => {
    const site = await startApp();
    const owner = await signUp(site);
    const { phrase } = (await owner.client.post('/enrol/start', { factor: 'phrase' }).expect(200)).body;
    await enrolText(owner.client, owner.type, phrase);
    const [client, type] = [browser(site), thief()];
    await owner.signIn(client, type);
    await retype(client, type, phrase);
    expect((await retype(client, type, phrase)).body.next).toBe('code');
  });

  it('enrols a new kind of device only after a code', async () => {
    const site = await startApp({ rhythm: { touch: true } });
    const owner = await signUp(site);
    const [phone, thumbs] = [browser(site), typist(5, { gap: 260 })];
    expect((await owner.signIn(phone, thumbs, { device: 'touch' })).body).toMatchObject({
      next: 'code',
      reason: 'no_template',
    });
    await phone.post('/enrol/start', { factor: 'password', device: 'touch' }).expect(409);
    expect((await phone.post('/verify', { code: owner.codes[0] })).body.offers).toContain('password');
    await enrolText(phone, thumbs, PASSWORD, 'touch');
    expect((await owner.signIn(browser(site), thumbs, { device: 'touch' })).body.next).toBe('done');
    expect((await owner.signIn(browser(site))).body.next).toBe('done');
  });

  it('offers a phone only the authenticator while touch is off', async () => {
    const client = browser(await startApp({ rhythm: { touch: false } }));
    const { body } = await client.post('/register', { username: 'owner', password: PASSWORD, device: 'touch' });
    expect(body).toMatchObject({ factor: 'authenticator', factors: ['authenticator'] });
    await client
      .post('/enrol', { consent: true, text: PASSWORD, sample: typist(1)(PASSWORD), device: 'touch' })
      .expect(422);
  });

  it('evolves phrase templates against a cohort once there is one, and refreshes older ones', async () => {
    const site = await startApp();
    const { db, sealer } = await site.store();
    const cohortOf = async (accountId) => {
      const name = 'template:phrase:keyboard';
      const { sealed } = await db
        .selectFrom('keygait_secrets')
        .selectAll()
        .where('accountId', '=', accountId)
        .where('name', '=', name)
        .executeTakeFirst();
      return sealer.open(`${accountId}\n${name}`, sealed)[0];
    };
    const members = async () =>
      (await db.selectFrom('keygait_secrets').select('name').where('name', '=', 'cohort:keyboard').execute()).length;
    const join = async (n) => {
      const [client, type] = [browser(site), typist(n)];
      const { phrase } = (await client.post('/register', { username: `user${n}`, password: PASSWORD })).body;
      return { type, phrase, id: (await enrolText(client, type, phrase)).user.id };
    };
    const first = await join(1);
    for (let n = 2; (await members()) < 12; n++) await join(n);
    expect(await cohortOf(first.id)).toBe(0);
    expect(await cohortOf((await join(500)).id)).toBe(12);

    const client = browser(site);
    await client.post('/login', { username: 'user1', password: PASSWORD });
    expect((await retype(client, first.type, first.phrase)).body.next).toBe('done');
    expect(await cohortOf(first.id)).toBeGreaterThanOrEqual(11);
  });
});
