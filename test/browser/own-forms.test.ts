import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { gzipSync } from 'node:zlib';
import { buildSync } from 'esbuild';
import type { Route } from 'playwright-core';
import { expect, test, vi } from 'vitest';
import { startApp } from '../support/app.js';
import { describeInChromium } from '../support/browser.js';
import { FORGIVING } from '../support/people.js';
import { LIBRARY } from './library.js';
import * as visit from './visit.js';

const { field, isSignedIn, PASSWORD } = visit;
const guide = readFileSync(new URL('../../docs/guides/browser.md', import.meta.url), 'utf8');
const [SIGN_IN_FORM, METER_FIELD] = Array.from(guide.matchAll(/```html\n(.*?)```/gs), ([, html]) => html);

/** An app with one page of its own, under a strict content security policy. */
const startWithPage = (html: string) =>
  startApp(FORGIVING, {
    before: (app) =>
      app.get('/own', (_req, res) => res.set('Content-Security-Policy', "default-src 'self'").send(html)),
  });

test('the sign-in script is under 5 kB gzipped', () => {
  expect(gzipSync(readFileSync(new URL('../../public/signin.js', import.meta.url))).length).toBeLessThan(5000);
});

describeInChromium('an app’s own forms', (newPage) => {
  test('the documented sign-in form signs in by rhythm', async () => {
    const { url } = await startWithPage(SIGN_IN_FORM);
    await visit.signUp(await newPage(), url);
    const page = await newPage();
    await page.goto(`${url}/own`);
    await field(page, 'Username').fill('ada');
    await visit.type(page, 'Password', PASSWORD);
    await visit.pressEnter(page);
    expect(await isSignedIn(page, url)).toBe(true);
  });

  test.each([
    ['<html lang="en">', 'too short'],
    ['<html lang="fr-CA">', 'trop court'],
    ['<html>', 'zu kurz'],
  ])('the meter in a German browser speaks the language of %s', async (root, words) => {
    const { url } = await startWithPage(root + METER_FIELD);
    const page = await newPage({ locale: 'de' });
    await page.goto(`${url}/own`);
    await field(page, 'Password').fill('abc');
    await visit.shows(page, words);
  });

  test('the documented React form signs in by rhythm', async () => {
    const contents = `${guide.match(/```jsx\n(.*?)```/s)![1]}
      import { StrictMode } from 'react';
      import { createRoot } from 'react-dom/client';
      const show = (reply) => (document.querySelector('h1').textContent = reply.next ?? reply.code);
      const root = createRoot(document.body.appendChild(document.createElement('div')));
      root.render(<StrictMode><SignIn onStep={show} onError={show} /></StrictMode>);`;
    const { outputFiles } = buildSync({
      stdin: { contents, loader: 'jsx', resolveDir: fileURLToPath(new URL('.', import.meta.url)) },
      jsx: 'automatic',
      bundle: true,
      write: false,
    });
    const { url } = await startApp(FORGIVING);
    await visit.signUp(await newPage(), url);
    const page = await newPage();
    await page.goto(url);
    await page.addScriptTag({ content: outputFiles[0].text });
    await field(page, 'Username').fill('ada');
    await visit.type(page, 'Password', PASSWORD);
    await page.keyboard.press('Enter');
    await visit.heading(page, 'done');
  });

  test('a form that arrives later has its hidden inputs before its own handler runs', async () => {
    const { url } = await startWithPage('<script defer src="/auth/assets/signin.js"></script>');
    const page = await newPage();
    await page.goto(`${url}/own`);
    await page.evaluate(`document.body.innerHTML = '<form><input aria-label="Password" data-keygait-record></form>';
      window.seen = [];
      document.forms[0].onsubmit = ({ target }) => (seen.push([target.length, target.sample.value]), false); 0`);
    await visit.type(page, 'Password', 'ab', () => ({ hold: [60, 70], gap: [150] }));
    await page.keyboard.press('Enter');
    await field(page, 'Password').fill('filled');
    await page.keyboard.press('Enter');
    expect(await page.evaluate('seen')).toEqual([
      [3, '{"hold":[60,70],"gap":[150]}'],
      [3, ''],
    ]);
  });

  test('the documented meter is styled, waits for a pause, and never shows a late answer', async () => {
    const { url } = await startWithPage(`<form><input name="username" value="ada">${METER_FIELD}</form>`);
    const page = await newPage();
    const asked: Route[] = [];
    await page.route('**/strength', (route) => void asked.push(route));
    await page.clock.install({ time: 0 });
    await page.goto(`${url}/own`);
    await page.clock.pauseAt(3_600_000);

    for (const [count, text] of [
      [1, 'password'],
      [2, PASSWORD],
    ] as const) {
      await field(page, 'Password').clear();
      await visit.type(page, 'Password', text);
      await page.clock.runFor(250);
      await vi.waitFor(() => expect(asked).toHaveLength(count), 10_000);
      expect(asked.at(-1)!.request().postDataJSON()).toEqual({ password: text, username: 'ada' });
    }
    await asked[1].continue();
    await page.locator('.keygait-meter[data-acceptable=true]').waitFor();
    await Promise.all([
      page.waitForEvent('requestfinished', (each) => each === asked[0].request()),
      asked[0].continue(),
    ]);
    await page.evaluate("fetch('/').then((response) => response.text())");
    expect(await page.locator('.keygait-meter').getAttribute('data-acceptable')).toBe('true');
    expect((await page.locator('.keygait-meter-bar').boundingBox())?.height).toBe(6);
  });

  test('the library enrols from another origin, and reports refusals by code', async () => {
    const front = await startApp();
    const { url } = await startApp({ trustedOrigins: [front.url] });
    const page = await newPage();
    await page.goto(front.url);
    await page.evaluate(LIBRARY);
    const samples = Array.from({ length: 5 }, () => visit.owner(PASSWORD));

    const outcome = await page.evaluate(
      async ({ url, text, samples }) => {
        const { createClient, createEnrolment } = window.keygait;
        const client = createClient({ baseUrl: `${url}/auth/` });
        const weak = await client.register({ username: 'ada', password: 'password123' }).catch((error) => error);
        const lost = await createClient({ baseUrl: '/nowhere' })
          .state()
          .catch((error) => error);
        await client.register({ username: 'ada', password: text });
        let generations = 0;
        const enrolment = createEnrolment(client, { onEvolved: (fitness) => (generations = fitness.length) });
        const steps = await Promise.all(samples.map((sample) => enrolment.send({ text, sample, device: 'keyboard' })));
        return {
          weak: [weak.status, weak.code, weak.reasons.length > 0],
          lost: [lost.status, lost.code],
          steps: steps.map((step) => step.remaining ?? step.next),
          evolved: generations > 0,
          me: (await client.me()).username,
        };
      },
      { url, text: PASSWORD, samples },
    );
    expect(outcome).toEqual({
      weak: [422, 'weak_password', true],
      lost: [404, 'network_error'],
      steps: [3, 2, 1, 'done', 'done'],
      evolved: true,
      me: 'ada',
    });
  });
});
