import { describe, expect, it } from 'vitest';
import { startApp, tokenOf } from '../support/app.js';
import { enrolPasskey, softwarePasskey } from '../support/passkeys.js';
import { browser, NEW_PASSWORD, PASSWORD, signUp } from '../support/people.js';

const MINUTE = 60_000;

/** An owner with a rhythm and a passkey. */
async function setUp(options = {}, { counts = true, ...fields } = {}) {
  const site = await startApp(options);
  const owner = await signUp(site, fields);
  const passkey = await enrolPasskey(site, owner.client, { key: softwarePasskey(site.url, { counts }) });
  await owner.client.post('/continue').expect(200);
  return { site, owner, passkey };
}

const signInChallenge = async (client) => (await client.post('/login/passkey/challenge').expect(200)).body;
const overview = async (client) => (await client.get('/account').expect(200)).body;
const passkeysOf = async (client) => (await overview(client)).credentials.filter(({ factor }) => factor === 'passkey');

describe('a sign-in with a passkey alone', () => {
  it('makes the browser known and the session fresh, and is recorded as neither rhythm nor a code', async () => {
    const { site, passkey } = await setUp();
    const events = [];
    for (const name of ['proofGiven', 'signIn']) site.auth.on(name, (event) => events.push(event));
    const phone = browser(site, '198.51.100.7');
    const { body } = await passkey.signIn(phone);
    expect(body).toEqual({ next: 'done', user: expect.objectContaining({ username: 'owner' }), returnTo: '/' });
    const account = await overview(phone);
    expect(account.needsProof).toBe(false);
    expect(account.browsers.filter(({ current }) => current)).toHaveLength(1);
    expect(account.signIns[0]).toMatchObject({ outcome: 'passkey', browser: 'new', current: true });
    expect(events).toMatchObject([{ factor: 'passkey' }, { by: 'passkey' }]);
  });

  it('tells the owner by mail, the first time in a browser', async () => {
    const { site, owner, passkey } = await setUp({ mail: true }, { email: 'owner@example.com' });
    await owner.client.post('/confirm', { token: tokenOf((await site.takeMail('confirm')).link) }).expect(200);
    const phone = browser(site);
    for (const client of [phone, owner.client, phone]) expect((await passkey.signIn(client)).status).toBe(200);
    await phone.post('/forgot', { username: 'owner' });
    await site.takeMail('reset');
    expect(site.mails).toMatchObject([{ kind: 'passkey_used', to: 'owner@example.com' }]);
  });

  it('stores nothing for a challenge or a wrong answer', async () => {
    const { site, passkey } = await setUp();
    const { db } = await site.store();
    const tables = ['tokens', 'sessions', 'throttles', 'pending', 'attempts'];
    const rows = () => Promise.all(tables.map((name) => db.selectFrom(`keygait_${name}`).selectAll().execute()));
    const before = await rows();
    const reply = await browser(site).post('/login/passkey/challenge');
    expect(reply.body).toMatchObject({ rpId: 'localhost', userVerification: 'required' });
    expect(reply.headers['set-cookie']).toBeUndefined();
    expect((await passkey.signIn(browser(site), { verified: false })).status).toBe(401);
    expect(await rows()).toEqual(before);
  });

  it('takes a challenge once, even with no counter and in a race', async () => {
    const { site, passkey } = await setUp({}, { counts: false });
    const options = await signInChallenge(browser(site));
    const code = passkey.key.get(options);
    const replies = await Promise.all([1, 2, 3].map(() => browser(site).post('/login/passkey', { code })));
    expect(replies.map(({ status }) => status).sort()).toEqual([200, 401, 401]);
    // Base64 has more than one spelling of the same bytes.
    for (const challenge of [options.challenge, `${options.challenge}=`]) {
      await browser(site)
        .post('/login/passkey', { code: passkey.key.get({ ...options, challenge }) })
        .expect(401);
    }
    expect((await passkey.signIn(browser(site))).status).toBe(200);
  });

  it('refuses each kind of wrong answer alike', async () => {
    const { site, owner, passkey } = await setUp();
    const { key } = passkey;
    const client = browser(site);
    const stale = await signInChallenge(client);
    site.skip(11 * MINUTE);
    const options = await signInChallenge(client);
    const right = key.get(options);
    const { userHandle } = JSON.parse(right).response;
    const wrong = {
      origin: key.get(options, { origin: 'https://other.example' }),
      relyingParty: key.get(options, { rpId: 'other.example' }),
      unverified: key.get(options, { verified: false }),
      counter: key.get(options, { counter: 1 }),
      userHandle: key.get(options, { userHandle: 'AAAA' }),
      otherKey: softwarePasskey(site.url, { id: key.id }).get(options, { userHandle, counter: 99 }),
      lapsed: key.get(stale),
      madeUp: key.get({ ...options, challenge: Buffer.from(`${site.now()}.a.b`).toString('base64url') }),
      forAProof: await passkey.code(owner.client),
      notJson: '{"id":',
      notAnObject: 'null',
    };
    for (const [what, code] of Object.entries(wrong)) {
      const { status, body } = await client.post('/login/passkey', { code });
      expect([what, status, body.error?.code]).toEqual([what, 401, 'invalid_passkey']);
    }
    expect(await client.isSignedIn()).toBe(false);
    await client.post('/login/passkey', { code: right }).expect(200);
    expect(site.errors).toEqual([]);
  });

  it('refuses a disabled account', async () => {
    const { site, owner, passkey } = await setUp();
    const { db } = await site.store();
    await db.updateTable('keygait_accounts').set({ disabled: 1 }).where('id', '=', owner.user.id).execute();
    expect((await passkey.signIn(browser(site))).body.error.code).toBe('account_disabled');
  });

  it('is not held back by a thief who has used up the sign-ins with the password', async () => {
    const { site, owner, passkey } = await setUp({ limits: { signInsPerAccount: 2 } });
    await owner.signIn(browser(site, '203.0.113.9'), null).expect(200);
    await owner.signIn(browser(site, '203.0.113.9'), null).expect(429);
    expect((await passkey.signIn(browser(site, '198.51.100.7'))).status).toBe(200);
  });

  it.each([
    [{}, 403],
    [{ signInUrl: '/own' }, 404],
  ])("never skips the app's own check of its users: %o", async (secondFactor, status) => {
    const after = (app, auth) => app.post('/own', (req, res) => auth.secondFactor(req, res, { id: 'x'.repeat(200) }));
    const site = await startApp({ secondFactor }, { after });
    const [first, second] = [browser(site), browser(site)];
    await first.agent.post('/own').expect(200);
    const passkey = await enrolPasskey(site, first);
    const options = (await second.post('/login/passkey/challenge')).body;
    await second.post('/login/passkey', { code: passkey.key.get({ rpId: 'localhost', ...options }) }).expect(status);
    expect(await second.isSignedIn()).toBe(false);

    await second.agent.post('/own').expect(200);
    await second.post('/verify', { code: await passkey.code(second) }).expect(200);
    expect(await second.isSignedIn()).toBe(true);
  });
});

describe('a passkey as a strong proof', () => {
  it('completes a sign-in with nothing more to offer, and works once', async () => {
    const { site, owner, passkey } = await setUp({}, { counts: false });
    const [client, other] = [browser(site), browser(site)];
    expect((await owner.signIn(client, null)).body.codes).toEqual(['passkey', 'recovery']);
    await owner.signIn(other, null);
    const code = await passkey.code(client);
    const { body } = await client.post('/verify', { code }).expect(200);
    expect([body.next, body.offers]).toEqual(['done', undefined]);
    expect((await other.post('/verify', { code })).body.error.code).toBe('invalid_passkey');
  });

  it("makes a session fresh, but not with another account's passkey or a sign-in's challenge", async () => {
    const { site, owner, passkey } = await setUp();
    const other = await enrolPasskey(site, (await signUp(site, { username: 'other' })).client);
    site.skip(11 * MINUTE);
    const options = (await owner.client.post('/challenge', { factor: 'passkey' })).body;
    expect(options.allowCredentials).toEqual([{ type: 'public-key', id: passkey.key.id, transports: ['internal'] }]);
    await owner.client.post('/prove', { code: other.key.get(options) }).expect(401);
    await owner.client.post('/prove', { code: passkey.key.get(await signInChallenge(owner.client)) }).expect(401);
    await owner.client.post('/prove', { code: passkey.key.get(options) }).expect(200);
    expect((await overview(owner.client)).needsProof).toBe(false);
  });

  it('goes with a reset link in a new browser', async () => {
    const { site, owner, passkey } = await setUp({ mail: true }, { email: 'owner@example.com' });
    await owner.client.post('/confirm', { token: tokenOf((await site.takeMail('confirm')).link) }).expect(200);
    const client = browser(site);
    await client.post('/forgot', { username: 'owner' });
    const token = tokenOf((await site.takeMail('reset')).link);
    await client.post('/reset', { token, password: NEW_PASSWORD }).expect(401);
    await client
      .post('/reset', { token, password: NEW_PASSWORD, code: await passkey.code(client, { token }) })
      .expect(200);
    expect(await client.isSignedIn()).toBe(true);
  });

  it('is not held back by wrong codes', async () => {
    const { site, owner, passkey } = await setUp();
    const client = browser(site);
    await owner.signIn(client, null);
    for (let i = 0; i < 5; i++) await client.post('/verify', { code: '000000' }).expect(401);
    await client.post('/verify', { code: owner.codes[0] }).expect(429);
    await client.post('/verify', { code: await passkey.code(client) }).expect(200);
  });

  it('is still asked for in monitor mode when the request names another host', async () => {
    const site = await startApp({ rhythm: { mode: 'monitor' } });
    const owner = await signUp(site);
    await enrolPasskey(site, owner.client, { password: PASSWORD });
    const { body } = await owner.signIn(browser(site)).set('Host', '192.0.2.80');
    expect(body.next).toBe('code');
  });
});

describe('a report', () => {
  /** Someone with the password and a recovery code gets in and adds a passkey. */
  async function intrude(site, owner) {
    const client = browser(site, '203.0.113.9');
    await owner.signIn(client, null);
    await client.post('/verify', { code: owner.codes[0] }).expect(200);
    return enrolPasskey(site, client, { name: 'Intruder' });
  }

  it.each(['code', 'passkey'])("of the sign-in by %s removes the intruder's passkey alone", async (reported) => {
    const { site, owner, passkey } = await setUp();
    site.skip(MINUTE);
    const planted = await intrude(site, owner);
    site.skip(MINUTE);
    expect((await planted.signIn(browser(site, '203.0.113.10'))).status).toBe(200);
    expect(await passkeysOf(owner.client)).toHaveLength(2);

    const { at } = (await overview(owner.client)).signIns.find(({ outcome }) => outcome === reported);
    const { changes } = (await owner.client.get(`/account/not-me?at=${at}`)).body;
    expect(changes.filter(({ factor }) => factor === 'passkey')).toMatchObject([{ undone: true }]);
    await owner.client.post('/account/not-me', { at, confirm: true }).expect(200);
    expect((await planted.signIn(browser(site))).status).toBe(401);
    expect((await passkey.signIn(browser(site))).body.changePassword).toBe('reported');
  });

  it('of a sign-in by passkey takes more than a rhythm match in a new browser', async () => {
    const { site, owner, passkey } = await setUp();
    await passkey.signIn(browser(site));
    const matched = browser(site);
    expect((await owner.signIn(matched)).body.next).toBe('done');
    const { at } = (await overview(matched)).signIns.find(({ outcome }) => outcome === 'passkey');
    expect((await matched.post('/account/not-me', { at, confirm: true })).body.error.code).toBe('proof_required');
  });
});
