import { setTimeout as sleep } from 'node:timers/promises';
import cookieSession from 'cookie-session';
import session from 'express-session';
import { Passport } from 'passport';
import request from 'supertest';
import { describe, expect, it } from 'vitest';
import { startApp } from '../support/app.js';
import { browser, PASSWORD, signUp } from '../support/people.js';
import { addCart, appSession, cookieOf, EXPRESSES } from './host.js';

const storedSessions = async (site) => (await site.store()).db.selectFrom('keygait_sessions').selectAll().execute();
const showError = (error, _req, res, _next) =>
  res.status(500).json({ error: { code: error.code, message: error.message } });

describe.each(EXPRESSES)('sessions on %s', (_name, express) => {
  it('supplies one in the database where the app has none, so it outlives a restart', async () => {
    const site = await startApp({}, { express });
    const owner = await signUp(site);
    const cookie = cookieOf(await owner.signIn(browser(site)), 'keygait.sid');
    await site.close();
    const again = await startApp({ database: site.database }, { express });
    expect((await request(again.url).get('/private').set('Cookie', cookie)).body.username).toBe('owner');
  });

  it("uses the app's own, and sets no session cookie beside it", async () => {
    const site = await startApp({}, { express, before: (app) => app.use(appSession()) });
    const [owner, client] = [await signUp(site), browser(site)];
    const reply = await owner.signIn(client).expect(200);
    expect(cookieOf(reply, 'app.sid')).toBeDefined();
    expect(cookieOf(reply, 'keygait.sid')).toBeUndefined();
    expect(await client.isSignedIn()).toBe(true);
    expect(await storedSessions(site)).toEqual([]);
  });

  it("gives its own to the app's routes where the app's comes later", async () => {
    const site = await startApp({}, { express, after: (app) => addCart(app.use(appSession())) });
    const { client } = await signUp(site);
    await client.agent.post('/cart/tea').expect(200);
    await client.agent.get('/cart').expect(['tea']);
    expect(await client.isSignedIn()).toBe(true);
  });

  it.each(['before', 'after'])('refuses cookie-session %s it, and says why', async (associatedData) => {
    const site = await startApp({}, { express, [associatedData]: (app) => app.use(cookieSession({ secret: 'keys' })) });
    site.app.use(showError);
    const { body } = await request(site.url).get('/private').expect(500);
    expect(body.error).toEqual({ code: 'unsupported_session', message: expect.stringContaining('cookie-session') });
  });

  it.each([
    ['its own', () => {}, 'keygait.sid'],
    ["the app's", (app) => app.use(appSession()), 'app.sid'],
  ])('renews %s session at sign-in, and keeps the cart and the return address', async (_whose, before, name) => {
    const site = await startApp({}, { express, before, after: addCart });
    const [owner, client] = [await signUp(site), browser(site)];
    const planted = cookieOf(await client.agent.post('/cart/tea'), name);
    const { headers } = await client.agent.get('/private?tab=2').accept('html').expect(302);
    await client.agent.get(headers.location).accept('html').expect(200);

    const reply = await owner.signIn(client);
    expect(reply.body).toMatchObject({ next: 'done', returnTo: '/private?tab=2' });
    expect(cookieOf(reply, name)).not.toBe(planted);
    await client.agent.get('/cart').expect(['tea']);
    await request(site.url).get('/private').set('Cookie', planted).expect(401);
    await request(site.url).get('/cart').set('Cookie', planted).expect([]);
  });

  it("never hands one user's cart to the next", async () => {
    const site = await startApp({}, { express, after: addCart });
    const [{ client }, other] = [await signUp(site), await signUp(site, { username: 'other', seed: 2 })];
    await client.agent.post('/cart/tea');
    await other.signIn(client).expect(200);
    await client.agent.get('/cart').expect([]);
  });

  it('has saved the session before the first byte of its answer', async () => {
    class SlowStore extends session.MemoryStore {
      set(id, data, done) {
        sleep(100).then(() => super.set(id, data, done));
      }
    }
    const site = await startApp({}, { express, before: (app) => app.use(appSession({ store: new SlowStore() })) });
    const { type } = await signUp(site);
    const body = JSON.stringify({ username: 'owner', password: PASSWORD, sample: type(PASSWORD) });
    const headers = { 'content-type': 'application/json' };
    // fetch resolves on the headers, as a browser follows a redirect.
    const reply = await fetch(`${site.url}/auth/login`, { method: 'POST', headers, body });
    const cookie = reply.headers.getSetCookie().find((each) => each.startsWith('app.sid'));
    await request(site.url).get('/private').set('Cookie', cookie.split(';')[0]).expect(200);
  });

  it('writes nothing for a stranger, and notes activity only now and then', async () => {
    const site = await startApp({}, { express });
    expect((await request(site.url).get('/')).headers['set-cookie']).toBeUndefined();
    expect(await storedSessions(site)).toEqual([]);

    const [{ client }, { db }] = [await signUp(site), await site.store()];
    const seenAt = async () => (await db.selectFrom('keygait_logins').selectAll().executeTakeFirst()).seenAt;
    const [sessions, first] = [await storedSessions(site), await seenAt()];
    for (let i = 0; i < 5; i++) {
      site.skip(1000);
      expect(await client.isSignedIn()).toBe(true);
    }
    expect(await seenAt()).toBe(first);
    site.skip(120_000);
    expect(await client.isSignedIn()).toBe(true);
    expect(await seenAt()).toBeGreaterThan(first);
    expect(await storedSessions(site)).toEqual(sessions);
  });

  it('ends the login on req.logout(), even if a request in flight saves the session back', async () => {
    const [held, arrived] = [[], []];
    const waiting = new Promise((resolve) => arrived.push(resolve));
    function after(app) {
      app.post('/logout', (req, res) => req.logout(() => res.json(req.isAuthenticated())));
      app.get('/slow', (req, res) => {
        req.session.visits = 1;
        held.push(res);
        arrived[0]();
      });
    }
    const site = await startApp({}, { express, after });
    const cookie = cookieOf(await (await signUp(site)).signIn(browser(site)), 'keygait.sid');
    const send = (method, path) => request(site.url)[method](path).set('Cookie', cookie);
    const slow = send('get', '/slow').then(Boolean);
    await waiting;
    await send('post', '/logout').expect('false');
    held[0].end();
    await slow;
    await send('get', '/private').expect(401);
  });

  it.each(['before', 'after'])("leaves req.login to the app's Passport, mounted %s it", async (associatedData) => {
    const passport = new Passport();
    passport.serializeUser((user, done) => done(null, user.nick));
    passport.deserializeUser((nick, done) => done(null, { nick }));
    const site = await startApp(
      {},
      { express, [associatedData]: (app) => app.use(appSession(), passport.initialize(), passport.session()) },
    );
    site.app.post('/guest', (req, res, next) =>
      req.login({ nick: 'guest' }, (error) => (error ? next(error) : res.end())),
    );
    site.app.get('/who', (req, res) => res.json(req.user));

    const guest = browser(site);
    await guest.agent.post('/guest').expect(200);
    await guest.agent.get('/who').expect({ nick: 'guest' });
    expect(await guest.isSignedIn()).toBe(false);
    const { client, user } = await signUp(site);
    await client.agent.get('/who').expect(user);
  });
});
