import { describe, expect, it } from 'vitest';
import { startApp } from '../support/app.js';
import { browser, enrolText, PASSWORD, signUp, thief, typist } from '../support/people.js';
import { EXPRESSES, startOwnUsersApp } from './host.js';

describe.each(EXPRESSES)('other strategies on %s', (_name, express) => {
  const ok = (_req, res) => res.end();

  it.each([false, true])('do not pass auth.required by logging in (keepSessionInfo: %s)', async (keepSessionInfo) => {
    const site = await startOwnUsersApp(express);
    site.app.get('/provider/:id', site.passport.authenticate('provider', { keepSessionInfo }), ok);
    for (const client of [browser(site), (await site.enrol()).client]) {
      await client.agent.get('/provider/8').expect(200);
      await client.agent.get('/members').expect('"grace"');
      expect(await client.isSignedIn()).toBe(false);
    }
  });

  it.each([false, true])("do not pass it in one request on another user's login (session: %s)", async (session) => {
    const site = await startOwnUsersApp(express);
    site.app.post('/api', site.passport.authenticate('local', { session }), site.auth.required, ok);
    const { client } = await site.enrol();
    await client.agent.post('/api').send({ username: 'grace', password: PASSWORD }).expect(401);
  });

  it('do not pass it by setting req.user', async () => {
    const before = (app) =>
      app.use((req, _res, next) => {
        req.user = { id: '1', roles: ['admin'] };
        next();
      });
    const client = browser(await startApp({}, { express, before }));
    expect(await client.isSignedIn()).toBe(false);
    await client.get('/admin/rates').expect(401);
  });

  it('keep the login, and its end, when the app logs the same user in again', async () => {
    const site = await startOwnUsersApp(express);
    site.app.post('/profile', (req, _res, next) => req.login(req.user, next), site.auth.required, ok);
    const { client } = await site.enrol();
    await client.agent.post('/profile').expect(200);
    expect(await client.isSignedIn()).toBe(true);
    await site.auth.secondFactor.passwordChanged(7);
    await client.agent.get('/members').expect(401);
  });

  it('are admitted where the app says so, unless the account is disabled', async () => {
    const site = await startOwnUsersApp(express);
    const client = browser(site);
    await client.agent.get('/provider/8/admit').accept('html').expect(303).expect('Location', '/');
    expect((await client.agent.get('/private')).body.name).toBe('grace');
    await site.auth.accounts.disable({ id: 8 });
    await client.agent.get('/provider/8/admit').expect(403);
    expect(await client.isSignedIn()).toBe(false);
  });

  it('are asked for the phrase where the app says so', async () => {
    const site = await startOwnUsersApp(express);
    const [first, type] = [browser(site), typist(1)];
    const { body } = await first.agent.get('/provider/8/phrase');
    expect(body).toMatchObject({ next: 'enrol', factor: 'phrase' });
    const { phrase } = body;
    await enrolText(first, type, phrase);

    for (const [typing, next] of [
      [type, 'done'],
      [thief(), 'phrase'],
    ]) {
      const client = browser(site);
      await client.agent.get('/provider/8/phrase').accept('html').expect('Location', '/auth/verify');
      expect((await client.post('/verify', { text: phrase, sample: typing(phrase) })).body.next).toBe(next);
      expect(await client.isSignedIn()).toBe(next === 'done');
    }
  });

  it("live beside keygait's own passwords, whose names they cannot take", async () => {
    const after = (app, auth) =>
      app.get('/callback', (req, res) => auth.secondFactor.admit(req, res, { id: 'google:1', username: 'owner' }));
    const site = await startApp({}, { express, after });
    const client = browser(site);
    await client.agent.get('/callback').expect(200);
    const owner = await signUp(site);
    expect((await client.get('/me')).body.id).toBe('google:1');
    expect((await owner.signIn(browser(site))).body.user.id).toBe(owner.user.id);
  });
});

describe.each(EXPRESSES)("the app's own idea of a user, on %s", (_name, express) => {
  it('puts what loadUser gives on req.user, and signs out a user that it no longer finds', async () => {
    const plans = new Map([['owner', 'gold']]);
    const loadUser = async ({ id, username }) => plans.has(username) && { id, plan: plans.get(username) };
    const site = await startApp({ loadUser }, { express });
    const { client, user } = await signUp(site);
    await client.agent.get('/private').expect({ id: user.id, plan: 'gold' });
    await client.get('/me').expect(user);
    plans.clear();
    expect(await client.isSignedIn()).toBe(false);
    plans.set('owner', 'gold');
    expect(await client.isSignedIn()).toBe(false);
  });

  it('lets isAdmin alone decide who sees the console', async () => {
    const site = await startOwnUsersApp(express, { isAdmin: (_user, req) => req.user.name === 'ada' });
    site.app.get('/staff', site.auth.requireRole('admin'), (_req, res) => res.end());
    const [ada, grace] = [await site.enrol(), await site.enrol('grace', 2)];
    await site.auth.accounts.grant({ id: 8 }, 'admin');
    for (const path of ['/staff', '/auth/admin/rates']) {
      await ada.client.agent.get(path).expect(200);
      await grace.client.agent.get(path).expect(403);
    }
  });
});
