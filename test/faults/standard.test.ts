import { TOTP } from 'otpauth';
import { expect, it } from 'vitest';
import { startApp } from '../support/app.js';
import { browser, enrolAuthenticator, signUp } from '../support/people.js';

// The rows of SECURITY.md's table that no other test covers.

const WORDS = 'gannet plinth marrow oxbow treacle fjord sump wicket larch nougat dirge hasp umber quoit';

it('starts with no account', async () => {
  const { auth } = await startApp();
  expect((await auth.accounts.list().next()).done).toBe(true);
});

it.for([
  ['lower-case words', WORDS.slice(0, 27), 201],
  ['only digits', '83920571946620385917', 201],
  ['another script', '鯨が駅で傘を忘れた火曜日の黄昏', 201],
  ['over 64 characters', WORDS, 201],
  ['9 characters', 'q7#Vz!x2K', 422],
  ['a leaked password', 'qwertyuiop', 422],
  ["the user's name", 'Brontwhistle-Quagga', 422],
  ["the site's name", 'Zorvath Klimpex', 422],
])('judges a password by its strength alone: %s', async ([, password, status]) => {
  const client = browser(await startApp({ siteName: 'Zorvath Klimpex' }));
  await client.post('/register', { username: 'Brontwhistle-Quagga', password }).expect(status);
});

it('checks a password whole and as it was given, and never expires it', async () => {
  const site = await startApp();
  const owner = await signUp(site, { password: WORDS });
  for (const password of [WORDS.slice(0, 72), WORDS.toUpperCase(), `${WORDS} `, `${WORDS}\0`]) {
    await browser(site).post('/login', { username: 'owner', password }).expect(401);
  }
  site.skip(3650 * 86_400_000);
  expect((await owner.signIn(browser(site))).body.next).toBe('done');
});

it('masks each password field, and offers to sign out on each page of an account', async () => {
  const site = await startApp();
  const { client } = await signUp(site);
  await site.auth.accounts.grant('owner', 'admin');
  const stranger = browser(site);
  for (const [visitor, path] of [
    [stranger, '/register'],
    [stranger, '/login'],
    [client, '/account/password'],
  ]) {
    const fields = (await visitor.page(path)).text.match(/<input[^>]*name="(newP|p)assword"[^>]*>/g);
    for (const field of fields) expect(field).toContain('type="password"');
  }
  for (const path of ['/done', '/account', '/account/password', '/admin']) {
    expect((await client.page(path).expect(200)).text).toContain('action="/auth/logout"');
  }
});

it("takes an authenticator's code for one step either side of the server's clock", async () => {
  const site = await startApp();
  const owner = await signUp(site);
  const { secret } = await enrolAuthenticator(site, owner.client);
  const now = site.now() + 3_600_000;
  const later = await startApp({ database: site.database, clock: () => now });

  async function statusOf(steps) {
    const [client, timestamp] = [browser(later), now + 30_000 * steps];
    await owner.signIn(client, null);
    const code = new TOTP({ secret }).generate({ timestamp });
    return (await client.post('/verify', { code }).set('Date', new Date(timestamp).toUTCString())).status;
  }
  expect([await statusOf(-2), await statusOf(2), await statusOf(-1), await statusOf(1)]).toEqual([401, 401, 200, 200]);
});
