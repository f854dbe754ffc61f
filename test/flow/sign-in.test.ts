import { describe, expect, it } from 'vitest';
import { startApp } from '../support/app.js';
import { browser, PASSWORD, signUp, thief } from '../support/people.js';

const retype = (client, type, text = PASSWORD) => client.post('/verify', { text, sample: type(text) });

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
    expect((await owner.signIn(browser(site))).body.next).toBe('code');
    await client.post('/account/was-me').expect(200);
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

  it('follows an owner whose typing has changed, once they have said that the misses were theirs', async () => {
    const site = await startApp();
    const owner = await signUp(site);
    const { client } = owner;
    const injured = thief(7);
    const steps = [];
    let codes = owner.codes;
    for (let day = 0; day < 15; day++) {
      site.skip(86_400_000);
      let { body } = await owner.signIn(client, injured);
      while (body.next === 'retype') ({ body } = await retype(client, injured));
      steps.push(body.next);
      if (body.next === 'code')
        codes =
          (await client.post('/verify', { code: codes.pop(), typedByMe: true }).expect(200)).body.recoveryCodes ??
          codes;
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
    expect((await client.get('/state')).body).toEqual({ next: 'login', lapsed: true });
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
