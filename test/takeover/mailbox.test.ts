import { describe, expect, it } from 'vitest';
import { startApp } from '../support/app.js';
import { browser, enrolAuthenticator, enrolText, NEW_PASSWORD, PASSWORD, thief } from '../support/people.js';
import {
  accountOf,
  addAppRoutes,
  bodyOf,
  errorOf,
  FAR_AWAY,
  mailedCode,
  matchIn,
  proveIn,
  report,
  resetToken,
  STALE,
  settleAppUser,
  signInOf,
  startWithOwner,
} from './scenes.js';

describe('a reset by mail', () => {
  it('takes only the link in a known browser, and ends every other session', async () => {
    const { site, owner } = await startWithOwner({ mail: true });
    const [other, token] = [await matchIn(browser(site), owner), await resetToken(site)];
    expect(await bodyOf(owner.client.get('/reset').query({ token }))).toMatchObject({ needsCode: false });
    await owner.client.post('/reset', { token, password: NEW_PASSWORD }).expect(200);
    expect([await owner.client.isSignedIn(), await other.isSignedIn()]).toEqual([true, false]);
    await owner.signIn(other).expect(401);
  });

  it('takes a proof that was not mailed in a new browser, even one that has matched', async () => {
    const { site, owner } = await startWithOwner({ mail: true });
    const [client, token] = [await matchIn(browser(site), owner), await resetToken(site)];
    const reset = (code, password = NEW_PASSWORD) => client.post('/reset', { token, password, code });
    expect(await bodyOf(client.get('/reset').query({ token }))).toMatchObject({ needsCode: true, codes: ['recovery'] });
    expect(await errorOf(client.post('/challenge', { factor: 'mail', token }))).toBe('mail_unavailable');
    for (const code of [undefined, await mailedCode(site, owner.client)]) {
      expect(await errorOf(reset(code))).toBe('invalid_code');
      // Or the link alone would test guesses at the password.
      expect(await errorOf(reset(code, PASSWORD))).toBe('invalid_code');
    }
    await matchIn(owner.client, owner);

    expect(await errorOf(reset(owner.codes[0], PASSWORD))).toBe('same_password');
    await reset(owner.codes[0]).expect(200);
  });

  it('takes a proof in a browser that a report has forgotten', async () => {
    const { site, owner } = await startWithOwner({ mail: true });
    const intruder = await proveIn(browser(site, FAR_AWAY), owner);
    await report(owner.client, await signInOf(intruder)).expect(200);
    await intruder.post('/reset', { token: await resetToken(site), password: NEW_PASSWORD }).expect(401);
  });

  it('takes only the link, anywhere, for an account that has never had a second factor', async () => {
    const site = await startApp({ mail: true });
    const [first, client] = [browser(site), browser(site)];
    await first.post('/register', { username: 'owner', password: PASSWORD, email: 'owner@example.org' }).expect(201);
    const reset = client.post('/reset', { token: await resetToken(site), password: NEW_PASSWORD });
    expect(await bodyOf(reset)).toMatchObject({ next: 'enrol', optional: false });
    expect(await errorOf(first.post('/enrol/start', { factor: 'authenticator' }))).toBe('step_expired');
    expect((await enrolAuthenticator(site, client)).done.user.emailVerified).toBe(true);
  });

  it('still takes a proof once every factor has been removed', async () => {
    const { site } = await startWithOwner({ mail: true });
    await site.auth.accounts.reenrol('owner');
    await browser(site)
      .post('/reset', { token: await resetToken(site), password: NEW_PASSWORD })
      .expect(401);
  });
});

describe("with the app's own passwords", () => {
  async function startOwnPasswords() {
    const passwords = new Map();
    const site = await startApp({ mail: true }, { after: (app, auth) => addAppRoutes(app, auth, passwords) });
    const owner = await settleAppUser(site, passwords);
    const { phrase } = await bodyOf(owner.client.post('/enrol/start', { factor: 'phrase' }));
    await enrolText(owner.client, owner.type, phrase);
    await owner.client.post('/continue', { saved: true }).expect(200);
    site.skip(STALE);
    const resetInApp = () => site.auth.secondFactor.passwordChanged(passwords.set('owner', NEW_PASSWORD) && 'owner');
    const withNew = (client) => owner.signIn(client, null, { password: NEW_PASSWORD });
    return { site, owner, phrase, resetInApp, withNew, client: browser(site, FAR_AWAY) };
  }

  /** Neither a code of its own nor one that the owner's browser asked for. */
  async function expectNoMailedCode(site, owner, client, path = '/verify') {
    expect(await errorOf(client.post('/code/mail'))).toBe('mail_unavailable');
    await owner.client.post('/app/link', { username: 'owner' }).expect(200);
    const code = await mailedCode(site, owner.client);
    expect(await errorOf(client.post(path, { code }))).toBe('invalid_code');
    await owner.client.post('/verify', { code }).expect(200);
  }

  it('a mailed code counts after the password that the owner chose', async () => {
    const { site, owner, client } = await startOwnPasswords();
    await owner.signIn(client, null).expect(200);
    expect(await bodyOf(client.post('/verify', { code: await mailedCode(site, client) }))).toMatchObject({
      next: 'done',
    });
  });

  it("the app's reset and a mailed code open nothing in a new browser", async () => {
    const { site, owner, client, resetInApp, withNew } = await startOwnPasswords();
    await resetInApp();
    expect((await bodyOf(withNew(client))).codes).toEqual(['recovery']);
    await expectNoMailedCode(site, owner, client);
  });

  it('a magic link and a mailed code open nothing in a new browser', async () => {
    const { site, owner, client } = await startOwnPasswords();
    expect((await bodyOf(client.post('/app/link', { username: 'owner' }))).codes).toEqual(['recovery']);
    await expectNoMailedCode(site, owner, client);
  });

  it('a mailed code does not make fresh a session that the app admitted', async () => {
    const { site, owner, client } = await startOwnPasswords();
    await client.post('/app/admit', { username: 'owner' }).expect(200);
    await expectNoMailedCode(site, owner, client, '/prove');
  });

  it("the app's reset gives no tries back until the owner has signed in with it, and a match is not that", async () => {
    const { site, owner, phrase, client, resetInApp, withNew } = await startOwnPasswords();
    const typePhrase = (from, typing) => from.post('/verify', { text: phrase, sample: typing(phrase) }).expect(200);
    await resetInApp();
    await withNew(client);
    expect(await bodyOf(typePhrase(client, owner.type))).toMatchObject({ next: 'done' });
    expect((await accountOf(client)).codes).toEqual(['recovery']);
    await withNew(client);
    const typing = thief();
    for (let n = 0; n < 3; n++) await typePhrase(client, typing);
    await resetInApp();
    expect(await bodyOf(withNew(client))).toMatchObject({ next: 'code', reason: 'tries_spent' });

    await withNew(owner.client);
    await owner.client.post('/verify', { code: await mailedCode(site, owner.client) }).expect(200);
    expect(await bodyOf(withNew(browser(site)))).toMatchObject({ triesLeft: 3, codes: ['mail', 'recovery'] });
  });

  it('someone who signs in without a password is not asked to change one after a report', async () => {
    const { site, owner, phrase, client } = await startOwnPasswords();
    await report(owner.client, await signInOf(await matchIn(client, owner))).expect(200);
    await owner.client.post('/app/link', { username: 'owner' }).expect(200);
    const done = await bodyOf(owner.client.post('/verify', { text: phrase, sample: owner.type(phrase) }));
    expect([done.next, done.changePassword]).toEqual(['done', undefined]);
    expect(await bodyOf(browser(site).post('/app/link', { username: 'owner' }))).toMatchObject({ reason: 'reported' });
  });
});
