import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { startApp } from '../support/app.js';
import { describeInChromium, PHONE, typeText, typist } from '../support/browser.js';
import { audit } from './audit.js';
import * as visit from './visit.js';

const { field, heading, isSignedIn, makeEntries, PASSWORD, press, register, shows } = visit;

function postedEntries(page: Page) {
  const entries: unknown[] = [];
  page.on('request', (request) => request.postData()?.includes('"sample"') && entries.push(request.url()));
  return entries;
}

describeInChromium('enrolment', (newPage) => {
  test('goes by POST where the upgrade is refused', async () => {
    const { url, server } = await startApp();
    const page = await newPage();
    await page.goto(`${url}/auth/login`);
    // As a proxy that does not pass upgrades on.
    const emit = server.emit.bind(server);
    server.emit = (event, ...args) =>
      event === 'upgrade' ? args[1].end('HTTP/1.1 400 Bad Request\r\n\r\n') : emit(event, ...args);
    const posted = postedEntries(page);
    await register(page, url);
    await visit.enrol(page, PASSWORD);
    await shows(page, /Over \d+ generations/);
    await visit.recoveryCodes(page);
    expect(posted).toHaveLength(4);
  });

  test.each([
    ['before an entry arrives', 'toServer', 2],
    ['before its answer does', 'toPage', 1],
  ])('counts each entry once when the socket breaks %s', async (_, where, expected) => {
    const { url } = await startApp();
    const page = await newPage();
    await page.routeWebSocket(/socket$/, (near) => {
      const far = near.connectToServer();
      const passed = { toServer: 0, toPage: 0 };
      // The ticket and two entries get through.
      const relay = (way, to) => (message) => (++passed[way] > 3 && way === where ? near.close() : to.send(message));
      near.onMessage(relay('toServer', far));
      far.onMessage(relay('toPage', near));
    });
    const posted = postedEntries(page);
    await register(page, url);
    await visit.enrol(page, PASSWORD);
    await heading(page, 'Save your recovery codes');
    expect(posted).toHaveLength(expected);
  });

  test('sends nothing without consent, and keeps its progress through a wrong entry and a reload', async () => {
    const { url } = await startApp();
    const page = await newPage();
    await register(page, url);
    await visit.type(page, 'Password', PASSWORD);
    await page.keyboard.press('Enter');
    expect(await page.evaluate('document.activeElement.id')).toBe('consent');
    expect(await (await page.request.get(`${url}/auth/state`)).json()).toMatchObject({ remaining: 4 });

    await page.keyboard.press('Space');
    await page.keyboard.press('Tab');
    await page.keyboard.press('Enter');
    await shows(page, '1 of 4 entries');
    await typeText(page, 'wrong', visit.owner('wrong'));
    await page.keyboard.press('Enter');
    await page.getByRole('alert').waitFor();
    await makeEntries(page, PASSWORD, 1);
    expect(await page.getByRole('alert').count()).toBe(0);

    await page.reload();
    await shows(page, '2 of 4 entries');
    await makeEntries(page, PASSWORD, 1);
    await shows(page, '3 of 4 entries');
  });

  test('asks for more entries while they are unlike each other, and then starts again', async () => {
    const { url } = await startApp();
    const page = await newPage();
    await register(page, url);
    let seed = 10;
    const erratic = (text) => typist({ seed: ++seed, hold: seed % 2 ? 50 : 160, gap: seed % 2 ? 110 : 480 })(text);
    await makeEntries(page, PASSWORD, 4, erratic);
    await shows(page, '4 of 5 entries');
    await shows(page, 'we need one more');
    expect(await page.locator('#progress span').count()).toBe(5);
    await audit(page, 'enrol-more');
    await makeEntries(page, PASSWORD, 3, erratic);
    await visit.type(page, 'Password', PASSWORD, erratic);
    await page.keyboard.press('Enter');
    await shows(page, 'too unlike each other');
    await shows(page, '0 of 4 entries');
    await page.reload();
    await shows(page, 'too unlike each other');
    await visit.enrol(page, PASSWORD);
    await visit.recoveryCodes(page);
  });

  test('takes a program’s typing for a filled-in password', async () => {
    const { url } = await startApp();
    const page = await newPage();
    await register(page, url);
    await page.getByLabel('I agree').check();
    await visit.type(page, 'Password', PASSWORD, typist({ seed: 3, hold: 2, gap: 20 }));
    await page.keyboard.press('Enter');
    await shows(page, 'filled in or pasted');
    await press(page, 'Use a phrase', page.locator('#problem'));
    await visit.phraseOn(page);
  });

  test('keeps the entries when the session needs a proof before the last, and says when they have lapsed', async () => {
    const { url, skip } = await startApp();
    const page = await newPage();
    const codes = await visit.signUp(page, url);
    const begin = async () => {
      await page.request.post(`${url}/auth/account/factors/add`, { data: { factor: 'phrase', password: PASSWORD } });
      await page.goto(`${url}/auth/enrol`);
      return visit.phraseOn(page);
    };
    const phrase = await begin();
    skip(11 * 60_000);
    await visit.enrol(page, phrase);
    await heading(page, 'Confirm that it is you');
    await visit.giveCode(page, codes[0]);
    await heading(page, 'Your account');
    await shows(page, 'Your rhythm is saved');
    await visit.row(page, 'Phrase rhythm').getByText('On', { exact: true }).waitFor();

    await begin();
    skip(31 * 60_000);
    await page.getByLabel('I agree').check();
    await visit.type(page, 'Phrase', phrase);
    await visit.pressEnter(page);
    await shows(page, 'The setup took too long');
  });

  test('shows a small phone the field and the other ways without scrolling', async () => {
    const { url } = await startApp({ mail: true });
    const phone = await newPage({ ...PHONE, viewport: { width: 360, height: 640 } });
    const bottomOf = async (selector) => {
      const { y, height } = (await phone.locator(selector).last().boundingBox())!;
      return y + height;
    };
    await register(phone, url);
    if (process.env.SCREENSHOTS) await phone.screenshot({ path: `${process.env.SCREENSHOTS}/enrol-phone.png` });
    expect(await bottomOf('#text')).toBeLessThan(640);
    expect(await bottomOf('#other-ways button')).toBeLessThan(640);
    await press(phone, 'Use an authenticator app');
    expect(await bottomOf('#other-ways button')).toBeLessThan(640);
  });

  test('leads a phone to the authenticator where touch is not timed', async () => {
    const { url, now } = await startApp({ rhythm: { touch: false } });
    const phone = await newPage(PHONE);
    await register(phone, url);
    await shows(phone, 'does not check typing on touch screens');

    // The same from an app's own form, which may send no device.
    await phone.request.post(`${url}/auth/login`, { data: { username: 'ada', password: PASSWORD } });
    await phone.reload();
    await press(phone, 'Use an authenticator app', phone.locator('#untimed'));
    await visit.addAuthenticator(phone, now());
    await visit.recoveryCodes(phone);
  });

  test('asks only for consent in monitor mode, and takes no for an answer', async () => {
    const { url } = await startApp({ rhythm: { mode: 'monitor' } });
    const page = await newPage();
    await register(page, url);
    await audit(page, 'enrol-monitor');
    await press(page, 'No, thanks');
    await visit.recoveryCodes(page);
    expect(await (await page.request.get(`${url}/auth/account/export`)).json()).toMatchObject({ consentedAt: null });
  });

  test('with scripts off, sign-up goes by authenticator and sign-in by code', async () => {
    const { url, now, skip } = await startApp();
    const page = await newPage({ javaScriptEnabled: false });
    await register(page, url);
    expect(await field(page, 'Password').isVisible()).toBe(false);
    await press(page, 'Use an authenticator app');
    const codeAt = await visit.addAuthenticator(page, now());
    await visit.recoveryCodes(page);
    await press(page, 'I have saved them');
    await visit.signOut(page, url);
    skip(60_000);
    await visit.signIn(page, url);
    await visit.giveCode(page, codeAt(now()));
    expect(await isSignedIn(page, url)).toBe(true);
  });
});
