import express from 'express';
import { expect, test } from 'vitest';
import { startApp } from '../support/app.js';
import { describeInChromium } from '../support/browser.js';
import { audit } from './audit.js';
import * as visit from './visit.js';

const { giveCode, heading, isSignedIn, press, shows, signIn, signOut } = visit;

describeInChromium('where a strong proof is needed', (newPage) => {
  test('auth.requireFresh asks once, and comes back to the app’s form', async () => {
    const paid = [];
    const after = (app, auth) => {
      app.get('/pay', (_req, res) => res.send('<form method="post"><button name="sum" value="5">Pay</button></form>'));
      app.post('/pay', auth.requireFresh, express.urlencoded(), (req, res) => {
        paid.push(req.body.sum);
        res.send('<h1>Paid</h1>');
      });
    };
    const { url, skip, takeMail } = await startApp({ mail: true, helpUrl: '/help' }, { after });
    const page = await newPage();
    await visit.signUp(page, url, 'ada@example.com');
    await page.goto((await takeMail('confirm')).link);
    await press(page, 'Confirm address');
    skip(11 * 60_000);

    await page.goto(`${url}/pay?bill=7`);
    await press(page, 'Pay');
    await heading(page, 'Confirm that it is you');
    expect(await page.getByRole('link', { name: 'Get help' }).getAttribute('href')).toBe('/help');
    await audit(page, 'fresh-prove');
    await press(page, 'Email me a code');
    const { code } = await takeMail('code');
    await giveCode(page, '1234');
    await audit(page, 'fresh-wrong-code');
    await press(page, 'Email me a code');
    await giveCode(page, code);
    expect([page.url(), paid]).toEqual([`${url}/pay?bill=7`, []]);
    await press(page, 'Pay');
    expect(paid).toEqual(['5']);
  });

  test('requireStrongProof takes no rhythm, and a lapse on its page is explained', async () => {
    const { url, now, skip } = await startApp({ requireStrongProof: () => true });
    const page = await newPage();
    await visit.register(page, url);
    await audit(page, 'strong-proof-enrol');
    const codeAt = await visit.addAuthenticator(page, now());
    await signOut(page, url);
    await signIn(page, url);
    await shows(page, 'This account needs a code at every sign-in.');
    expect(await page.getByLabel('Remember this browser').count()).toBe(0);
    await audit(page, 'strong-proof');

    skip(11 * 60_000);
    await giveCode(page, codeAt(now()));
    await shows(page, 'took too long');
    await audit(page, 'strong-proof-lapsed');
    await signIn(page, url);
    await giveCode(page, codeAt(now()));
    expect(await isSignedIn(page, url)).toBe(true);
  });
});
