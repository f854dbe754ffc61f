import { expect, it } from 'vitest';
import { startApp, tokenOf } from '../support/app.js';
import { browser, enrolAuthenticator, PASSWORD, signUp } from '../support/people.js';

async function atCode(site, address) {
  const client = browser(site, address);
  await client.post('/login', { username: 'owner', password: PASSWORD }).expect(200);
  return client;
}

it('takes each recovery code once, however it is written', async () => {
  const site = await startApp();
  const { codes } = await signUp(site);
  await (await atCode(site)).post('/verify', { code: ` ${codes[0].toUpperCase().replaceAll('-', ' ')} ` }).expect(200);
  const again = await (await atCode(site)).post('/verify', { code: codes[0] }).expect(401);
  expect(again.body.error.code).toBe('invalid_code');
});

it('offers a new set when a sign-in leaves two, and keeps the old until one of the new is used', async () => {
  const site = await startApp();
  const { codes } = await signUp(site);
  const issued = [];
  for (const code of codes.slice(0, 8))
    issued.push((await (await atCode(site)).post('/verify', { code })).body.recoveryCodes);
  expect(issued.map((set) => set?.length)).toEqual([...Array(7), 10]);
  expect((await (await atCode(site)).post('/verify', { code: codes[8] })).body.recoveryCodes).toEqual(issued[7]);
  await (await atCode(site)).post('/verify', { code: issued[7][0] }).expect(200);
  await (await atCode(site)).post('/verify', { code: codes[9] }).expect(401);
});

it('takes an authenticator in place of rhythm, and each of its codes once', async () => {
  const site = await startApp();
  const client = browser(site);
  await client.post('/register', { username: 'owner', password: PASSWORD });
  const { authenticator } = (await client.post('/enrol/start', { factor: 'authenticator' })).body;
  expect(authenticator.uri).toMatch(/^otpauth:\/\/totp\//);
  await client.post('/enrol', { code: '12345' }).expect(401);
  expect((await client.get('/state')).body.authenticator).toEqual(authenticator);
  const { code, done } = await enrolAuthenticator(site, client);
  expect(done.recoveryCodes).toHaveLength(10);
  await client.post('/continue');
  expect((await client.get('/account')).body).toMatchObject({ consentedAt: null, templates: [], authenticator: true });

  const once = code();
  expect((await (await atCode(site)).post('/verify', { code: once })).body).toMatchObject({
    next: 'done',
    user: done.user,
    returnTo: '/',
  });
  await (await atCode(site)).post('/verify', { code: once }).expect(401);
});

it('offers the authenticator as a backup after enrolment, but not after a match', async () => {
  const site = await startApp();
  const owner = await signUp(site);
  const matched = browser(site);
  await owner.signIn(browser(site), null);
  await owner.signIn(matched);
  await matched.post('/enrol/start', { factor: 'authenticator' }).expect(409);

  expect((await enrolAuthenticator(site, owner.client)).done.recoveryCodes).toEqual(owner.codes);
  expect(await owner.client.isSignedIn()).toBe(true);
  expect(await matched.isSignedIn()).toBe(true);
});

it('delays code tries more and more, across sign-ins, and even a right one', async () => {
  const site = await startApp();
  const { codes } = await signUp(site);
  const guess = async (code) => (await atCode(site, '198.51.100.7')).post('/verify', { code });
  for (let n = 0; n < 5; n++) expect((await guess('000000')).status).toBe(401);
  const waits = [];
  for (let n = 0; n < 3; n++) {
    const { status, headers } = await guess(codes[0]);
    expect(status).toBe(429);
    waits.push(Math.ceil(headers['retry-after'] / 30) * 30);
    site.skip(1000 * headers['retry-after']);
    expect((await guess('000000')).status).toBe(401);
  }
  expect(waits).toEqual([30, 60, 120]);

  await (await atCode(site)).post('/verify', { code: codes[0] }).expect(200);
  expect((await guess(codes[1])).status).toBe(429);
});

it("takes an authenticator's code in another script's digits", async () => {
  const site = await startApp();
  const { code } = await enrolAuthenticator(site, (await signUp(site)).client);
  for (const zero of ['٠', '۰', '०', '๐', '０']) {
    const digits = code().replace(/\d/g, (digit) => String.fromCodePoint(zero.codePointAt(0) + Number(digit)));
    await (await atCode(site)).post('/verify', { code: digits }).expect(200);
  }
});

it('mails a code only to a verified address, for one use within ten minutes', async () => {
  const site = await startApp({ mail: true });
  await signUp(site, { email: 'owner@example.org' });
  const client = await atCode(site);
  expect((await client.post('/code/mail').expect(409)).body.error.code).toBe('mail_unavailable');
  await browser(site)
    .post('/confirm', { token: tokenOf((await site.takeMail('confirm')).link) })
    .expect(200);
  await browser(site).post('/code/mail').expect(401);

  await client.post('/code/mail').expect(200);
  const { code, to, text } = await site.takeMail('code');
  expect([to, text]).toEqual(['owner@example.org', expect.stringContaining(code)]);
  await client.post('/verify', { code }).expect(200);
  const second = await atCode(site);
  await second.post('/verify', { code }).expect(401);

  await second.post('/code/mail').expect(200);
  site.skip(600_001);
  await (await atCode(site)).post('/verify', { code: (await site.takeMail('code')).code }).expect(401);
});

it('remembers a browser for 30 days after a code, for that account alone, until revoked', async () => {
  const site = await startApp();
  const owner = await signUp(site);
  const other = await signUp(site, { username: 'other', seed: 2 });
  const remember = async (code) => {
    const phone = await atCode(site);
    await phone.post('/verify', { code, remember: true }).expect(200);
    await phone.post('/logout');
    return phone;
  };
  const phone = await remember(owner.codes[0]);
  await phone.post('/login', { username: 'owner', password: 'wrong' }).expect(401);
  expect((await other.signIn(phone, null)).body.next).toBe('retype');
  expect((await owner.signIn(phone, null)).body.next).toBe('done');

  const { id } = (await owner.client.get('/account')).body.browsers.find(({ remembered }) => remembered);
  await other.client.post('/account/browsers/forget', { id }).expect(404);
  await owner.client.post('/account/browsers/forget', { id }).expect(200);
  expect((await owner.signIn(phone, null)).body.next).toBe('retype');

  const tablet = await remember(owner.codes[1]);
  site.skip(29 * 86_400_000);
  expect((await owner.signIn(tablet, null)).body.next).toBe('done');
  site.skip(2 * 86_400_000);
  expect((await owner.signIn(tablet, null)).body.next).toBe('retype');
});

it('takes a recovery code a quarter of an hour into the longest delay', async () => {
  const site = await startApp();
  const { codes } = await signUp(site);
  const guess = async (code) => (await atCode(site)).post('/verify', { code });
  for (let n = 0; n < 20; n++) {
    site.skip(86_400_000);
    expect((await guess('000000')).status).toBe(401);
  }
  expect(Number((await guess(codes[0])).headers['retry-after'])).toBeLessThanOrEqual(900);
  site.skip(900_000);
  expect([(await guess('000000')).status, (await guess(codes[0])).status]).toEqual([429, 200]);
});
