import { expect, test } from 'vitest';
import { startApp } from '../support/app.js';
import { describeInChromium, PHONE, typist } from '../support/browser.js';
import { startSmtp } from '../support/smtp.js';
import { audit } from './audit.js';
import * as visit from './visit.js';

const { field, heading, isSignedIn, NEW_PASSWORD, PASSWORD, press, pressEnter, shows } = visit;
const EMAIL = 'pat@münchen.example';

async function startSite(options = {}) {
  const { sendMail, take } = await startSmtp();
  return { ...(await startApp({ mail: true, sendMail, signInWith: 'email', siteName: 'Acme', ...options })), take };
}

/** Fills in the sign-up or sign-in form. */
async function submit(page, email, password = PASSWORD, person = visit.owner) {
  await field(page, 'Email address').fill(email);
  await visit.type(page, 'Password', password, person);
  await pressEnter(page);
}

describeInChromium('a site that signs in by email', (newPage) => {
  test('leads from a mistyped email to the page that was asked for, and resets by the link alone', async () => {
    const { url, take } = await startSite();
    const page = await newPage();
    await page.goto(`${url}/private`);
    await press(page, 'Create an account');
    await audit(page, 'email-register');
    await submit(page, 'pta@münchen.example');
    await take(/Confirm/);
    await audit(page, 'email-sent');
    await press(page, 'Sign up again');
    await submit(page, EMAIL);
    await shows(page, `We have sent a link to ${EMAIL}.`);

    await page.goto(`${url}/private`);
    await submit(page, EMAIL);
    await shows(page, 'first open the link that we emailed you');
    expect(await page.locator('main').innerText()).not.toMatch(/username/i);
    await audit(page, 'email-login-refused');

    await page.goto((await take(/Confirm/)).link);
    await audit(page, 'email-confirm');
    await press(page, 'Confirm address');
    await visit.enrol(page, PASSWORD);
    await press(page, 'Remind me next time');
    expect(page.url()).toBe(`${url}/private`);
    expect(JSON.parse(await page.locator('pre').innerText())).toMatchObject({ email: EMAIL, emailVerified: true });

    await visit.signOut(page, url);
    await press(page, 'Forgot your password?');
    await field(page, 'Email address').fill(EMAIL);
    await pressEnter(page);
    await page.goto((await take(/Reset/)).link);
    await visit.type(page, 'New password', NEW_PASSWORD);
    await pressEnter(page);
    await audit(page, 'email-after-reset');
    await visit.enrol(page, NEW_PASSWORD);
    expect(await isSignedIn(page, url)).toBe(true);
  });

  test('takes the password with the link on a phone, and sets that phone up', async () => {
    const { url, take } = await startSite();
    const [laptop, phone] = [await newPage(), await newPage(PHONE)];
    await laptop.goto(`${url}/auth/register?returnTo=/private`);
    await submit(laptop, EMAIL);

    const { link } = await take(/Confirm/);
    const thumbs = typist({ seed: 4, hold: 6, gap: 260 });
    await phone.goto(link);
    await visit.type(phone, 'Password', 'a slip', thumbs);
    await pressEnter(phone);
    await shows(phone, 'That is not the password that you chose');
    await audit(phone, 'email-confirm-elsewhere');
    await visit.type(phone, 'Password', PASSWORD, thumbs);
    await pressEnter(phone);
    expect(await (await phone.request.get(`${url}/auth/state`)).json()).toMatchObject({ device: 'touch' });
    await visit.enrol(phone, PASSWORD, thumbs);
    await press(phone, 'Remind me next time');
    expect(phone.url()).toBe(`${url}/private`);

    await laptop.goto(link);
    await heading(laptop, 'This link no longer works');
    await press(laptop, 'Sign in');
    await submit(laptop, EMAIL);
    await audit(laptop, 'email-new-device');
    await press(laptop, 'Email me a code');
    await visit.giveCode(laptop, /is (\d+)/.exec((await take(/Your code/)).text)[1]);
    await heading(laptop, 'This device is new');
    await audit(laptop, 'email-new-device-done');
  });

  test('speaks German from the form to the mail, the meter and the socket', async () => {
    const { url, take } = await startSite();
    const page = await newPage({ locale: 'de-AT' });
    await page.goto(`${url}/auth/register`);
    await field(page, 'E-Mail-Adresse').fill(EMAIL);
    await field(page, 'Passwort').fill('abc');
    await shows(page, 'Dieses Passwort ist zu kurz.');
    await audit(page, 'german-register');
    await field(page, 'Passwort').clear();
    await visit.type(page, 'Passwort', PASSWORD);
    await pressEnter(page);
    await page.goto((await take(/Bestätigen Sie/)).link);
    await press(page, 'Adresse bestätigen');
    await page.locator('#consent').check();
    await visit.type(page, 'Passwort', 'ein Tippfehler');
    await page.keyboard.press('Enter');
    await shows(page, 'Da war ein Tippfehler.');
    await audit(page, 'german-enrol');
    await visit.enrol(page, PASSWORD);
    await audit(page, 'german-codes');
    await page.goto(`${url}/auth/account`);
    await audit(page, 'german-account');
  });
});
