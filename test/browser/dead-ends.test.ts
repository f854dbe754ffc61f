import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { startApp } from '../support/app.js';
import { describeInChromium, PHONE, sessionOf, typist } from '../support/browser.js';
import { FORGIVING } from '../support/people.js';
import { audit } from './audit.js';
import * as visit from './visit.js';

const { field, giveCode, heading, isSignedIn, NEW_PASSWORD, PASSWORD, press, shows, signIn, signOut } = visit;
const MISTYPED = 'otter plinth magno vex';

const goTo = (page: Page, url: string) => page.goto(url).then(() => page);

describeInChromium('someone who reads nothing', (newPage) => {
  test('chooses a mistyped password again from the enrolment', async () => {
    const { url, takeMail } = await startApp({ mail: true });
    const page = await newPage();
    await visit.register(page, url, 'ada@example.com', MISTYPED);
    await page.getByLabel('I agree').check();
    await visit.type(page, 'Password', PASSWORD);
    await page.keyboard.press('Enter');
    await shows(page, 'The typo may be in the password that you chose.');
    await audit(page, 'enrol-typo');
    await press(page, 'Choose the password again');
    expect(await page.getByLabel('Email address').inputValue()).toBe('ada@example.com');
    await audit(page, 'register-again');
    await visit.type(page, 'Password', PASSWORD);
    await visit.pressEnter(page);

    await takeMail('confirm');
    await visit.enrol(page, PASSWORD);
    await shows(page, 'Open the link that we sent to ada@example.com');
    await audit(page, 'done-sign-up');
  });

  test('chooses it again by Back, though the invitation is spent', async () => {
    const { url, auth } = await startApp({ registration: 'invite' });
    const page = await newPage();
    await page.goto(new URL(await auth.accounts.invite({ roles: ['editor'] }), url).href);
    await field(page, 'Username').fill('ada');
    await visit.type(page, 'Password', MISTYPED);
    await visit.pressEnter(page);
    await page.goBack();
    await heading(page, 'Choose your password again');
    await field(page, 'Password').clear();
    await visit.type(page, 'Password', PASSWORD);
    await visit.pressEnter(page);
    await visit.enrol(page, PASSWORD);
    expect(await (await page.request.get(`${url}/private`)).json()).toMatchObject({ roles: ['editor'] });
  });

  test('reaches the app in three screens, and is offered the same codes until they are saved', async () => {
    const { url } = await startApp();
    const page = await newPage();
    const screens: string[] = [];
    page.on('load', () => screens.push(new URL(page.url()).pathname));
    await visit.register(page, url);
    await visit.enrol(page, PASSWORD);
    const codes = await visit.recoveryCodes(page);
    await press(page, 'Remind me next time');
    expect(screens).toEqual(['/auth/register', '/auth/enrol', '/auth/done', '/']);

    await page.goto(`${url}/auth/account`);
    await audit(page, 'account-unsaved');
    await press(page, 'Sign out');
    await signIn(page, url);
    expect(await visit.recoveryCodes(page)).toEqual(codes);
    await page.setViewportSize({ width: 320, height: 640 });
    expect(await page.$$eval('#recovery-codes code', (all) => all.map((code) => code.getClientRects().length))).toEqual(
      Array(10).fill(1),
    );
    await press(page, 'I have saved them');
    await signOut(page, url);
    await signIn(page, url);
    await heading(page, 'Home');
  });

  test('sets up a second device by its main button, and spends one code on it', async () => {
    const { url } = await startApp(FORGIVING);
    const codes = await visit.signUp(await newPage(), url);
    const phone = await newPage(PHONE);
    // An on-screen keyboard reports a key's press and release together.
    const thumbs = typist({ seed: 4, hold: 6, gap: 260 });
    await signIn(phone, url, thumbs);
    await shows(phone, 'We do not know how you type on this device yet.');
    await giveCode(phone, codes[0]);
    await heading(phone, 'This device is new');
    await audit(phone, 'done-new-device');
    expect(await phone.locator('.button:not(.secondary)').allInnerTexts()).toEqual(['Set up this device']);
    await press(phone, 'Set up this device');
    await heading(phone, 'Teach us your rhythm');
    await visit.enrol(phone, PASSWORD, thumbs);
    await signOut(phone, url);
    await signIn(phone, url, thumbs);
    await heading(phone, 'Home');
  });

  test('is not timed in a browser where they withdrew their consent, though the next person is', async () => {
    const { url } = await startApp();
    const page = await newPage();
    await visit.signUp(page, url);
    await page.request.post(`${url}/auth/account/rhythm/delete`, { data: { password: PASSWORD } });
    await signOut(page, url);
    const sampleSent = async () => {
      const [request] = await Promise.all([
        page.waitForRequest((each) => each.method() === 'POST' && each.url().endsWith('/login')),
        signIn(page, url),
      ]);
      return request.postDataJSON().sample;
    };
    expect(await sampleSent()).toBe('');

    await visit.signUp(page, url, '', 'grace');
    await signOut(page, url);
    expect(await sampleSent()).toContain('hold');
  });

  test('is told that cookies are blocked before filling in the form', async () => {
    const { url } = await startApp();
    const page = await newPage();
    await page.goto(`${url}/auth/register`);
    expect(await page.locator('#no-cookies').isVisible()).toBe(false);
    await (await sessionOf(page)).send('Emulation.setDocumentCookieDisabled', { disabled: true });
    await page.reload();
    await shows(page, 'Your browser is blocking cookies');
    await audit(page, 'register-no-cookies');
  });

  test('stays signed in when a form left open in another tab is filled in', async () => {
    const { url } = await startApp();
    const page = await newPage();
    await page.goto(`${url}/auth/login?returnTo=/private`);
    await visit.signUp(page, url);
    await field(page, 'Username').fill('Ada');
    await field(page, 'Password').fill(PASSWORD);
    await press(page, 'Sign in');
    expect(page.url()).toBe(`${url}/private`);

    await page.goto(`${url}/auth/login`);
    await heading(page, 'You are signed in');
    expect(await field(page, 'Password').count()).toBe(0);
    await audit(page, 'signed-in');
    await press(page, 'Use another account');
    await heading(page, 'Sign in');
  });

  test('goes Back to a refused form, a used link and a mailed code, and meets no browser error or old news', async () => {
    const { url, takeMail } = await startApp({ mail: true });
    const page = await newPage();
    await visit.signUp(page, url, 'ada@example.com');
    await page.goto((await takeMail('confirm')).link);
    await press(page, 'Confirm address');
    await page.goBack();
    await shows(page, 'your address is confirmed already');
    await audit(page, 'confirm-again');

    await signOut(page, url);
    await signIn(page, url, 'filled', MISTYPED);
    await field(page, 'Password').fill(PASSWORD);
    await press(page, 'Sign in');
    await page.goBack();
    await heading(page, 'Sign in');

    await press(await goTo(page, `${url}/auth/verify?use=code`), 'Email me a code');
    await giveCode(page, (await takeMail('code')).code);
    await page.goBack();
    await heading(page, 'You are signed in');
    expect(await page.locator('#notice').count()).toBe(0);
  });

  test('follows the app to another origin after signing in', async () => {
    const other = await startApp();
    const { url } = await startApp({}, { after: (app) => app.get('/', (_req, res) => res.redirect(other.url)) });
    const page = await newPage();
    await visit.signUp(page, url);
    await signOut(page, url);
    await signIn(page, url);
    expect(page.url()).toBe(`${other.url}/`);
  });

  test('sees the meter refuse a new password made of their own email', async () => {
    const { url } = await startApp();
    const page = await newPage();
    await visit.signUp(page, url, 'zorbulax.quintrell@example.com');
    await page.goto(`${url}/auth/account/password`);
    await field(page, 'New password').fill('zorbulax.quintrell');
    await page.locator('.keygait-meter[data-acceptable=false]').waitFor();
  });

  test('reports a stranger from the warning, and is led to a new password', async () => {
    const { url, skip } = await startApp({ helpUrl: '/help' });
    const page = await newPage();
    const codes = await visit.signUp(page, url);
    await signOut(page, url);
    const thief = await newPage();
    await signIn(thief, url, visit.stranger);
    await giveCode(await goTo(thief, `${url}/auth/verify?use=code`), codes[0]);
    await thief.request.post(`${url}/auth/account/email`, { data: { password: PASSWORD, email: 'eve@example.com' } });
    await thief.request.post(`${url}/auth/account/factors/add`, {
      data: { password: PASSWORD, factor: 'authenticator' },
    });
    await visit.addAuthenticator(await goTo(thief, `${url}/auth/enrol`), Date.now());
    skip(11 * 60_000);

    await signIn(page, url);
    await heading(page, 'Was this you?');
    await audit(page, 'done-warned');
    await press(page, 'That was not me');
    await shows(page, 'Your email address goes back to what it was.');
    await audit(page, 'report');
    await press(page, 'Report it');
    await heading(page, 'Choose a new password');
    await visit.row(page, 'Added: Authenticator app').getByText('Undone').waitFor();
    await audit(page, 'done-reported');
    expect(await isSignedIn(thief, url)).toBe(false);
    await audit(await goTo(page, `${url}/auth/account`), 'account-reported');
    await press(page, 'Change your password');
    await giveCode(page, codes[1]);
    await field(page, 'Current password').fill(PASSWORD);
    await field(page, 'New password').fill(NEW_PASSWORD);
    await press(page, 'Change password');
    await visit.enrol(page, NEW_PASSWORD);
    await heading(page, 'Your account');
    expect(await page.locator('#reported').count()).toBe(0);
  });

  test('cannot lock themself out by one click on a report', async () => {
    const { url } = await startApp(FORGIVING);
    const codes = await visit.signUp(await newPage(), url);
    const page = await newPage();
    await signIn(page, url);
    await signIn(await newPage(), url, visit.stranger);
    await page.goto(`${url}/auth/account`);
    await press(page, 'That was not me', visit.row(page, 'Not let in'));
    await shows(page, 'You could lock yourself out.');
    await audit(page, 'report-risky');
    await page.getByRole('button', { name: 'Report it' }).click();
    expect(await page.evaluate('document.activeElement.name')).toBe('confirm');
    await press(page, 'First prove who you are, to stay signed in');
    await giveCode(page, codes[0]);
    await press(page, 'Report it');
    expect(await isSignedIn(page, url)).toBe(true);
  });
});
