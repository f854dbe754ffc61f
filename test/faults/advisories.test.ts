import { once } from 'node:events';
import { describe, expect, it, vi } from 'vitest';
import WebSocket from 'ws';
import { ROUTES } from '../../src/http/routes/index.js';
import { quickHasher, startApp, tokenOf } from '../support/app.js';
import { browser, NEW_PASSWORD, PASSWORD, signUp, thief } from '../support/people.js';

const guess = (client, username = 'owner') => client.post('/login', { username, password: 'a wrong guess' });
const cookieOf = ({ headers }) => headers['set-cookie'].find((each) => each.includes('.sid=')).split(';')[0];

async function ownerWithMail(site) {
  const owner = await signUp(site, { email: 'owner@example.org' });
  await owner.client.post('/confirm', { token: tokenOf((await site.takeMail('confirm')).link) }).expect(200);
  return owner;
}

describe('identity', () => {
  it('is nobody on any guarded route before the second factor', async () => {
    const after = (app) => app.get('/who', (req, res) => res.json([req.user ?? null, req.isAuthenticated()]));
    const site = await startApp({}, { after });
    const owner = await signUp(site);
    await site.auth.accounts.grant('owner', 'admin');
    const [verifying, enrolling] = [browser(site), browser(site)];
    await owner.signIn(verifying, thief()).expect(200);
    await enrolling.post('/register', { username: 'new', password: PASSWORD }).expect(201);

    for (const client of [verifying, enrolling]) {
      await client.agent.get('/who').expect([null, false]);
      await client.agent.get('/private').expect(401);
      for (const { method, path } of ROUTES.filter(({ access }) => access)) {
        await (method === 'GET' ? client.get(path) : client.post(path)).expect(401);
      }
    }
  });

  it('never comes from the body or the query', async () => {
    const site = await startApp();
    const [owner, other] = [await signUp(site), await signUp(site, { username: 'other', seed: 2 })];
    const { id } = owner.user;
    const claim = { id, userId: id, accountId: id, user: { id }, username: 'owner', roles: ['admin'] };
    const client = browser(site);
    await other.signIn(client, null);
    await client.post('/verify', { ...claim, code: owner.codes[0] }).expect(401);
    const { body } = await client.post('/verify', { ...claim, code: other.codes[0] }).query(claim);
    expect(body.user).toEqual(other.user);

    await client.post('/account/delete', { ...claim, password: PASSWORD, code: other.codes[1] }).expect(200);
    expect(await site.auth.accounts.find('other')).toBeUndefined();
    expect(await owner.client.isSignedIn()).toBe(true);
  });

  it('is not a `req.user` that other middleware has set', async () => {
    const pretend = (req, _res, next) => {
      req.user = { id: 'someone', roles: ['admin'] };
      next();
    };
    const site = await startApp({}, { before: (app) => app.use(pretend) });
    await browser(site).agent.get('/private').expect(401);
  });
});

describe('limits', () => {
  const limits = { failuresPerAccountAndAddress: 3, failuresPerAddress: 5, failuresPerAccount: 8 };
  const statuses = async (items, send) => {
    const found = [];
    for (const item of items) found.push((await send(item)).status);
    return found;
  };

  it.for([
    ['IPv6 addresses of one network', ['2001:db8::1', '2001:db8::2', '2001:db8:0:ff::3', '2001:DB8:0:1:2:3:4:5']],
    ['forms of one IPv4 address', ['192.0.2.9', '::ffff:192.0.2.9', '192.0.2.9:4711', '::ffff:c000:209']],
    ['addresses that the client puts first', [1, 2, 3, 4].map((n) => `198.51.100.${n}, 192.0.2.9`)],
  ])('count %s together', async ([, addresses]) => {
    const site = await startApp({ limits });
    expect(await statuses(addresses, (address) => guess(browser(site, address)))).toEqual([401, 401, 401, 429]);
  });

  it('count the spellings of a name together, and the names tried from one address', async () => {
    const client = browser(await startApp({ limits }));
    const names = ['owner', 'OWNER', 'ｏwner', 'ow\u00adner', 'second', 'third', 'fourth'];
    expect(await statuses(names, (name) => guess(client, name))).toEqual([401, 401, 401, 429, 401, 401, 429]);
  });

  it('leave no other spelling of the path to guess at', async () => {
    const site = await startApp({ limits });
    await signUp(site);
    const client = browser(site, '203.0.113.7');
    await statuses([1, 2, 3], () => guess(client));
    const right = (path) => client.agent.post(path).send({ username: 'owner', password: PASSWORD });
    expect(await statuses(['/auth/login/', '/auth/login?a=1'], right)).toEqual([429, 429]);
    const paths = ['//auth/login', '/auth//login', '/auth/LOGIN', '/auth/%6cogin', '/auth/login;a', '/auth/login//'];
    expect(new Set(await statuses(paths, right))).toEqual(new Set([404]));
  });

  it("do not hold back the owner's browser or address when a stranger fails on purpose", async () => {
    const site = await startApp({ limits });
    const owner = await signUp(site);
    const spread = await statuses([1, 2, 3, 4, 5, 6, 7, 8, 9], (n) => guess(browser(site, `198.51.100.${n}`)));
    expect(spread.slice(-2)).toEqual([401, 429]);
    expect((await owner.signIn(browser(site))).body.next).toBe('done');

    expect((await statuses([1, 2, 3, 4, 5, 6], () => guess(browser(site)))).at(-1)).toBe(429);
    expect((await owner.signIn(owner.client)).body.next).toBe('done');
  });
});

describe('a session', () => {
  it.for([
    ['logout', ({ client }) => client.post('/logout').expect(200)],
    [
      'a password change',
      ({ owner }) =>
        owner.client.post('/account/password', { password: PASSWORD, code: owner.codes[0], newPassword: NEW_PASSWORD }),
    ],
    ['disabling', ({ site }) => site.auth.accounts.disable('owner')],
    ['deletion', ({ site }) => site.auth.accounts.delete('owner').then(() => signUp(site))],
  ])('does not outlive %s, though a request in flight saves it again', async ([, end]) => {
    const held = [];
    const slow = (req, res) => held.push(() => res.json(Object.assign(req.session, { cart: ['lamp'] }).cart));
    const site = await startApp({}, { after: (app, auth) => app.get('/slow', auth.required, slow) });
    const [owner, client] = [await signUp(site), browser(site)];
    const cookie = cookieOf(await owner.signIn(client));
    const inFlight = browser(site)
      .agent.get('/slow')
      .set('Cookie', cookie)
      .then(({ status }) => status);
    await vi.waitUntil(() => held.length, 30_000);

    await end({ site, owner, client });
    held[0]();
    expect(await inFlight).toBe(200);
    await browser(site).agent.get('/private').set('Cookie', cookie).expect(401);
  });

  it('that was planted before the sign-in gains nothing from it', async () => {
    const addToCart = (req, res) => res.json(Object.assign(req.session, { cart: ['lamp'] }).cart);
    const site = await startApp({}, { after: (app) => app.get('/cart', addToCart) });
    const [owner, client] = [await signUp(site), browser(site)];
    const planted = cookieOf(await client.agent.get('/cart'));
    const signedIn = await owner.signIn(client);
    expect(signedIn.headers['set-cookie'].join()).toMatch(/\.sid=s%3A[\w-]{32}\..*HttpOnly; SameSite=Lax/);
    await browser(site).agent.get('/private').set('Cookie', planted).expect(401);
  });
});

describe('addresses', () => {
  it('returns only to this site', async () => {
    const site = await startApp();
    const owner = await signUp(site);
    async function landingFor(returnTo) {
      await owner.signIn(owner.client, owner.type, { returnTo }).expect(200);
      return (await owner.client.form('/continue').expect(303)).headers.location;
    }
    const elsewhere = [
      '//',
      '/\\',
      '\\\\',
      '/\t/',
      '/.//',
      '/a/..//',
      'https://',
      'https:',
      'https:/',
      ' //',
      'javascript://',
    ];
    for (const returnTo of [...elsewhere.map((start) => `${start}other.example`), `${site.url}@other.example`]) {
      expect(new URL(await landingFor(returnTo), site.url).origin, returnTo).toBe(site.url);
    }
    expect(await landingFor('/private?a=1')).toBe('/private?a=1');
  });

  it('builds no link from the Host header', async () => {
    const site = await startApp({ mail: true });
    await ownerWithMail(site);
    const headers = { Host: 'other.example', 'X-Forwarded-Host': 'other.example', Forwarded: 'host=other.example' };
    await browser(site).post('/forgot', { username: 'owner' }).set(headers).expect(202);
    expect((await site.takeMail('reset')).link).toContain(`${site.url}/auth/reset?token=`);
  });
});

describe('a fault in the configuration', () => {
  const fail = () => {
    throw new Error('a fault of the app');
  };

  it.for([
    ['a hasher that throws', { hasher: { ...quickHasher, verify: fail } }],
    ['a hasher that answers with an object', { hasher: { ...quickHasher, verify: async () => ({ ok: false }) } }],
    ['a mode function that throws', { rhythm: { mode: fail } }],
    ['a loadUser that throws', { loadUser: fail }],
    ['a loadUser that finds nobody', { loadUser: () => undefined }],
    ['an onSignIn that throws', { secondFactor: { onSignIn: fail } }],
  ])('lets nobody in: %s', async ([, options]) => {
    const sound = await startApp();
    const owner = await signUp(sound);
    const client = browser(await startApp({ database: sound.database, ...options }));
    expect([401, 500]).toContain((await owner.signIn(client)).status);
    expect(await client.isSignedIn()).toBe(false);
  });

  it.for([undefined, false, 'Monitor', 'off'])('enforces when the mode function gives %s', async (mode) => {
    const site = await startApp({ rhythm: { mode: () => mode } });
    expect((await (await signUp(site)).signIn(browser(site), thief())).body.next).toBe('retype');
  });

  it.for([
    { secret: '' },
    { rhythm: { strictness: Number.NaN } },
    { rhythm: { mode: 'off' } },
    { limits: { failuresPerAccount: Number.NaN } },
  ])('stops the start: %j', (options) => expect(startApp(options)).rejects.toMatchObject({ code: 'invalid_option' }));
});

describe('another site', () => {
  const FOREIGN = [
    { 'Sec-Fetch-Site': 'cross-site' },
    { 'Sec-Fetch-Site': 'same-site', Origin: 'http://sibling.localhost' },
    { Origin: 'https://other.example' },
    { Origin: 'null' },
  ];

  it('can post to no route', async () => {
    const site = await startApp();
    const { client } = await signUp(site);
    for (const { path } of ROUTES.filter(({ method }) => method === 'POST')) {
      for (const headers of FOREIGN) {
        expect((await client.post(path).set(headers)).body.error?.code, path).toBe('cross_site_request');
      }
    }
    await client.post('/continue').set({ 'Sec-Fetch-Site': 'same-origin', Origin: site.url }).expect(200);
    expect(await client.isSignedIn()).toBe(true);
  });

  it.for(FOREIGN)('cannot open the socket: %j', async (headers) => {
    const site = await startApp();
    await browser(site).get('/state');
    const socket = new WebSocket(`${site.url.replace('http', 'ws')}/auth/socket`, { headers });
    await expect(once(socket, 'open')).rejects.toThrow('403');
  });
});

describe('an unknown name', () => {
  it('costs the same hashes and gets the same replies as a known one, up to and past the limit', async () => {
    const hasher = { hash: vi.fn(quickHasher.hash), verify: vi.fn(quickHasher.verify) };
    const site = await startApp({ hasher, limits: { failuresPerAccountAndAddress: 3 }, clock: () => 1e12 });
    await signUp(site);
    await signUp(site, { username: 'disabled' });
    await site.auth.accounts.disable('disabled');

    async function trace(username) {
      vi.clearAllMocks();
      const replies = [];
      for (const password of ['a wrong guess', 'cafe\u0301 in two forms', '', 'one too many']) {
        const { status, text, headers } = await browser(site, '203.0.113.7').post('/login', { username, password });
        replies.push({ status, text, headers: Object.keys(headers) });
      }
      const costs = hasher.verify.mock.calls.map(([hash]) => hash.split('$').slice(0, 4).join('$'));
      return { replies, costs, made: hasher.hash.mock.calls.length };
    }
    const known = await trace('owner');
    expect(known.costs).toHaveLength(4);
    expect(await trace('nobody')).toEqual(known);
    expect(await trace('disabled')).toEqual(known);
  });

  it('is not told apart by how long a reset mail takes', async () => {
    const first = await startApp({ mail: true });
    await ownerWithMail(first);
    const sendMail = vi.fn(() => new Promise(() => {}));
    const site = await startApp({ database: first.database, origin: first.url, sendMail });
    await browser(site).post('/forgot', { username: 'owner' }).expect(202);
    await vi.waitUntil(() => sendMail.mock.calls.length, 30_000);
    // Had the reply waited for the mail, its time limit would have been reported by now.
    expect(site.errors).toEqual([]);
  });
});
