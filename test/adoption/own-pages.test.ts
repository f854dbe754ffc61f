import express from 'express';
import helmet from 'helmet';
import { describe, expect, it } from 'vitest';
import { passwordPolicy } from '../../src/index.js';
import { startApp, tokenOf } from '../support/app.js';
import { describeInChromium } from '../support/browser.js';
import { browser, PASSWORD, signUp } from '../support/people.js';

const APP = 'https://app.example.com';

describe('links with pages: false', () => {
  it("point at the app's pages, whose calls use them", async () => {
    const links = {
      confirm: `${APP}/#/confirm`,
      reset: '/reset?from=mail',
      register: `${APP}/join`,
      account: `${APP}/me`,
    };
    const site = await startApp({ pages: false, mail: true, links });
    const [owner, client] = [await signUp(site, { email: 'owner@example.com' }), browser(site)];
    const [page, token] = (await site.takeMail('confirm')).link.split('?token=');
    expect(page).toBe(links.confirm);
    await client.post('/confirm', { token }).expect(200);
    expect((await site.auth.accounts.find('owner')).emailVerified).toBe(true);

    await client.post('/forgot', { username: 'owner' });
    const reset = new URL((await site.takeMail('reset')).link);
    expect(reset.href).toMatch(`${site.url}/reset?from=mail&token=`);
    expect((await client.get(`/reset?token=${reset.searchParams.get('token')}`)).body.needsCode).toBe(true);
    await owner.signIn(client, null);
    expect((await site.takeMail('new_browser')).link).toBe(links.account);
    expect(await site.auth.accounts.invite()).toMatch(`${APP}/join?invite=`);
  });

  it("send a browser on from keygait's own URL, and leave JSON to the app's calls", async () => {
    const client = browser(await startApp({ pages: false, links: { confirm: `${APP}/confirm` } }));
    await client.page('/confirm?token=abc').expect(303).expect('Location', `${APP}/confirm?token=abc`);
    expect((await client.get('/confirm?token=abc')).body.error.code).toBe('invalid_link');
  });

  it('never look used when the app has named no page', async () => {
    const site = await startApp({ pages: false, mail: true });
    const { client } = await signUp(site, { email: 'owner@example.com' });
    const token = tokenOf((await site.takeMail('confirm')).link);
    expect((await client.page(`/confirm?token=${token}`).expect(500)).text).toContain('links.confirm');
    expect(site.errors).toMatchObject([{ code: 'invalid_option' }]);
    await client.post('/confirm', { token }).expect(200);
  });

  it.each([{ confirm: 'confirm' }, { confirm: '//other.example' }, { confrim: '/confirm' }])(
    'refuse %j',
    async (links) => {
      await expect(startApp({ links })).rejects.toThrow('keygait option "links');
    },
  );
});

const signInForm = (script, action = '/auth/login') => `<!doctype html><title>Sign in</title>
  <form method="post" action="${action}">
    <input name="username" value="ada"><input name="password" value="${PASSWORD}" data-keygait-record><button>Go</button>
  </form>${script ? `<script defer src="${script}"></script>` : ''}`;

describeInChromium("an app's own pages", (newPage) => {
  it('on another site load signin.js, and are told why their session is lost', async () => {
    const pages = await startApp();
    const origin = pages.url.replace('localhost', '127.0.0.1');
    const api = await startApp({ pages: false, trustedOrigins: [origin] });
    pages.app.get('/form', (_req, res) => res.send(signInForm(`${api.url}/auth/assets/signin.js`)));
    const page = await newPage();
    await page.goto(`${origin}/form`);
    expect(await page.evaluate("new FormData(document.forms[0]).get('device')")).toBe('keyboard');

    const post = (path, body) =>
      page.evaluate(
        ([url, fields]) =>
          fetch(url, { method: 'POST', credentials: 'include', body: new URLSearchParams(fields) }).then((reply) =>
            reply.json(),
          ),
        [`${api.url}/auth${path}`, body],
      );
    expect((await post('/register', { username: 'ada', password: PASSWORD })).next).toBe('enrol');
    const hint = expect.stringContaining("sameSite: 'none'");
    expect((await post('/enrol', { consent: 'true' })).error).toMatchObject({ code: 'step_expired', hint });
    expect(api.errors).toMatchObject([{ message: hint }]);
    expect((await browser(api).post('/enrol', { consent: true })).body.error.hint).toBeUndefined();
  });

  it.each([
    ['with signin.js', {}, '/auth/assets/signin.js', 303],
    ['with the referrer policy in the guide', { referrerPolicy: { policy: 'same-origin' } }, '', 303],
    ['with neither', {}, '', 403],
  ])('under helmet on plain HTTP, %s', async (_how, options, script, status) => {
    const contentSecurityPolicy = { directives: { upgradeInsecureRequests: null } };
    const site = await startApp({}, { before: (app) => app.use(helmet({ contentSecurityPolicy, ...options })) });
    site.app.get('/form', (_req, res) => res.send(signInForm(script)));
    await site.auth.accounts.create({ username: 'ada', password: PASSWORD });
    // The app is its own proxy, since a browser treats localhost as if it were HTTPS.
    const page = await newPage({ proxy: { server: site.url } });
    await page.goto('http://staging.test/form');
    const [reply] = await Promise.all([page.waitForResponse('**/auth/login'), page.click('button')]);
    expect(reply.status()).toBe(status);
    if (status === 403) await page.getByText("referrerPolicy: { policy: 'same-origin' }").waitFor();
  });

  it.each([
    ['a hidden field', '<input type="hidden" name="_csrf" value="t0ken">'],
    ['a meta element', '<meta name="csrf-token" content="t0ken">'],
  ])('show the meter behind a CSRF check, with the token in %s', async (_where, token) => {
    const csrf = (req, _res, next) =>
      next(req.method === 'POST' && req.get('x-csrf-token') !== 't0ken' ? new Error('CSRF token missing') : undefined);
    const site = await startApp(
      {},
      { after: (app) => app.use(express.json(), csrf).use('/meter', passwordPolicy().widget) },
    );
    const form = `<form>${token}<input name="password" data-keygait-meter></form><script src="/meter/assets/meter.js"></script>`;
    site.app.get('/form', (_req, res) => res.send(form));
    const page = await newPage();
    await page.goto(`${site.url}/form`);
    await page.fill('[name=password]', PASSWORD);
    await page.locator('.keygait-meter[data-acceptable=true]').waitFor();
  });
});
