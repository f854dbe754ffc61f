import { expect, test } from 'vitest';
import { startApp } from '../support/app.js';
import { describeInChromium, PHONE } from '../support/browser.js';
import { audit } from './audit.js';
import * as visit from './visit.js';

const { field, giveCode, heading, isSignedIn, NEW_PASSWORD, PASSWORD, press, shows, signIn, signOut } = visit;

describeInChromium('the life of an account', (newPage) => {
  test('someone with a password manager types the phrase', async () => {
    const { url } = await startApp();
    const page = await newPage();
    await visit.register(page, url);
    await field(page, 'Password').fill(PASSWORD);
    await shows(page, 'filled in or pasted');
    await audit(page, 'enrol-pasted');
    await press(page, 'Use a phrase', page.locator('#problem'));
    const phrase = await visit.phraseOn(page);
    await audit(page, 'enrol-phrase');
    await visit.enrol(page, phrase);
    await visit.recoveryCodes(page);
    await audit(page, 'done-codes');
    await press(page, 'I have saved them');

    await signOut(page, url);
    await signIn(page, url, 'filled');
    await heading(page, 'Type this phrase');
    await visit.type(page, 'Phrase', phrase);
    await visit.pressEnter(page);
    expect(await isSignedIn(page, url)).toBe(true);

    await signOut(page, url);
    await signIn(page, url, 'filled');
    await visit.type(page, 'Phrase', phrase, visit.stranger);
    await visit.pressEnter(page);
    expect(await isSignedIn(page, url)).toBe(false);
    await audit(page, 'verify-phrase');
    await press(page, 'Use a code instead');
    await press(page, 'Type the phrase instead');
    await field(page, 'Phrase').fill('not the phrase');
    await visit.pressEnter(page);
    await page.getByRole('alert').waitFor();
    await shows(page, 'Tries left: 2');
  });

  test('someone who types on a laptop and autofills on a phone gives one code there', async () => {
    const { url, now, skip } = await startApp({ rhythm: { touch: false } });
    const laptop = await newPage();
    await visit.register(laptop, url);
    await visit.enrol(laptop, PASSWORD);
    const codes = await visit.recoveryCodes(laptop);
    await press(laptop, 'Set up', visit.row(laptop, 'Authenticator app'));
    await audit(laptop, 'enrol-authenticator');
    const codeAt = await visit.addAuthenticator(laptop, now());
    expect(await visit.recoveryCodes(laptop)).toEqual(codes);
    await press(laptop, 'I have saved them');

    skip(60_000);
    const phone = await newPage(PHONE);
    await signIn(phone, url, 'filled');
    await heading(phone, 'Enter a code');
    await phone.getByLabel('Remember this browser').check();
    await giveCode(phone, codeAt(now()));
    expect(await isSignedIn(phone, url)).toBe(true);
    await signOut(phone, url);
    await signIn(phone, url, 'filled');
    expect(await isSignedIn(phone, url)).toBe(true);

    await laptop.goto(`${url}/auth/account`);
    await audit(laptop, 'account');
    await press(laptop, 'Forget', visit.row(laptop, 'Remembered'));
    expect(await isSignedIn(phone, url)).toBe(false);
    await signIn(phone, url, 'filled');
    await heading(phone, 'Enter a code');
  });

  test('someone who forgot their password needs the mailed link, and in a new browser a code', async () => {
    const { url, takeMail } = await startApp({ mail: true });
    const page = await newPage();
    const codes = await visit.signUp(page, url, 'ada@example.com');
    await page.goto((await takeMail('confirm')).link);
    await audit(page, 'confirm');
    await press(page, 'Confirm address');
    await shows(page, 'Your email address is confirmed.');
    await signOut(page, url);

    await press(page, 'Forgot your password?');
    await audit(page, 'forgot');
    await field(page, 'Username or email address').fill('ada@example.com');
    await press(page, 'Email me a link');
    await audit(page, 'login-notice');
    const { link } = await takeMail('reset');
    await page.goto(link);
    expect(await field(page, 'Code').count()).toBe(0);
    await audit(page, 'reset-known');

    const elsewhere = await newPage();
    await elsewhere.goto(link);
    await field(elsewhere, 'New password').fill('ada@example.com1');
    await elsewhere.locator('.keygait-meter[data-acceptable=false]').waitFor();
    await giveCode(elsewhere, codes[0], 'Set password');
    await shows(elsewhere, 'too easy to guess');
    await field(elsewhere, 'New password').fill(NEW_PASSWORD);
    await field(elsewhere, 'Code').fill('000000');
    await elsewhere.keyboard.press('Enter');
    await shows(elsewhere, 'That code is not right');
    expect(await isSignedIn(elsewhere, url)).toBe(false);
    expect(await field(elsewhere, 'New password').inputValue()).toBe(NEW_PASSWORD);
    await audit(elsewhere, 'reset-new');
    await giveCode(elsewhere, codes[0], 'Set password');
    await shows(elsewhere, 'Your password has been changed.');
    await visit.enrol(elsewhere, NEW_PASSWORD);
    await signIn(page, url, visit.owner, NEW_PASSWORD);
    expect(await isSignedIn(page, url)).toBe(true);

    await signOut(page, url);
    await signIn(page, url, 'filled', NEW_PASSWORD);
    await audit(page, 'verify-retype');
    await press(page, 'Use a code instead');
    await audit(page, 'verify-mail');
    await press(page, 'Email me a code');
    await audit(page, 'verify-code');
    await giveCode(page, (await takeMail('code')).code);
    expect(await isSignedIn(page, url)).toBe(true);
  });

  test('someone who lost everything starts again from an admin’s link', async () => {
    const { url, auth } = await startApp();
    const oldCodes = await visit.signUp(await newPage(), url);
    const page = await newPage();
    await page.goto(`${url}/auth/forgot`);
    await shows(page, 'Ask its administrator for a reset link.');

    const link = new URL(await auth.accounts.reset('ada'), url).href;
    await page.goto(link);
    await field(page, 'New password').fill(NEW_PASSWORD);
    await press(page, 'Set password');
    await visit.enrol(page, NEW_PASSWORD);
    expect(await visit.recoveryCodes(page)).not.toContain(oldCodes[0]);
    await signOut(page, url);
    await signIn(page, url, visit.owner, NEW_PASSWORD);
    expect(await isSignedIn(page, url)).toBe(true);

    await page.goto(link);
    await heading(page, 'This link no longer works');
    await audit(page, 'error');
  });

  test('an owner makes each change from the account page', async () => {
    const { url, skip } = await startApp();
    const page = await newPage();
    const codes = await visit.signUp(page, url);
    skip(11 * 60_000);
    await page.goto(`${url}/auth/account/codes`);
    await audit(page, 'prove');
    await giveCode(page, codes[0]);
    await heading(page, 'Get new recovery codes');
    const change = async (title: string, link: string, button: string, password = PASSWORD) => {
      await page.goto(`${url}/auth/account`);
      await press(page, link, visit.row(page, title));
      await page.locator('#password').fill(password);
      if (title === 'Email address') await field(page, 'New email address').fill('ada@example.com');
      if (button === 'Change password') await field(page, 'New password').fill(NEW_PASSWORD);
      if (button.startsWith('Change') || button === 'Remove')
        await audit(page, `change-${button.toLowerCase().replaceAll(' ', '-')}`);
      await press(page, button);
    };

    await change('Email address', 'Add', 'Change address');
    await shows(page, 'ada@example.com');
    await change('Phrase rhythm', 'Set up', 'Continue');
    await visit.enrol(page, await visit.phraseOn(page));
    await heading(page, 'Your account');
    await change('Phrase rhythm', 'Remove', 'Remove');
    await visit.row(page, 'Phrase rhythm').getByText('Off').waitFor();
    await change('Recovery codes', 'Get new codes', 'Get new codes');
    expect(await visit.recoveryCodes(page)).not.toContain(codes[1]);
    await press(page, 'I have saved them');
    await change('A new password', 'Change', 'Change password');
    await visit.enrol(page, NEW_PASSWORD);

    await signIn(await newPage(), url, visit.stranger, NEW_PASSWORD);
    await page.goto(`${url}/auth/account`);
    await press(page, 'That was not me', visit.row(page, 'Not let in'));
    await press(page, 'Report it');
    await press(page, 'Not now');
    await visit.row(page, 'Reported').waitFor();

    await change('Delete your rhythm data', 'Delete', 'Delete rhythm data', NEW_PASSWORD);
    await heading(page, 'Set up an authenticator');
    await press(page, 'Not now');
    await change('Delete your account', 'Delete', 'Delete my account', NEW_PASSWORD);
    await shows(page, 'Your account has been deleted.');
  });
});
