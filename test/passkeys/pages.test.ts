import { expect, test } from 'vitest';
import { audit } from '../browser/audit.js';
import { LIBRARY } from '../browser/library.js';
import * as visit from '../browser/visit.js';
import { startApp, tokenOf } from '../support/app.js';
import { describeInChromium, PHONE, sessionOf } from '../support/browser.js';

const { field, heading, isSignedIn, NEW_PASSWORD, PASSWORD, press, row, shows } = visit;
const button = (page, name) => page.getByRole('button', { name, exact: true });

/** Gives a page Chromium's virtual authenticator, which answers every prompt at once. */
async function addAuthenticator(page, credentials = []) {
  const session = await sessionOf(page);
  await session.send('WebAuthn.enable');
  const verifies = { hasResidentKey: true, hasUserVerification: true, isUserVerified: true };
  const { authenticatorId } = await session.send('WebAuthn.addVirtualAuthenticator', {
    options: { protocol: 'ctap2', transport: 'internal', ...verifies },
  });
  const send = (method, more = {}) => session.send(`WebAuthn.${method}`, { authenticatorId, ...more });
  for (const credential of credentials) await send('addCredential', { credential });
  return { send, credentials: async () => (await send('getCredentials')).credentials };
}

/** The virtual authenticator would pick its passkey from the autofill list before anything else could be tried. */
const withoutAutofill = (page) =>
  page.addInitScript('PublicKeyCredential.isConditionalMediationAvailable = async () => false');

async function addFromAccount(page, url) {
  await page.goto(`${url}/auth/account`);
  await press(page, 'Add a passkey');
  await field(page, 'Password').fill(PASSWORD);
  await press(page, 'Continue');
}

async function ownerWithPasskey(page, url, email = '') {
  const authenticator = await addAuthenticator(page);
  await visit.signUp(page, url, email);
  await addFromAccount(page, url);
  await press(page, 'Create a passkey');
  return authenticator;
}

describeInChromium('passkeys', (newPage) => {
  test('a phone signs up with a passkey, and signs in from the autofill list', async () => {
    const { url } = await startApp();
    const page = await newPage(PHONE);
    const authenticator = await addAuthenticator(page);
    await visit.register(page, url);
    await heading(page, 'Create a passkey');
    const other = await button(page, 'Use an authenticator app').boundingBox();
    expect(other.y + other.height).toBeLessThan(PHONE.viewport.height);

    await authenticator.send('setUserVerified', { isUserVerified: false });
    await button(page, 'Create a passkey').click();
    await shows(page, 'No passkey was created');
    await audit(page, 'passkey-create');
    await authenticator.send('setUserVerified', { isUserVerified: true });
    await press(page, 'Create a passkey');
    await visit.recoveryCodes(page);

    await page.request.post(`${url}/auth/logout`);
    await page.goto(`${url}/private`, { waitUntil: 'commit' });
    await page.waitForURL(`${url}/auth/done`);
    expect((await (await page.request.get(`${url}/auth/state`)).json()).returnTo).toBe('/private');
  });

  test('a filled-in password leads to a passkey, and a typed one to rhythm with a passkey beside it', async () => {
    const [filled, typed] = [await newPage(), await newPage()];
    for (const page of [filled, typed]) await addAuthenticator(page);
    await visit.register(filled, (await startApp()).url);
    await heading(filled, 'Create a passkey');

    await typed.goto(`${(await startApp()).url}/auth/register`);
    await field(typed, 'Username').fill('ada');
    await visit.type(typed, 'Password', PASSWORD);
    await press(typed, 'Create account');
    await typed.locator('#enrolment').waitFor();
    await audit(typed, 'passkey-beside-rhythm');
    await press(typed, 'Use a passkey');
    await heading(typed, 'Create a passkey');
  });

  test('an owner adds, renames, signs in with and removes a passkey', async () => {
    const site = await startApp();
    const { url } = site;
    const page = await newPage();
    await withoutAutofill(page);
    await ownerWithPasskey(page, url);
    await addFromAccount(page, url);
    await button(page, 'Create a passkey').click();
    await shows(page, 'already has a passkey');
    await press(page, 'Not now');

    site.skip(11 * 60_000);
    await press(page, 'Rename');
    await audit(page, 'passkey-prove');
    await press(page, 'Use a passkey');
    await field(page, 'Name').fill('<i>Work</i> laptop');
    await audit(page, 'passkey-rename');
    await press(page, 'Save');
    await shows(page, '<i>Work</i> laptop');
    await audit(page, 'passkey-account');

    await page.request.post(`${url}/auth/logout`);
    await page.goto(`${url}/auth/login`);
    await button(page, 'Sign in with a passkey').waitFor();
    await audit(page, 'passkey-login');
    await press(page, 'Sign in with a passkey');
    await page.goto(`${url}/auth/account`);
    await shows(page, 'Signed in with a passkey');
    await press(page, 'Remove', row(page, 'laptop'));
    await shows(page, 'You are removing “<i>Work</i> laptop”');
    await audit(page, 'passkey-remove');
    await field(page, 'Password').fill(PASSWORD);
    await press(page, 'Remove');
    await shows(page, 'With a passkey, your fingerprint');

    await page.request.post(`${url}/auth/logout`);
    await page.goto(`${url}/auth/login`);
    await press(page, 'Sign in with a passkey');
    await shows(page, 'That passkey was not accepted');
    expect(await isSignedIn(page, url)).toBe(false);
  });

  test('a sign-in by code offers a passkey first, which then follows a filled-in password', async () => {
    const { url } = await startApp();
    const [code] = await visit.signUp(await newPage(), url);
    const page = await newPage(PHONE);
    await withoutAutofill(page);
    await addAuthenticator(page);
    await visit.signIn(page, url, 'filled');
    await page.goto(`${url}/auth/verify?use=code`);
    await visit.giveCode(page, code);
    await audit(page, 'passkey-offer');
    await Promise.all([page.waitForEvent('load'), page.locator('form[action$="/enrol/start"] button').first().click()]);
    await press(page, 'Create a passkey');

    await page.request.post(`${url}/auth/logout`);
    await visit.signIn(page, url, 'filled');
    await audit(page, 'passkey-verify');
    await press(page, 'Use a passkey');
    expect(page.url()).toBe(`${url}/`);
    expect(await isSignedIn(page, url)).toBe(true);
  });

  test('a reset in a new browser takes a synced passkey', async () => {
    const site = await startApp({ mail: true });
    const { url } = site;
    const home = await newPage();
    const authenticator = await ownerWithPasskey(home, url, 'ada@example.com');
    await home.request.post(`${url}/auth/confirm`, { data: { token: tokenOf((await site.takeMail('confirm')).link) } });
    await home.request.post(`${url}/auth/forgot`, { data: { username: 'ada' } });

    const page = await newPage();
    await addAuthenticator(page, await authenticator.credentials());
    await page.goto((await site.takeMail('reset')).link);
    await shows(page, 'Your passkeys keep working.');
    await field(page, 'New password').fill('password1');
    await press(page, 'Confirm with a passkey and set password');
    await page.locator('#error').waitFor();
    await field(page, 'New password').fill(NEW_PASSWORD);
    await audit(page, 'passkey-reset');
    await press(page, 'Confirm with a passkey and set password');
    expect(await isSignedIn(page, url)).toBe(true);
  });

  test('a replayed answer, a copy whose counter is behind, and another origin are refused', async () => {
    const site = await startApp({ mail: true });
    const { url } = site;
    const page = await newPage();
    await withoutAutofill(page);
    const authenticator = await ownerWithPasskey(page, url);
    const copy = await authenticator.credentials();
    await page.request.post(`${url}/auth/logout`);
    await page.goto(`${url}/auth/login`);
    const sent = page.waitForRequest(`${url}/auth/login/passkey`);
    await press(page, 'Sign in with a passkey');
    expect(await isSignedIn(page, url)).toBe(true);

    const other = await newPage();
    const send = async (code) => (await other.request.post(`${url}/auth/login/passkey`, { data: { code } })).status();
    expect(await send((await sent).postDataJSON().code)).toBe(401);

    await withoutAutofill(other);
    await addAuthenticator(other, copy);
    await other.goto(`${url}/auth/login`);
    await press(other, 'Sign in with a passkey');
    await shows(other, 'That passkey was not accepted');

    // Another port is another origin with the same relying party id, so the browser signs for it.
    const answerOn = async (origin) => {
      const options = await (await other.request.post(`${url}/auth/login/passkey/challenge`)).json();
      await page.goto(origin);
      await page.evaluate(LIBRARY);
      return page.evaluate(`keygait.passkeyCode({ post: async () => (${JSON.stringify(options)}) })`);
    };
    expect(await send(await answerOn((await startApp()).url))).toBe(401);
    expect(await send(await answerOn(url))).toBe(200);
  });

  test.each([
    ['without WebAuthn', 'localhost', 'delete window.PublicKeyCredential'],
    ['on an IP address', '127.0.0.1', ''],
  ])('nothing speaks of passkeys %s', async (_, host, script) => {
    const url = (await startApp()).url.replace('localhost', host);
    const page = await newPage(PHONE);
    await addAuthenticator(page);
    if (script) await page.addInitScript(script);
    async function expectNone(onPageWith) {
      await page.getByText(onPageWith).filter({ visible: true }).first().waitFor();
      expect(await page.locator('main').innerText()).not.toMatch(/passkey/i);
    }
    await page.goto(`${url}/auth/login`, { waitUntil: 'networkidle' });
    await expectNone('Username');
    await visit.register(page, url);
    await expectNone('Use an authenticator app');
    await visit.signUp(page, url);
    await page.goto(`${url}/auth/account`);
    await expectNone('Second factors');
  });

  test("an app's own script makes a passkey, proves with it, and signs in after autofill has waited long", async () => {
    const { url } = await startApp();
    const page = await newPage();
    const authenticator = await addAuthenticator(page);
    await page.clock.install();
    await page.goto(url);
    await page.evaluate(LIBRARY);
    const steps = await page.evaluate(`(async () => {
      window.client = keygait.createClient({ passkeys: true });
      const step = await client.register({ username: 'ada', password: '${PASSWORD}', filled: true });
      const made = await client.enrol({ code: await keygait.createPasskey(step), name: 'Own form' });
      const proved = await client.prove({ code: await keygait.passkeyCode(client) });
      await client.logout();
      return [step.factor, made.next, proved.next];
    })()`);
    expect(steps).toEqual(['passkey', 'done', 'done']);

    await authenticator.send('setAutomaticPresenceSimulation', { enabled: false });
    const challenge = () => page.waitForResponse(`${url}/auth/login/passkey/challenge`);
    const start = 'window.waiting = keygait.signInWithPasskey(client, { autofill: true }).catch(({ code }) => code); 0';
    await Promise.all([challenge(), page.evaluate(start)]);
    await page.waitForLoadState('networkidle');
    await Promise.all([challenge(), page.clock.fastForward('06:00')]);
    const pressed = page.evaluate('keygait.signInWithPasskey(client)');
    expect(await page.evaluate('waiting')).toBe('cancelled');
    await authenticator.send('setAutomaticPresenceSimulation', { enabled: true });
    expect(await pressed).toMatchObject({ next: 'done' });
  });
});
