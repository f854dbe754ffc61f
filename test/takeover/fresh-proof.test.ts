import { describe, expect, it } from 'vitest';
import { ROUTES } from '../../src/http/routes/index.js';
import { startApp } from '../support/app.js';
import { browser, enrolAuthenticator, enrolText, NEW_PASSWORD, PASSWORD, signUp, typist } from '../support/people.js';
import {
  accountOf,
  bodyOf,
  confirmEmail,
  copyOf,
  DAY,
  errorOf,
  FAR_AWAY,
  MINUTE,
  matchIn,
  proveIn,
  STALE,
  settle,
  startWithOwner,
} from './scenes.js';

const CHANGES = ROUTES.filter(({ method, template }) => method === 'GET' && template === 'change').map(
  ({ path }) => path,
);
const FIELDS = { password: PASSWORD, newPassword: NEW_PASSWORD, email: 'new@example.org', factor: 'password' };
const isFresh = async (client) => (await bodyOf(client.get('/prove'))).fresh;

describe('a change', () => {
  it('is refused after a match, in any browser, and to a fresh session without the password', async () => {
    const { site, owner } = await startWithOwner();
    const sessions = [await matchIn(owner.client, owner), await matchIn(browser(site), owner)];
    const fresh = await proveIn(browser(site), owner);
    expect(CHANGES.length).toBeGreaterThanOrEqual(7);
    for (const path of CHANGES) {
      for (const client of sessions) expect(await errorOf(client.post(path, FIELDS)), path).toBe('proof_required');
      const guess = fresh.post(path, { ...FIELDS, password: 'a wrong guess' });
      expect(await errorOf(guess), path).toBe('invalid_credentials');
    }
  });

  it('is one of several that a single proof covers, for 10 minutes that none of them extends', async () => {
    const { site, owner } = await startWithOwner();
    const { client } = owner;
    await client.post('/prove', { code: owner.codes[0] }).expect(200);
    site.skip(5 * MINUTE);
    const { phrase } = await bodyOf(client.post('/account/factors/add', { password: PASSWORD, factor: 'phrase' }));
    await enrolText(client, owner.type, phrase);
    await client.post('/account/email', FIELDS).expect(200);
    await client.post('/account/password', FIELDS).expect(200);
    await enrolText(client, owner.type, NEW_PASSWORD);
    expect((await accountOf(client)).recoveryCodesLeft).toBe(9);

    site.skip(5 * MINUTE);
    expect(await errorOf(client.post('/account/codes', { password: NEW_PASSWORD }))).toBe('proof_required');
  });

  it('ends other sessions, unless it adds a factor or makes codes', async () => {
    const { site, owner } = await startWithOwner();
    const [{ client }, other] = [owner, await matchIn(browser(site), owner)];
    await client.post('/account/factors/add', { ...FIELDS, factor: 'authenticator', code: owner.codes[0] }).expect(200);
    await enrolAuthenticator(site, client);
    await client.post('/account/codes', FIELDS).expect(200);
    expect(await other.isSignedIn()).toBe(true);
    await client.post('/account/factors/remove', { ...FIELDS, factor: 'authenticator' }).expect(200);
    expect([await client.isSignedIn(), await other.isSignedIn()]).toEqual([true, false]);
  });

  it('to the same password is refused, and changes nothing', async () => {
    const { site, owner } = await startWithOwner();
    const other = await matchIn(browser(site), owner);
    const change = { password: PASSWORD, newPassword: PASSWORD, code: owner.codes[0] };
    expect(await errorOf(owner.client.post('/account/password', change))).toBe('same_password');
    expect(await other.isSignedIn()).toBe(true);
    await matchIn(owner.client, owner);
  });

  it('that was begun in time waits for a new proof if it ends late, and loses no entry', async () => {
    const { site, owner } = await startWithOwner();
    const { client, type } = owner;
    const add = { password: PASSWORD, factor: 'phrase', code: owner.codes[0] };
    const { phrase, total } = await bodyOf(client.post('/account/factors/add', add));
    site.skip(STALE);
    const enter = () => client.post('/enrol', { consent: true, text: phrase, sample: type(phrase) });
    for (let n = 1; n < total; n++) await enter().expect(200);
    expect(await errorOf(enter())).toBe('proof_required');
    expect((await accountOf(client)).templates).toHaveLength(1);

    await client.post('/prove', { code: owner.codes[1] }).expect(200);
    expect(await bodyOf(client.post('/enrol', { consent: true }))).toMatchObject({ next: 'done' });
  });
});

describe('cookies that are copied just after an enrolment', () => {
  it('do not stay fresh by enrolling again, and then stop telling right passwords from wrong', async () => {
    const site = await startApp();
    const copy = copyOf(site, (await signUp(site)).client);
    const { phrase } = await bodyOf(copy.post('/enrol/start', { factor: 'phrase' }).expect(200));
    site.skip(9 * MINUTE);
    await enrolText(copy, typist(5), phrase);
    site.skip(2 * MINUTE);

    expect(await isFresh(copy)).toBe(false);
    expect(await errorOf(copy.post('/enrol/start', { factor: 'phrase' }))).toBe('proof_required');
    for (const text of [PASSWORD, 'a wrong guess']) {
      expect(await errorOf(copy.post('/enrol', { consent: true, text }))).toBe('proof_required');
    }
  });

  it("guess at the password only within the account's limit", async () => {
    const site = await startApp({ limits: { failuresPerAccountAndAddress: 3 } });
    const owner = await signUp(site);
    const copy = copyOf(site, owner.client, /sid/);
    const guesses = [];
    for (let n = 0; n < 4; n++) guesses.push(await errorOf(copy.post('/enrol', { consent: true, text: `guess ${n}` })));
    expect(guesses).toEqual(['wrong_text', 'wrong_text', 'wrong_text', 'too_many_requests']);
    await owner.signIn(browser(site, FAR_AWAY)).expect(429);
  });

  it("show no codes and add no factor without the browser's own cookie", async () => {
    const site = await startApp();
    const owner = await signUp(site);
    const copy = copyOf(site, owner.client, /sid/);
    expect(await copy.isSignedIn()).toBe(true);
    expect(await bodyOf(copy.get('/state'))).not.toHaveProperty('recoveryCodes');
    expect(await errorOf(copy.post('/enrol/start', { factor: 'authenticator' }))).toBe('proof_required');
    expect((await bodyOf(owner.client.get('/state'))).recoveryCodes).toEqual(owner.codes);
  });
});

it('leaves behind a copy of the session that was taken before the proof', async () => {
  const { site, owner } = await startWithOwner();
  const copy = copyOf(site, owner.client);
  await copy.get('/me').expect(200);
  await owner.client.post('/prove', { code: owner.codes[0] }).expect(200);
  await copy.get('/me').expect(401);
});

describe('recovery codes that are not yet saved', () => {
  const shownAfterMatch = async (client, owner) => (await bodyOf(owner.signIn(client))).recoveryCodes;

  it('are shown again where they were made to an owner with no other proof, and never in a new browser', async () => {
    const site = await startApp();
    const owner = await signUp(site);
    site.skip(30 * DAY);
    expect(await shownAfterMatch(browser(site), owner)).toBeUndefined();
    expect(await shownAfterMatch(owner.client, owner)).toEqual(owner.codes);
    await owner.client.post('/continue', { saved: true }).expect(200);
    expect(await shownAfterMatch(owner.client, owner)).toBeUndefined();
  });

  it.for([
    ['a verified email', (site, { client }) => confirmEmail(site, client)],
    ['an authenticator', (site, { client }) => enrolAuthenticator(site, client)],
    [
      'an older set',
      async (_, { client }) => {
        await client.post('/continue', { saved: true });
        await client.post('/account/codes', { password: PASSWORD }).expect(200);
      },
    ],
  ])('are not shown after a match to an owner who has %s', async ([, add]) => {
    const site = await startApp({ mail: true });
    const owner = await signUp(site, { email: 'owner@example.org' });
    await add(site, owner);
    site.skip(STALE);
    expect(await shownAfterMatch(owner.client, owner)).toBeUndefined();
    expect(await bodyOf(owner.client.post('/continue', { saved: true }))).not.toHaveProperty('recoveryCodes');
  });

  it('are shown before enrolments that are given up can use the last old one', async () => {
    const { site, owner } = await startWithOwner();
    await site.auth.accounts.reenrol('owner');
    let { codes } = owner;
    for (let n = 0; n < 12; n++) {
      await owner.signIn(owner.client);
      codes = (await bodyOf(owner.client.post('/verify', { code: codes.pop() }).expect(200))).recoveryCodes ?? codes;
      expect(codes.length).toBeGreaterThan(0);
    }
  });
});

describe('auth.requireFresh', () => {
  const after = (app, auth) => app.all('/payout', auth.requireFresh, (req, res) => res.json(req.user.username));

  it('passes a session for 10 minutes after a proof, and never for a match or a remembered browser', async () => {
    const { site, owner } = await startWithOwner({}, { after });
    const payout = (client) => client.agent.post('/payout').accept('json');
    await payout(browser(site)).expect(401);
    expect(await errorOf(payout(await matchIn(owner.client, owner)))).toBe('proof_required');

    const client = await proveIn(browser(site), owner, { remember: true });
    site.skip(9 * MINUTE);
    await payout(client).expect(200, '"owner"');
    site.skip(MINUTE);
    await payout(client).expect(403);
    expect(await bodyOf(owner.signIn(client, null))).toMatchObject({ next: 'done' });
    await payout(client).expect(403);
  });

  it('sends a browser to give a proof, and back', async () => {
    const { owner } = await startWithOwner({}, { after });
    const { client } = owner;
    const { location } = (await client.agent.get('/payout?sum=5').accept('html').expect(303)).headers;
    const { pathname, searchParams } = new URL(location, 'http://localhost');
    expect(pathname).toBe('/auth/prove');
    const proof = { returnTo: searchParams.get('returnTo') };
    await client.form('/prove', { ...proof, code: 'a guess' }).expect(401);
    await client.form('/prove', { ...proof, code: owner.codes[0] }).expect('Location', '/payout?sum=5');
    await client.agent.get('/payout?sum=5').expect(200);
  });
});

describe('requireStrongProof', () => {
  const requireStrongProof = ({ roles }) => roles.includes('admin');

  it.for(['enforce', 'monitor'])('takes neither rhythm nor a remembered browser in %s mode', async (mode) => {
    const first = await startApp();
    const [owner, other] = [await settle(first), await settle(first, { username: 'other' })];
    await proveIn(owner.client, owner, { remember: true });
    await first.auth.accounts.grant('owner', 'admin');
    const site = await startApp({ database: first.database, requireStrongProof, rhythm: { mode } });

    await matchIn(browser(site), other);
    for (const client of [copyOf(site, owner.client), browser(site)]) {
      expect(await bodyOf(owner.signIn(client))).toMatchObject({ next: 'code', reason: 'proof_required' });
      const retype = client.post('/verify', { text: PASSWORD, sample: owner.type(PASSWORD) });
      expect(await bodyOf(retype)).toMatchObject({ next: 'code' });
      expect(await bodyOf(client.post('/verify', { code: owner.codes.pop() }))).toMatchObject({ next: 'done' });
    }
  });

  it('lets a new account enrol only a strong proof', async () => {
    const site = await startApp({ requireStrongProof: () => true });
    const client = browser(site);
    const { factors } = await bodyOf(client.post('/register', { username: 'owner', password: PASSWORD }));
    expect(factors).toContain('authenticator');
    for (const factor of ['password', 'phrase']) await client.post('/enrol/start', { factor }).expect(409);
    await client.post('/enrol', { consent: true, text: PASSWORD, sample: typist(1)(PASSWORD) }).expect(409);
    expect((await enrolAuthenticator(site, client)).done).toMatchObject({ next: 'done' });
  });

  it('lets nobody in while it throws', async () => {
    const { site, owner } = await startWithOwner();
    const broken = await startApp({
      database: site.database,
      requireStrongProof: () => Promise.reject(new Error('x')),
    });
    await owner.signIn(browser(broken)).expect(500);
  });
});
