import { describe, expect, it, vi } from 'vitest';
import { startApp, tokenOf } from '../support/app.js';
import { updateAccount } from '../support/database.js';
import { browser, NEW_PASSWORD, PASSWORD, signUp, thief } from '../support/people.js';
import { bodyOf, DAY, errorOf, FAR_AWAY, MINUTE, matchIn, proveIn, resetToken, startWithOwner } from './scenes.js';

async function guess(client, times) {
  let reply: Awaited<ReturnType<typeof client.post>>;
  for (let n = 0; n < times; n++) reply = await client.post('/login', { username: 'owner', password: `guess ${n}` });
  return reply;
}

describe('every lock on an account', () => {
  it.for([
    ['unlock', (site) => site.auth.accounts.unlock('owner').then(() => PASSWORD)],
    [
      'a reset by mail',
      async (site, { client }) => {
        await client.post('/reset', { token: await resetToken(site), password: NEW_PASSWORD }).expect(200);
        return NEW_PASSWORD;
      },
    ],
    [
      "an admin's link",
      async (site, { client }) => {
        const token = tokenOf(await site.auth.accounts.reset('owner'));
        await client.post('/reset', { token, password: NEW_PASSWORD }).expect(200);
        return NEW_PASSWORD;
      },
    ],
  ])('is lifted by %s', async ([, lift]) => {
    const { site, owner } = await startWithOwner({ mail: true, limits: { failuresPerAccount: 10 } });
    const client = browser(site, FAR_AWAY);
    await owner.signIn(client, null).expect(200);
    for (let n = 0; n < 6; n++) await client.post('/verify', { code: 'a guess' });
    expect((await guess(client, 11)).status).toBe(429);
    await owner.signIn(client).expect(429);

    await owner.signIn(client, null, { password: await lift(site, owner) }).expect(200);
    expect(await errorOf(client.post('/verify', { code: 'a guess' }))).toBe('invalid_code');
  });
});

describe('the owner is not held back', () => {
  it("by a colleague's wrong guesses, at an IP address that the account knows", async () => {
    const { site, owner } = await startWithOwner();
    await guess(browser(site), 12);
    await matchIn(browser(site), owner);
  });

  it('in a known browser by any number of them', async () => {
    const { site, owner } = await startWithOwner({ limits: { failuresPerAddress: 15 } });
    expect((await guess(browser(site), 16)).status).toBe(429);
    await matchIn(owner.client, owner);
  });

  it('by a thief at the same IP address who spends every try and guesses codes for weeks', async () => {
    const { site, owner } = await startWithOwner();
    const [neighbour, typing] = [browser(site), thief()];
    for (let n = 0; n < 20; n++) {
      site.skip(DAY);
      await owner.signIn(neighbour, typing);
      await neighbour.post('/verify', { code: 'a guess' }).expect(401);
    }
    await proveIn(owner.client, owner);

    site.skip(15 * MINUTE);
    await owner.signIn(neighbour, typing);
    await neighbour.post('/verify', { code: 'a guess' }).expect(429);
    await proveIn(browser(site), owner);
  });

  it('by a clock that was once a year ahead', async () => {
    const { site, owner } = await startWithOwner();
    const client = browser(site, FAR_AWAY);
    site.skip(365 * DAY);
    await owner.signIn(client, null).expect(200);
    for (let n = 0; n < 5; n++) await client.post('/verify', { code: 'a guess' }).expect(401);
    expect((await guess(client, 11)).status).toBe(429);
    site.skip(-365 * DAY);
    await proveIn(client, owner);
  });

  it('by a thief who signs in with the right password until that is refused', async () => {
    const { site, owner } = await startWithOwner({ limits: { signInsPerAccount: 6 } });
    const statuses = [];
    for (let n = 0; n < 8; n++) statuses.push((await owner.signIn(browser(site, `198.51.100.${n}`), null)).status);
    expect(statuses).toEqual([200, 200, 200, 200, 200, 429, 429, 429]);
    await matchIn(owner.client, owner);
    await matchIn(browser(site), owner);
  });
});

it.for([
  ['a verified email', { emailVerified: 1 }],
  ['an imported email', { source: 'import', emailVerified: 0, enrolled: 0 }],
])('leaves an owner with %s a live link, however often a stranger asks for one', async ([, fields]) => {
  const { site, owner } = await startWithOwner({ mail: true });
  await updateAccount((await site.store()).db, owner.user.id, fields);
  site.skip(DAY);
  const tokens = [];
  for (let n = 0; n < 5; n++) tokens.push(await resetToken(site));
  for (const token of tokens) await owner.client.get('/reset').query({ token }).expect(200);

  site.skip(31 * MINUTE);
  const token = await resetToken(site);
  await owner.client.post('/reset', { token, password: NEW_PASSWORD }).expect(200);
});

describe('an anonymous request', () => {
  it('stores nothing', async () => {
    const site = await startApp();
    const { db } = await site.store();
    const returnTo = `/private?${'a'.repeat(1500)}`;
    for (const path of ['/login', '/register', '/forgot', '/state', '/verify', '/account']) {
      await browser(site).page(path).query({ returnTo });
      await browser(site).get(path).query({ returnTo });
    }
    await browser(site).agent.get(returnTo).accept('html').expect(302);
    for (const path of ['/logout', '/continue']) await browser(site).post(path).expect(200);
    for (const table of ['sessions', 'pending', 'tokens', 'logins', 'throttles', 'browsers']) {
      expect(await db.selectFrom(`keygait_${table}`).selectAll().execute(), table).toEqual([]);
    }
  });

  it('keeps its own return URL, whatever another tab asks for', async () => {
    const { owner } = await startWithOwner();
    const { client } = owner;
    await client.post('/logout').expect(200);
    const fieldOf = async (returnTo) =>
      /name="returnTo" value="([^"]*)"/.exec((await client.page('/login').query({ returnTo })).text)[1];
    const [first] = [await fieldOf('/first'), await fieldOf('/second')];
    expect((await bodyOf(owner.signIn(client, owner.type, { returnTo: first }))).returnTo).toBe('/first');
  });

  it('for a guarded URL of over 2,048 characters gets the sign-in form', async () => {
    const { agent } = browser(await startApp());
    const { text } = await agent
      .get(`/private?q=${'a'.repeat(3000)}`)
      .accept('html')
      .redirects(2)
      .expect(200);
    expect(text).toContain('type="password"');
  });
});

describe('sign-up', () => {
  it('mails one mailbox 5 times an hour, from all clients together, and no text of their choosing', async () => {
    const site = await startApp({ mail: true });
    const emails = ['pat@example.org', 'PAT@example.org', 'pat+1@example.org', 'p.at@example.org'];
    for (let n = 0; n < 8; n++) {
      const fields = { username: `Win at prize.example/${n}`, password: PASSWORD, email: emails[n % 4] };
      await browser(site, `198.51.100.${n}`).post('/register', fields).expect(201);
    }
    await browser(site).post('/forgot', { username: 'Win at prize.example/0' }).expect(202);
    await browser(site).post('/register', { username: 'sam', password: PASSWORD, email: 'sam@example.org' });
    await vi.waitUntil(() => site.mails.some(({ to }) => to === 'sam@example.org'));
    expect(site.mails).toHaveLength(6);
    expect(JSON.stringify(site.mails)).not.toContain('prize');
  });

  it.for([
    ['bob', 'bob\u2800'],
    ['bob', 'b\u3164ob'],
    ['bob', 'bob\ufff9'],
    ['ismail', 'İsmail'],
    ['İsmail', 'ısmail'],
  ])('takes %j and %j for one name', async ([first, second]) => {
    const site = await startApp();
    const owner = await signUp(site, { username: first });
    expect(await errorOf(browser(site).post('/register', { username: second, password: PASSWORD }))).toBe(
      'username_taken',
    );
    expect((await bodyOf(owner.signIn(owner.client, owner.type, { username: second }))).user).toEqual(owner.user);
  });
});

it('keeps apart emails whose domains only look alike, where people sign in by email', async () => {
  const site = await startApp({ mail: true, signInWith: 'email' });
  await site.auth.accounts.create({ email: 'pat@maıl.example', emailVerified: true, password: NEW_PASSWORD });
  await browser(site).post('/register', { email: 'pat@mail.example', password: PASSWORD });
  expect(site.mails).toMatchObject([{ kind: 'confirm', to: 'pat@mail.example' }]);
});
