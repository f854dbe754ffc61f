import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { startApp } from '../support/app.js';
import { enrolPasskey, softwarePasskey } from '../support/passkeys.js';
import { browser, enrolText, PASSWORD, signUp, typist } from '../support/people.js';

const BUILT_IN = 'passkey, built-in-passkey';

function clientWith(site, headers) {
  const client = browser(site);
  client.agent.set(headers);
  return client;
}

const register = async (client, fields = {}) =>
  (await client.post('/register', { username: 'owner', password: PASSWORD, ...fields }).expect(201)).body;
const passkeysOf = async (client) =>
  (await client.get('/account').expect(200)).body.credentials.filter(({ factor }) => factor === 'passkey');

describe('what is offered', () => {
  it.each([
    ['a phone', BUILT_IN, { device: 'touch' }, true],
    ['a password that was filled in', BUILT_IN, { filled: true }, true],
    ['a password that was typed', BUILT_IN, {}, false],
    ['a device with no authenticator of its own', 'passkey', { device: 'touch' }, false],
  ])('at sign-up, for %s', async (_, supports, fields, isDefault) => {
    const step = await register(clientWith(await startApp(), { 'Keygait-Supports': supports }), fields);
    expect([step.factor === 'passkey', step.factors[0]]).toEqual([isDefault, 'passkey']);
  });

  it("never names a passkey to a client that has not said it can make one, whatever the pages' cookie says", async () => {
    const site = await startApp();
    const client = browser(site);
    client.agent.jar.setCookie('keygait.supports=passkey%2Cbuilt-in-passkey', 'localhost', '/');
    expect(JSON.stringify(await register(client, { device: 'touch', filled: true }))).not.toContain('passkey');
    expect((await enrolText(client, typist(1), PASSWORD)).offers).toEqual(['phrase', 'authenticator']);
    expect((await client.page('/done')).text).toContain('value="passkey"');
  });

  it('puts a passkey first for someone with paper alone, and after a code in a browser that has none', async () => {
    const site = await startApp();
    const owner = await signUp(site);
    expect((await owner.client.get('/state').set('Keygait-Supports', 'passkey')).body.offers[0]).toBe('passkey');
    expect((await enrolPasskey(site, owner.client)).done.offers).not.toContain('passkey');
    const other = clientWith(site, { 'Keygait-Supports': 'passkey' });
    await owner.signIn(other, null);
    expect((await other.post('/verify', { code: owner.codes[0] })).body.offers[0]).toBe('passkey');
  });
});

describe('adding a passkey', () => {
  it('stands in for rhythm at sign-up, and brings recovery codes', async () => {
    const site = await startApp();
    const client = browser(site);
    await register(client);
    const passkey = await enrolPasskey(site, client);
    expect(passkey.done.recoveryCodes).toHaveLength(10);
    const { body } = await browser(site).post('/login', { username: 'owner', password: PASSWORD });
    expect(body).toMatchObject({ next: 'code', codes: ['passkey', 'recovery'] });
  });

  it('refuses wrong answers and long names, and keeps the step', async () => {
    const site = await startApp();
    const { client } = await signUp(site);
    const { passkey: options } = (await client.post('/enrol/start', { factor: 'passkey' })).body;
    const key = softwarePasskey(site.url);
    for (const code of [
      key.create(options, { origin: 'https://other.example' }),
      key.create(options, { rpId: 'other.example' }),
      key.create(options, { verified: false }),
      key.create({ ...options, challenge: 'AAAA' }),
      '123456',
      undefined,
    ]) {
      expect((await client.post('/enrol', { code })).body.error.code).toBe('passkey_not_added');
    }
    const code = key.create(options);
    await client.post('/enrol', { code, name: 'x'.repeat(65) }).expect(400);
    await client.post('/enrol', { code }).expect(200);
    expect((await client.post('/enrol', { code })).ok).toBe(false);
    expect(await passkeysOf(client)).toHaveLength(1);
  });

  it('never reads an attestation, so nothing is fetched for one', async () => {
    const fetched = vi.spyOn(globalThis, 'fetch');
    onTestFinished(() => fetched.mockRestore());
    const site = await startApp();
    const { client } = await signUp(site);
    const { passkey: options } = (await client.post('/enrol/start', { factor: 'passkey' })).body;
    expect(options.attestation).toBe('none');
    const attestation = { fmt: 'apple', attStmt: new Map([['x5c', [new Uint8Array(8)]]]) };
    await client.post('/enrol', { code: softwarePasskey(site.url).create(options, { attestation }) }).expect(200);
    expect(fetched).not.toHaveBeenCalled();
  });

  it("cannot replace a passkey, or take over another account's, by claiming its id", async () => {
    const site = await startApp();
    const [owner, other] = [await signUp(site), await signUp(site, { username: 'other' })];
    const twin = softwarePasskey(site.url);
    await enrolPasskey(site, other.client, { key: twin });
    const passkey = await enrolPasskey(site, owner.client, { key: softwarePasskey(site.url, { id: twin.id }) });
    const { body } = await owner.client.post('/enrol/start', { factor: 'passkey' });
    expect(body.passkey.excludeCredentials).toMatchObject([{ id: twin.id }]);
    await owner.client.post('/enrol', { code: twin.create(body.passkey) }).expect(422);
    expect((await passkey.signIn(browser(site))).body.user.username).toBe('owner');
  });

  it('stops at 20', async () => {
    const site = await startApp();
    const { client } = await signUp(site);
    for (let i = 0; i < 20; i++) await enrolPasskey(site, client, { password: PASSWORD });
    await client.post('/account/factors/add', { factor: 'passkey', password: PASSWORD }).expect(400);
    expect((await client.get('/account')).body.canAdd).not.toContain('passkey');
  });
});

it('renames and removes one passkey, in a fresh session only', async () => {
  const site = await startApp();
  const { client } = await signUp(site);
  const first = await enrolPasskey(site, client, { name: ' Laptop ' });
  const second = await enrolPasskey(site, client, { password: PASSWORD, name: 'Phone' });
  const [{ id, name }] = await passkeysOf(client);
  expect(name).toBe('Laptop');
  site.skip(11 * 60_000);
  const rename = { factor: 'passkey', id, name: '<b>Work</b>' };
  await client.post('/account/factors/rename', rename).expect(403);
  await client.post('/account/factors/add', { factor: 'passkey', password: PASSWORD }).expect(403);
  await client.post('/account/factors/rename', { ...rename, code: await first.code() }).expect(200);
  await client.post('/account/factors/rename', { ...rename, id: 'none' }).expect(404);
  expect((await passkeysOf(client)).map((held) => held.name)).toEqual(['<b>Work</b>', 'Phone']);

  await client.post('/account/factors/remove', { factor: 'passkey', id, password: PASSWORD }).expect(200);
  expect((await first.signIn(browser(site))).status).toBe(401);
  expect((await second.signIn(browser(site))).status).toBe(200);
});

describe('the relying party', () => {
  const origin = 'https://example.com/app';
  const trustedOrigins = ['https://www.example.com', 'https://partner.example', 'http://plain.example'];
  // The test's own connection is plain HTTP, whatever origin its requests name.
  const startSite = (options) => startApp({ ...options, session: { cookie: { secure: false } } });
  const fromPage = (site, page) => clientWith(site, { Origin: page, 'Sec-Fetch-Site': 'same-origin' });

  it.each([
    [{ origin, trustedOrigins }, 'https://example.com', 'example.com'],
    [{ origin, trustedOrigins }, 'https://www.example.com', 'example.com'],
    [{ origin, trustedOrigins }, 'https://partner.example', 'partner.example'],
    [{ origin, trustedOrigins }, 'https://unlisted.example.com', undefined],
    [{ origin, trustedOrigins }, 'http://plain.example', undefined],
    [{}, 'https://example.com', 'example.com'],
    [{}, 'http://localhost:5173', 'localhost'],
    [{}, 'http://example.com', undefined],
    [{}, 'https://192.0.2.80', undefined],
    [{}, 'https://[2001:db8::1]', undefined],
  ])('with %j, on %s, is %s', async (options, page, rpId) => {
    const client = fromPage(await startSite(options), page);
    const { body } = await client.post('/login/passkey/challenge');
    expect(body.rpId ?? body.error.code).toBe(rpId ?? 'passkey_unavailable');
    client.agent.set('Keygait-Supports', BUILT_IN);
    const step = await register(client, { device: 'touch' });
    expect([step.factor === 'passkey', step.factors.includes('passkey')]).toEqual([!!rpId, !!rpId]);
  });

  it.each([
    [{ origin, trustedOrigins }, 'https://example.com', 'https://www.example.com', 200],
    [{ origin, trustedOrigins }, 'https://example.com', 'https://unlisted.example.com', 401],
    [{}, 'https://example.com', 'https://example.com', 200],
    [{}, 'https://example.com', 'https://example.com:8443', 401],
    [{}, 'https://example.com', 'https://sub.example.com', 401],
    [{}, 'http://localhost:3000', 'http://localhost:5173', 200],
  ])('with %j, a passkey made on %s and used on %s gets %i', async (options, madeOn, usedOn, status) => {
    const site = await startSite(options);
    const client = fromPage(site, madeOn);
    await register(client);
    const { key } = await enrolPasskey(site, client, { key: softwarePasskey(madeOn) });
    const code = key.get((await client.post('/login/passkey/challenge')).body, { origin: usedOn });
    await fromPage(site, usedOn).post('/login/passkey', { code }).expect(status);
  });
});
