import { TOTP } from 'otpauth';
import request from 'supertest';
import { describe, expect, it } from 'vitest';
import { startApp, tokenOf } from '../support/app.js';
import { browser, enrolText, NEW_PASSWORD, PASSWORD, thief, typist } from '../support/people.js';
import { cookieOf, EXPRESSES, startOwnUsersApp } from './host.js';

/** Whether the app's own guard and keygait's let the client in. They must always agree. */
async function isIn(client) {
  const [byApp, byKeygait] = [(await client.agent.get('/members')).ok, await client.isSignedIn()];
  expect(byApp).toBe(byKeygait);
  return byApp;
}

describe.each(EXPRESSES)('secondFactor on %s', (_name, express) => {
  it.each([
    ['as the guide has it', {}],
    ['when the app still lets Passport make a session', { passportSession: true }],
    ['when passport.session() comes after keygait', { passportLast: true }],
  ])('logs in only after the second factor, %s', async (_how, setup) => {
    const site = await startOwnUsersApp(express, {}, setup);
    const [client, type] = [browser(site), typist(1)];
    expect((await site.signIn(client, type)).body).toMatchObject({ next: 'enrol', username: 'ada' });
    expect(await isIn(client)).toBe(false);
    await enrolText(client, type, PASSWORD);
    expect(await isIn(client)).toBe(true);
    expect((await client.agent.get('/private')).body).toEqual(site.users.get(7));

    const [stranger, owner] = [browser(site), browser(site)];
    expect((await site.signIn(stranger, thief())).body.next).toBe('retype');
    expect(await isIn(stranger)).toBe(false);
    await stranger.post('/logout');
    await site.auth.accounts.unlock({ id: 7 });
    expect((await site.signIn(owner, type)).body.next).toBe('done');
    expect(await isIn(owner)).toBe(true);
    expect(site.errors).toEqual([]);
  });

  it('checks a retyped password, and keeps no hash of it on the account', async () => {
    const site = await startOwnUsersApp(express);
    const [{ type }, client] = [await site.enrol(), browser(site)];
    expect((await site.signIn(client, null)).body).toMatchObject({ next: 'retype', reason: 'no_sample' });
    await client.post('/verify', { text: NEW_PASSWORD, sample: type(NEW_PASSWORD) }).expect(422);
    expect((await client.post('/verify', { text: PASSWORD, sample: type(PASSWORD) })).body.next).toBe('done');
    expect(await isIn(client)).toBe(true);
    const { db } = await site.store();
    expect(await db.selectFrom('keygait_accounts').select('passwordHash').execute()).toEqual([{ passwordHash: null }]);
  });

  it("counts tries across browsers, then takes a code mailed to the app's address", async () => {
    const site = await startOwnUsersApp(express, { mail: true });
    const [{ type }, client] = [await site.enrol(), browser(site)];
    for (const seed of [97, 98, 99]) await site.signIn(browser(site), thief(seed));
    expect((await site.signIn(client, type)).body).toMatchObject({ next: 'code', reason: 'tries_spent' });
    await client.post('/code/mail').expect(200);
    const { to, code } = await site.takeMail('code');
    expect(to).toBe('ada@example.com');
    expect((await client.post('/verify', { code })).body).toMatchObject({ next: 'done', failedTries: 3 });
    expect(await isIn(client)).toBe(true);
  });

  it("sends a browser to the app's form, and back to where it was going with its cart", async () => {
    const site = await startOwnUsersApp(express);
    const [{ type }, client] = [await site.enrol(), browser(site)];
    await client.agent.post('/cart/tea');
    await client.agent.get('/private?tab=2').accept('html').expect('Location', '/login?returnTo=%2Fprivate%3Ftab%3D2');
    const form = { username: 'ada', password: PASSWORD, sample: '', device: 'keyboard' };
    await client.agent
      .post('/login')
      .accept('html')
      .type('form')
      .send(form)
      .expect(303)
      .expect('Location', '/auth/verify');
    await client
      .form('/verify', { text: PASSWORD, sample: JSON.stringify(type(PASSWORD)) })
      .expect('Location', '/private?tab=2');
    await client.agent.get('/cart').expect(['tea']);
  });

  it("drops the last user's login and cart as soon as another gives a password", async () => {
    const site = await startOwnUsersApp(express);
    const { client } = await site.enrol();
    await client.agent.post('/cart/tea');
    expect((await site.signIn(client, thief(), 'grace')).body.next).toBe('enrol');
    expect(await isIn(client)).toBe(false);
    await client.agent.get('/cart').expect([]);
  });

  it("turns keygait's own password routes off", async () => {
    const site = await startOwnUsersApp(express);
    const { client } = await site.enrol();
    for (const path of ['/register', '/login', '/forgot', '/reset', '/account/password', '/account/delete']) {
      await client.post(path, { username: 'new', password: PASSWORD }).expect(404);
    }
    expect((await client.get('/account')).body.ownsPassword).toBe(false);
  });

  it("ends both logins from the app's logout and from keygait's", async () => {
    const site = await startOwnUsersApp(express);
    const { type } = await site.enrol();
    for (const path of ['/logout', '/auth/logout']) {
      const client = browser(site);
      const cookie = cookieOf(await site.signIn(client, type), 'app.sid');
      await client.agent.post(path).expect(200);
      expect(await isIn(client)).toBe(false);
      await request(site.url).get('/members').set('Cookie', cookie).expect(401);
    }
  });

  it('ends every session at a changed password, and enrols the new one after a code', async () => {
    const site = await startOwnUsersApp(express);
    const { client, type, codes } = await site.enrol();
    site.users.get(7).password = NEW_PASSWORD;
    await site.auth.secondFactor.passwordChanged(7);
    expect(await isIn(client)).toBe(false);

    expect((await site.signIn(client, type, 'ada', NEW_PASSWORD)).body).toMatchObject({
      next: 'code',
      reason: 'no_template',
    });
    expect((await client.post('/verify', { code: codes[0] })).body.next).toBe('enrol');
    await enrolText(client, type, NEW_PASSWORD);
    expect((await site.signIn(browser(site), type, 'ada', NEW_PASSWORD)).body.next).toBe('done');
  });

  it('keeps the session that changed the password, under a new id, and ends the others', async () => {
    const site = await startOwnUsersApp(express);
    const [{ type }, client, other] = [await site.enrol(), browser(site), browser(site)];
    const oldCookie = cookieOf(await site.signIn(client, type), 'app.sid');
    await site.signIn(other, type);
    await client.agent.post('/cart/tea');
    expect(await isIn(other)).toBe(true);
    await client.agent.post('/password/7').send({ password: NEW_PASSWORD }).expect(200);
    expect([await isIn(client), await isIn(other)]).toEqual([true, false]);
    await client.agent.get('/cart').expect(['tea']);
    await request(site.url).get('/members').set('Cookie', oldCookie).expect(401);
    expect((await client.get('/account')).body).toMatchObject({ templates: [], needsProof: true });
  });

  it("leaves the session alone of someone who changes another user's password", async () => {
    const site = await startOwnUsersApp(express);
    const [ada, grace] = [await site.enrol(), await site.enrol('grace', 2)];
    await grace.client.agent.post('/password/7').send({ password: NEW_PASSWORD }).expect(200);
    expect(await isIn(ada.client)).toBe(false);
    await grace.client.agent.get('/members').expect('"grace"');
  });

  it('forgets a removed user, and takes news of one that it never met', async () => {
    const site = await startOwnUsersApp(express);
    const { client } = await site.enrol();
    await site.auth.secondFactor.userRemoved(7);
    expect(await isIn(client)).toBe(false);
    expect(await (await site.store()).db.selectFrom('keygait_secrets').selectAll().execute()).toEqual([]);
    await site.auth.secondFactor.userRemoved(8);
    await site.auth.secondFactor.passwordChanged('8');
  });

  it.each([false, true])(
    'turns away a user whom the app has removed in silence (Passport last: %s)',
    async (passportLast) => {
      const site = await startOwnUsersApp(express, {}, { passportLast });
      const { client } = await site.enrol();
      site.users.delete(7);
      expect(await client.isSignedIn()).toBe(false);
    },
  );

  it('refuses a disabled user, however the app set Passport up', async () => {
    const site = await startOwnUsersApp(express, {}, { passportSession: true });
    const { client, type } = await site.enrol();
    await site.auth.accounts.disable({ id: 7 });
    expect(await isIn(client)).toBe(false);
    await site.signIn(client, type).expect(403);
    expect(await isIn(client)).toBe(false);
  });

  it("lets someone who has lost everything enrol again, with an admin's link and the app's password", async () => {
    const site = await startOwnUsersApp(express);
    const [{ codes }, client, type] = [await site.enrol(), browser(site), thief()];
    const token = tokenOf(await site.auth.accounts.reset({ id: 7 }));
    await client.page(`/reset?token=${token}`).expect('Location', `/auth/claim?token=${token}`);
    await client.form('/claim', { token }).expect('Location', '/login?notice=claim_ready');
    expect(await isIn(client)).toBe(false);
    expect((await site.signIn(client, type)).body.next).toBe('enrol');
    const { recoveryCodes } = await enrolText(client, type, PASSWORD);
    expect(recoveryCodes).toHaveLength(10);
    expect(recoveryCodes).not.toContain(codes[0]);
  });

  it("keeps the app's login through a change on the account page", async () => {
    const site = await startOwnUsersApp(express);
    const { client, codes } = await site.enrol();
    await client.agent.post('/cart/tea');
    expect((await client.post('/account/codes', { code: codes[0] })).body.recoveryCodes).toHaveLength(10);
    expect(await isIn(client)).toBe(true);
    await client.agent.get('/cart').expect(['tea']);
  });

  it("follows the app's names and addresses, and locks nobody out for an odd one", async () => {
    const site = await startOwnUsersApp(express);
    const { type } = await site.enrol();
    Object.assign(site.users.get(7), { name: 'GRACE', email: 'not an address' });
    await site.enrol('grace', 2);
    expect((await site.signIn(browser(site), type, 'GRACE')).body.user).toMatchObject({
      id: '7',
      username: 'GRACE',
      email: null,
    });
  });

  it('serves an app with no Passport, and signs nobody in if its callback fails', async () => {
    let down = false;
    function onSignIn(req, { id }) {
      req.session.userId = id;
      if (down) throw new Error('The users table is down.');
    }
    function after(app, auth) {
      app.post('/login', express.json(), (req, res) =>
        auth.secondFactor(req, res, { id: req.body.id, password: PASSWORD }),
      );
      app.get('/members', (req, res) => res.sendStatus(req.session.userId ? 200 : 401));
    }
    const site = await startApp({ secondFactor: { signInUrl: '/login', onSignIn } }, { express, after });
    const [client, type] = [browser(site), typist(1)];
    await client.agent.post('/login').send({ id: 'u1' }).expect(200);
    await enrolText(client, type, PASSWORD);
    expect(await isIn(client)).toBe(true);

    down = true;
    await client.agent
      .post('/login')
      .send({ id: 'u1', sample: type(PASSWORD) })
      .expect(500);
    expect(await isIn(client)).toBe(false);
    expect((await client.agent.post('/login').send({})).body.error.code).toBe('invalid_option');
    expect(site.errors.map(({ message }) => message)).toEqual([
      'The users table is down.',
      expect.stringContaining("user's id"),
    ]);
  });
});

describe('secondFactor.userUpdated', () => {
  const [[, express]] = EXPRESSES;

  it('sends notices to the new email, and voids a code that went to the old one', async () => {
    const site = await startOwnUsersApp(express, { mail: true });
    const [, client] = [await site.enrol(), browser(site)];
    await site.signIn(client, null);
    await client.post('/code/mail').expect(200);
    const { code } = await site.takeMail('code');

    await site.auth.secondFactor.userUpdated({ id: 7, email: 'new@example.com', emailVerified: true });
    await client.post('/verify', { code }).expect(401);
    await site.auth.secondFactor.passwordChanged(7);
    expect(await site.takeMail('password_changed')).toMatchObject({ to: 'new@example.com', username: 'ada' });
  });

  it('keeps what is left out, and trusts no new email that is not said to be verified', async () => {
    const site = await startOwnUsersApp(express);
    const { client } = await site.enrol();
    const update = (fields) => site.auth.secondFactor.userUpdated({ id: 7, ...fields }).then(() => client.get('/me'));
    expect((await update({ username: 'lovelace' })).body).toMatchObject({ username: 'lovelace', emailVerified: true });
    expect((await update({ email: 'b@example.com' })).body).toMatchObject({
      username: 'lovelace',
      emailVerified: false,
    });
    expect((await update({ emailVerified: 1 })).body).toMatchObject({ email: 'b@example.com', emailVerified: true });
    expect((await update({ email: null })).body).toMatchObject({ email: null, emailVerified: false });
  });

  it("stores nothing of a user that it never met, and refuses an account of keygait's own", async () => {
    const { auth } = await startApp();
    await auth.secondFactor.userUpdated({ id: 8, username: 'hopper' });
    expect(await auth.accounts.find({ id: 8 })).toBeUndefined();
    const { id } = await auth.accounts.create({ username: 'ada', password: PASSWORD });
    await expect(auth.secondFactor.userUpdated({ id, username: 'x' })).rejects.toMatchObject({
      code: 'invalid_request',
    });
  });
});

describe('secondFactor.importAuthenticator', () => {
  const [[, express]] = EXPRESSES;
  const SECRET = 'KRUGS4ZANFZSAYJA';
  const codeNow = () => new TOTP({ secret: SECRET }).generate();

  it.each([SECRET, ' krug s4za nfzs ayja ', `${SECRET}====`, `otpauth://totp/Shop:ada?secret=${SECRET}&issuer=Shop`])(
    'asks for the code of %j at the first sign-in, and lets nobody enrol without it',
    async (secret) => {
      const site = await startOwnUsersApp(express);
      expect(await site.auth.secondFactor.importAuthenticator({ id: 7 }, secret)).toBe(true);
      const client = browser(site);
      expect((await site.signIn(client, typist(1))).body).toMatchObject({ next: 'code', codes: ['authenticator'] });
      await client.post('/enrol/start', { factor: 'password' }).expect(409);
      expect((await client.post('/verify', { code: codeNow() })).body.recoveryCodes).toHaveLength(10);
      expect(await isIn(client)).toBe(true);
    },
  );

  it('ends an enrolment that the password alone had begun', async () => {
    const site = await startOwnUsersApp(express);
    const client = browser(site);
    await site.signIn(client, thief());
    await site.auth.secondFactor.importAuthenticator({ id: 7 }, SECRET);
    await client.post('/enrol', { consent: true, text: PASSWORD, sample: thief()(PASSWORD) }).expect(401);
  });

  it('changes nothing for a user who has had a second factor', async () => {
    const site = await startOwnUsersApp(express);
    const { client } = await site.enrol();
    expect(await site.auth.secondFactor.importAuthenticator({ id: 7 }, SECRET)).toBe(false);
    expect((await client.get('/account')).body.authenticator).toBe(false);
  });

  it('refuses a secret whose codes it could not check, without repeating it or storing anything', async () => {
    const { auth } = await startOwnUsersApp(express);
    const uri = `otpauth://totp/ada?secret=${SECRET}`;
    const hex = '3132333435363738393031323334353637383930';
    for (const secret of ['', null, 'KRUG', hex, `${uri}&digits=8`, `${uri}&period=60`, `${uri}&algorithm=SHA256`]) {
      const error = await auth.secondFactor.importAuthenticator({ id: 7 }, secret).catch((thrown) => thrown);
      expect(error).toMatchObject({ code: 'invalid_request', message: expect.not.stringMatching(/KRUG|3132/) });
    }
    expect(await auth.accounts.find({ id: 7 })).toBeUndefined();
  });
});
