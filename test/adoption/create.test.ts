import { TOTP } from 'otpauth';
import { expect, it } from 'vitest';
import { startApp } from '../support/app.js';
import { browser, enrolText, PASSWORD, typist } from '../support/people.js';

const ada = { username: 'ada', password: PASSWORD };

it('makes an account on a closed site, whose owner enrols at the first sign-in', async () => {
  const site = await startApp({ registration: 'closed', mail: true });
  const events = [];
  site.auth.on('register', (event) => events.push(event));
  const given = { id: 7, email: 'ada@example.com', emailVerified: true, roles: ['editor'], fields: { plan: 'gold' } };
  const made = await site.auth.accounts.create({ ...ada, ...given });
  expect(made).toMatchObject({ id: '7', username: 'ada', emailVerified: true, roles: ['editor'], enrolled: false });
  expect(await site.auth.accounts.find('ADA')).toEqual(made);
  expect(events).toMatchObject([{ user: { id: '7' }, fields: { plan: 'gold' } }]);
  expect(site.mails).toEqual([]);

  const client = browser(site);
  expect((await client.post('/login', ada)).body.next).toBe('enrol');
  expect(await client.isSignedIn()).toBe(false);
  await enrolText(client, typist(1), PASSWORD);
  expect(await client.isSignedIn()).toBe(true);
});

it('keeps its name, however long its owner stays away', async () => {
  const site = await startApp();
  await site.auth.accounts.create(ada);
  site.skip(30 * 86_400_000);
  await browser(site).post('/register', ada).expect(409);
});

it('asks for the code of an authenticator that it was given', async () => {
  const [site, secret] = [await startApp(), 'KRUGS4ZANFZSAYJA'];
  expect((await site.auth.accounts.create({ ...ada, authenticatorSecret: secret })).enrolled).toBe(true);
  const client = browser(site);
  expect((await client.post('/login', ada)).body.next).toBe('code');
  await client.post('/verify', { code: new TOTP({ secret }).generate() }).expect(200);
  expect(await client.isSignedIn()).toBe(true);
});

it('refuses what a sign-up would, and stores nothing', async () => {
  const { accounts } = (await startApp()).auth;
  await accounts.create({ ...ada, username: 'taken', id: 1 });
  for (const [fields, code, message] of [
    [{ username: 'TAKEN' }, 'username_taken', /taken/],
    [{ id: '1' }, 'invalid_request', /id "1" is taken/],
    [{ password: 'password123' }, 'weak_password', /easy/],
    [{ password: undefined }, 'invalid_request', /^password/],
    [{ username: ' ' }, 'invalid_request', /username/],
    [{ email: 'nobody' }, 'invalid_request', /^email/],
    [{ roles: 'admin' }, 'invalid_request', /^roles/],
    [{ roles: ['a b'] }, 'invalid_request', /role/],
    [{ role: 'admin' }, 'invalid_request', /"role"/],
    [{ authenticatorSecret: '123' }, 'invalid_request', /base 32/],
  ]) {
    const refusal = { code, message: expect.stringMatching(message) };
    await expect(accounts.create({ ...ada, ...fields })).rejects.toMatchObject(refusal);
  }
  expect(await accounts.find('ada')).toBeUndefined();
});

it("names an account by its email under signInWith: 'email', which no other may have", async () => {
  const before = await startApp();
  await before.auth.accounts.create({ ...ada, email: 'old@example.com', emailVerified: true });
  const site = await startApp({ signInWith: 'email', mail: true, database: before.database });
  const create = (fields) => site.auth.accounts.create({ password: PASSWORD, ...fields });
  expect((await create({ email: 'ben@Example.com' })).username).toBe('ben@example.com');
  await browser(site).post('/login', { email: 'BEN@example.com', password: PASSWORD }).expect(200);
  for (const email of ['BEN@example.com', 'old@example.com'])
    await expect(create({ email })).rejects.toMatchObject({ code: 'username_taken' });
  await expect(create({ username: 'cy' })).rejects.toThrow('give an email');
});
