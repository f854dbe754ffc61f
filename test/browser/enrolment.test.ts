import type { Page } from 'playwright-core';
import { expect, test } from 'vitest';
import { startApp } from '../support/app.js';
import { describeInChromium, PHONE, typeText } from '../support/browser.js';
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
    await makeEntries(page, PASSWORD);
    await shows(page, /Over 60 generations/);
    await press(page, 'Continue');
    await visit.recoveryCodes(page);
    expect(posted).toHaveLength(8);
  });

  test.each([
    ['before an entry arrives', 'toServer', 6],
    ['before its answer does', 'toPage', 5],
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
    await makeEntries(page, PASSWORD);
    await heading(page, 'Your rhythm is saved');
    expect(posted).toHaveLength(expected);
  });

  test('sends nothing without consent, and keeps its progress through a wrong entry and a reload', async () => {
    const { url } = await startApp();
    const page = await newPage();
    await register(page, url);
    await visit.type(page, 'Password', PASSWORD);
    await page.keyboard.press('Enter');
    expect(await page.evaluate('document.activeElement.id')).toBe('consent');
    expect(await (await page.request.get(`${url}/auth/state`)).json()).toMatchObject({ remaining: 8 });

    await page.keyboard.press('Space');
    await page.keyboard.press('Tab');
    await page.keyboard.press('Enter');
    await shows(page, '1 of 8 entries');
    await typeText(page, 'wrong', visit.owner('wrong'));
    await page.keyboard.press('Enter');
    await page.getByRole('alert').waitFor();
    await makeEntries(page, PASSWORD, 1);
    expect(await page.getByRole('alert').count()).toBe(0);

    await page.reload();
    await shows(page, '2 of 8 entries');
    await makeEntries(page, PASSWORD, 1);
    await shows(page, '3 of 8 entries');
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
