import request from 'supertest';
import { describe, expect, it, vi } from 'vitest';
import { quickHasher, startApp } from '../support/app.js';
import { browser, PASSWORD, signUp } from '../support/people.js';
import { appSession, EXPRESSES, runNode } from './host.js';

const credentials = { username: 'owner', password: PASSWORD };

describe.each(EXPRESSES)('%s', (_name, express) => {
  const parsers = () => [express.json(), express.urlencoded({ extended: true })];

  describe('bodies', () => {
    it.each(['before', 'after'])("reads JSON and forms with the app's parsers %s it", async (associatedData) => {
      const site = await startApp({}, { express, [associatedData]: (app) => app.use(parsers()) });
      site.app.post('/echo', (req, res) => res.json(req.body));
      const [owner, client] = [await signUp(site), browser(site)];
      await client.form('/login', { ...credentials, sample: JSON.stringify(owner.type(PASSWORD)) }).expect(303);
      expect(await client.isSignedIn()).toBe(true);
      const large = { text: 'x'.repeat(60_000) };
      await client.agent.post('/echo').send(large).expect(large);
    });

    it("leaves the bodies and headers of the app's routes alone", async () => {
      const site = await startApp({}, { express });
      site.app.post('/authors', (req, res) => req.pipe(res.type('text')));
      const { headers } = await request(site.url).post('/authors').type('json').send('{ raw').expect(200, '{ raw');
      expect(Object.keys(headers).filter((name) => /security|cache|cookie|frame/.test(name))).toEqual([]);
    });

    it('takes a password only from the body, and only as text', async () => {
      const site = await startApp({}, { express, before: (app) => app.use(parsers()) });
      await signUp(site);
      const client = browser(site);
      await client.post('/login').query(credentials).expect(400);
      await client.post('/login', { username: 'owner', password: [PASSWORD] }).expect(400);
      await client.agent.post('/auth/login').send(`username[$ne]=x&password=${PASSWORD}`).expect(400);
    });

    it.each([
      ['its own parser', () => {}],
      ["the app's parser", (app) => app.use(parsers())],
    ])('keeps a password in broken JSON from any log, under %s', async (_whose, before) => {
      const site = await startApp({}, { express, before });
      const logged = [];
      site.app.use((error, _req, res, _next) => {
        logged.push(error);
        res.sendStatus(500);
      });
      const reply = await request(site.url).post('/auth/login').type('json').send('{"password": hunter2-hunter2}');
      expect(reply.body.error.code).toBe('invalid_request');
      expect(reply.text).not.toContain('hunter2');
      expect([...logged, ...site.errors]).toEqual([]);
    });
  });

  describe('proxies', () => {
    const distrust = (app) => app.set('trust proxy', false);
    const viaProxy = (site) => request(site.url).post('/auth/register').set('X-Forwarded-Proto', 'https');

    it('reports a proxy that the app does not trust once, with the fix, and changes nothing', async () => {
      const before = (app) => distrust(app).use(appSession({ cookie: { secure: true } }));
      const site = await startApp({}, { express, before });
      for (const username of ['one', 'two']) await viaProxy(site).send({ username, password: PASSWORD });
      expect(site.errors).toMatchObject([
        { code: 'insecure_connection', message: expect.stringContaining("app.set('trust proxy', 1)") },
      ]);
      expect(site.app.get('trust proxy')).toBe(false);
    });

    it('makes no account whose secure cookie would be lost', async () => {
      const site = await startApp({ origin: 'https://example.com' }, { express, before: distrust });
      expect((await viaProxy(site).send(credentials)).body.error.code).toBe('insecure_connection');
      expect(await site.auth.accounts.find('owner')).toBeUndefined();
    });

    it('sets a secure cookie behind a trusted proxy', async () => {
      const site = await startApp({ origin: 'https://example.com' }, { express });
      const { headers } = await viaProxy(site).send(credentials).expect(201);
      expect(headers['set-cookie']).toEqual([
        expect.stringMatching(/^keygait\.browser=.*; HttpOnly; Secure; SameSite=Lax/),
        expect.stringMatching(/^__Host-keygait\.sid=.*; HttpOnly; Secure; SameSite=Lax/),
      ]);
      expect(site.errors).toEqual([]);
    });

    it('reports an app that trusts every proxy', async () => {
      const site = await startApp({}, { express, before: (app) => app.set('trust proxy', true) });
      await browser(site).get('/state').expect(200);
      expect(site.errors).toMatchObject([{ message: expect.stringContaining('choose its own address') }]);
    });
  });

  describe('paths', () => {
    const guard = (app, auth) => app.get('/shop/orders', auth.required, (_req, res) => res.end());

    async function expectLinksUnder(site, prefix, stripped = '') {
      const client = browser(site);
      const { location } = (await client.agent.get('/shop/orders').accept('html').expect(302)).headers;
      expect(location).toBe(`${prefix}/auth/login?returnTo=${encodeURIComponent(`${prefix}/orders`)}`);
      const { text } = await client.agent.get(location.slice(stripped.length)).accept('html').expect(200);
      const links = [...text.matchAll(/(?:href|src|action)="(\/[^"]*)"/g)].map(([, link]) => link);
      expect(links).toContain(`${prefix}/auth/assets/style.css`);
      expect(links.filter((link) => !link.startsWith(`${prefix}/`))).toEqual([]);
      await client.agent.get('/shop/auth/assets/style.css').expect(200);
      await client.form('/register', credentials).expect(303).expect('Location', `${prefix}/auth/enrol`);
    }

    it('builds addresses from the mount point', async () => {
      const site = await startApp({}, { express, mount: '/shop', after: guard });
      expect(await site.auth.accounts.invite()).toMatch(/^\/shop\/auth\/register\?invite=/);
      await expectLinksUnder(site, '/shop');
    });

    it.each([
      ['a router', () => express.Router()],
      ['a sub-app', () => express()],
    ])('works inside %s', async (_what, make) => {
      const before = (app, auth) => guard(app.use('/shop', make().use(auth)), auth);
      const site = await startApp({}, { express, before, mount: '/unused' });
      await expectLinksUnder({ ...site, base: '/shop/auth' }, '/shop');
    });

    it('adds the prefix that a proxy strips, from origin', async () => {
      const site = await startApp({ origin: 'http://example.com/eu/shop' }, { express, mount: '/shop', after: guard });
      expect(await site.auth.accounts.invite()).toMatch(/^http:\/\/example\.com\/eu\/shop\/auth\/register/);
      await expectLinksUnder(site, '/eu/shop', '/eu');
    });

    it("leaves the rest of its base path to the app's routes", async () => {
      const site = await startApp({}, { express });
      site.app.get('/auth/google/callback', (_req, res) => res.json('the app'));
      await request(site.url).get('/auth/google/callback').expect('"the app"');
    });

    it('names the mistake when a guard runs before it, rather than loop', async () => {
      const site = await startApp({}, { express, before: guard });
      site.app.use((error, _req, res, _next) => res.status(500).send(error.message));
      await request(site.url)
        .get('/shop/orders')
        .accept('html')
        .expect(500, /app\.use\(auth\)/);
    });
  });

  describe('failures', () => {
    it("hands a rejection to the app's error handler, and lets nobody through", async () => {
      let failure = null;
      const fail = async (user) => (failure ? Promise.reject(failure.reason) : user);
      const site = await startApp({ loadUser: fail }, { express });
      site.app.use((_error, _req, res, _next) => res.sendStatus(502));
      const { client } = await signUp(site);
      for (const reason of [new Error('down'), undefined, 'route']) {
        failure = { reason };
        await client.agent.get('/private').expect(502);
        await client.get('/me').expect(500);
      }
      failure = null;
      expect(await client.isSignedIn()).toBe(true);
    });

    it('caps hashes in flight, and answers 503 once the queue is full', async () => {
      const held = [];
      const hasher = { ...quickHasher, verify: () => new Promise((resolve) => held.push(resolve)) };
      const site = await startApp({ hasher, limits: { hashesAtOnce: 2, hashQueue: 3 } }, { express });
      const replies = [];
      const send = (i) => browser(site).post('/login', { username: `user${i}`, password: PASSWORD });
      const all = Promise.all(Array.from({ length: 8 }, (_, i) => send(i).then((reply) => replies.push(reply))));
      await vi.waitFor(() => expect([replies.length, held.length]).toEqual([3, 2]), 30_000);
      for (const { status, headers } of replies) expect([status, headers['retry-after']]).toEqual([503, '5']);

      hasher.verify = async () => false;
      for (const resolve of held) resolve(false);
      await all;
      expect(replies.slice(3).map(({ status }) => status)).toEqual(Array(5).fill(401));
    });
  });
});

it.each(['keygait', 'keygait/meter', 'keygait/rhythm', 'keygait/browser'])(
  'gives %s to require and to import',
  async (name) => {
    const script = `const required = require('${name}'); import('${name}').then((imported) => console.log(Object.keys(required).length > 1 && Object.keys(required).every((key) => required[key] === imported[key])))`;
    expect(await runNode(['-e', script])).toMatchObject({ code: 0, stdout: expect.stringContaining('true') });
  },
);
