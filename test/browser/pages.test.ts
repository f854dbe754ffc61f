import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startApp, tokenOf } from '../support/app.js';
import { describeInChromium, typeText } from '../support/browser.js';
import { audit } from './audit.js';
import * as visit from './visit.js';

const { field, heading, isSignedIn, owner, PASSWORD, press, pressEnter } = visit;

describeInChromium('the pages', (newPage) => {
  test('sign-up and sign-in are accessible, refusals included', async () => {
    const { url, auth } = await startApp({ mail: true });
    const page = await newPage();
    const focused = () => page.evaluate('document.activeElement.id');
    const autocompletes = () => page.$$eval('.input', (inputs) => inputs.map((input) => input.autocomplete));

    await page.goto(`${url}/auth/register`);
    expect(await autocompletes()).toEqual(['username', 'email', 'new-password']);
    await field(page, 'Username').fill('"><i>ada');
    await field(page, 'Password').fill('iloveyou2020');
    await page.locator('.keygait-meter-reason').first().waitFor();
    await audit(page, 'register');
    await pressEnter(page);
    expect(await focused()).toBe('password');
    expect(await field(page, 'Username').inputValue()).toBe('"><i>ada');
    await audit(page, 'register-refused');

    await visit.signIn(page, url);
    expect(await autocompletes()).toEqual(['username webauthn', 'current-password']);
    expect(await focused()).toBe('password');
    await audit(page, 'login-refused');

    await visit.signUp(page, url);
    await page.goto(`${url}/auth/claim?token=${tokenOf(await auth.accounts.reset('ada'))}`);
    await audit(page, 'claim');
  });

  test('showing the password keeps the caret, and every timing but the pause', async () => {
    const { url } = await startApp();
    const page = await newPage();
    await page.goto(`${url}/auth/login`);
    await field(page, 'Password').focus();
    await typeText(page, 'ab', { hold: [60, 70], gap: [150] });
    await page.getByRole('button', { name: 'Show what is typed' }).click();
    expect(await field(page, 'Password').getAttribute('type')).toBe('text');
    await typeText(page, 'cd', { hold: [80, 90], gap: [250] });
    const sent = await page.evaluate('Object.fromEntries(new FormData(document.forms[0]))');
    expect(sent).toMatchObject({ password: 'abcd', sample: '{"hold":[60,70,80,90],"gap":[150,null,250]}' });
  });

  test('a second Enter does not send the sample again', async () => {
    const { url } = await startApp();
    const page = await newPage();
    await page.goto(`${url}/auth/login`);
    await field(page, 'Username').fill('ada');
    await visit.type(page, 'Password', PASSWORD, owner);
    const cancelled = await page.evaluate(`{
      const cancelled = [];
      addEventListener('submit', (event) => cancelled.push(event.defaultPrevented));
      document.forms[0].requestSubmit();
      document.forms[0].requestSubmit();
      cancelled }`);
    expect(cancelled).toEqual([false, true]);
  });

  test('with scripts off, someone who enrolled by rhythm is asked for a code', async () => {
    const { url } = await startApp();
    const codes = await visit.signUp(await newPage(), url);
    const page = await newPage({ javaScriptEnabled: false });
    await visit.signIn(page, url);
    await heading(page, 'Enter a code');
    expect(await field(page, 'Password').isVisible()).toBe(false);
    await visit.giveCode(page, codes[0]);
    expect(await isSignedIn(page, url)).toBe(true);
  });

  test('an app can change a variable, a message and one partial', async () => {
    const directory = mkdtempSync(join(tmpdir(), 'keygait-pages-'));
    onTestFinished(() => rmSync(directory, { recursive: true }));
    const guide = readFileSync(new URL('../../docs/guides/look.md', import.meta.url), 'utf8');
    mkdirSync(join(directory, 'partials'));
    writeFileSync(join(directory, 'partials/register-fields.eta'), guide.match(/```eta\n(.*?)```/s)![1]);
    const registered: unknown[] = [];
    const { url } = await startApp(
      {
        pages: { directory, stylesheet: '/brand.css' },
        messages: (req) => (req?.acceptsLanguages('en', 'de') === 'de' ? { 'register.submit': '<b>Los</b>' } : {}),
        beforeRegister: ({ fields }) => void registered.push(fields),
      },
      {
        before: (app) => app.get('/brand.css', (_req, res) => res.type('css').send(guide.match(/```css(.*?)```/s)![1])),
      },
    );

    const page = await newPage({ locale: 'de' });
    await page.goto(`${url}/auth/register`);
    expect(await page.$eval('.button', (button) => getComputedStyle(button).backgroundColor)).toBe('rgb(11, 107, 93)');
    await field(page, 'Username').fill('ada');
    await field(page, 'Company').fill('Engines');
    await field(page, 'Password').fill(PASSWORD);
    await press(page, '<b>Los</b>');
    expect(registered).toEqual([{ company: 'Engines' }]);
  });
});
