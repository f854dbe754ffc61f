import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { describeInChromium, typist as keyboardTypist, typeText } from '../support/browser.js';
import { freshDatabase, tempFolder } from '../support/database.js';
import { browser, enrolText, NEW_PASSWORD, PASSWORD, signUp, thief, typist } from '../support/people.js';
import { freePort, startProcess } from '../support/servers.js';
import { linkPackages, ROOT, SECRET } from './host.js';

/** Runs a copy of an example by its start script, with only the packages that its package.json lists. */
async function startExample(name) {
  const folder = tempFolder();
  const filter = (path) => !/node_modules$|\.sqlite/.test(path);
  cpSync(join(ROOT, 'examples', name), folder, { recursive: true, filter });
  const { dependencies, scripts } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  linkPackages(folder, dependencies);

  const [PORT, WEB_PORT] = [await freePort(), await freePort()];
  const env = { ...process.env, PORT, WEB_PORT, KEYGAIT_SECRET: SECRET, KEYGAIT_DATABASE: await freshDatabase() };
  const isUp = (output) => expect(output).toContain('Open http');
  const { stop, output } = await startProcess(process.execPath, scripts.start.split(' ').slice(1), isUp, {
    cwd: folder,
    env,
  });
  onTestFinished(() => stop());
  return { url: `http://localhost:${PORT}`, base: '/auth', home: /Open (\S+)/.exec(output())[1] };
}

it('the minimal example signs up, lets the owner in and holds a thief back', async () => {
  const site = await startExample('minimal');
  const [owner, client] = [await signUp(site), browser(site)];
  await client.agent.get('/').accept('html').expect('Location', '/auth/login?returnTo=%2F');
  await owner.signIn(client);
  await client.agent.get('/').expect(owner.user);
  await owner.signIn(client, thief());
  await client.agent.get('/').expect(401);
});

it('the own-users example follows a changed password and a removed user', async () => {
  const site = await startExample('own-users');
  const [client, type] = [browser(site), typist(1)];
  const post = (path, body = {}) => client.agent.post(path).type('form').send(body);
  await post('/signup', { username: 'ada', password: PASSWORD }).expect(200);
  const { recoveryCodes } = await enrolText(client, type, PASSWORD);
  await post('/password', { current: PASSWORD, password: 'password123' }).expect(422);
  await post('/password', { current: PASSWORD, password: NEW_PASSWORD }).expect(302);
  await client.agent.get('/').expect(200);
  await post('/logout');

  await post('/login', { username: 'ada', password: PASSWORD }).expect('Location', '/login?failed');
  expect((await post('/login', { username: 'ada', password: NEW_PASSWORD })).body.next).toBe('code');
  await client.post('/verify', { code: recoveryCodes[0] }).expect(200);
  await enrolText(client, type, NEW_PASSWORD);
  await client.agent.get('/').expect(200, /Signed in as ada/);
  const byRhythm = browser(site);
  const form = { username: 'ada', password: NEW_PASSWORD, sample: JSON.stringify(type(NEW_PASSWORD)) };
  expect((await byRhythm.agent.post('/login').type('form').send(form)).body.next).toBe('done');
  await byRhythm.agent.post('/leave').expect(403);
  await post('/leave').expect(302);
  await client.get('/me').expect(401);
});

describeInChromium('the examples in a browser', (newPage) => {
  const stranger = keyboardTypist({ seed: 2, hold: 150, gap: 380 });
  const button = (page, name) => page.getByRole('button', { name, exact: true });
  const heading = (page, name) => page.getByRole('heading', { name, level: 1 }).waitFor();

  async function enter(page, field, person, text = PASSWORD) {
    await field.focus();
    await typeText(page, text, person(text));
    await page.keyboard.press('Enter');
  }

  async function signIn(page, person) {
    await heading(page, 'Sign in');
    await page.waitForLoadState();
    await page.getByLabel('Username').fill('ada');
    await enter(page, page.getByLabel('Password'), person);
  }

  /** Gives the types of the messages that keygait's socket brings to the page. */
  function watchSocket(page) {
    const types = [];
    page.on('websocket', (socket) => {
      if (socket.url().endsWith('/auth/socket'))
        socket.on('framereceived', ({ payload }) => types.push(JSON.parse(payload).type));
    });
    return types;
  }

  it('own-users keeps its forms and socket.io, and gains the meter and the second factor', async () => {
    const [site, page] = [await startExample('own-users'), await newPage()];
    const [owner, messages] = [keyboardTypist({ seed: 1, hold: 75, gap: 150 }), watchSocket(page)];
    await page.goto(`${site.home}/signup`);
    await page.getByLabel('Username').fill('ada');
    const password = page.locator('[name=password]');
    await password.fill('password123');
    await page.locator('.keygait-meter[data-acceptable=false]').waitFor();
    await button(page, 'Sign up').click();
    await page.locator('p[role=alert]').first().waitFor();
    expect(await page.getByLabel('Username').inputValue()).toBe('ada');
    await password.fill(PASSWORD);
    await button(page, 'Sign up').click();

    await page.waitForURL('**/auth/enrol');
    await page.getByLabel('I agree').check();
    for (let made = 0; made < 4; made++) {
      await page.locator(`#progress[aria-valuenow="${made}"]`).waitFor({ state: 'attached' });
      await enter(page, page.locator('#text'), owner);
    }
    await page.waitForURL('**/auth/done*');
    await page.locator('form[action$="/continue"] button').first().click();
    await page.getByText('Pages open: 1').waitFor();
    expect(messages).toContain('step');

    await button(page, 'Sign out').click();
    await signIn(page, owner);
    await page.getByText('Signed in as ada').waitFor();
    await button(page, 'Sign out').click();
    await signIn(page, stranger);
    await page.waitForURL('**/auth/verify');
  }, 180_000);

  async function signUpInReact(page, site) {
    await page.goto(site.home);
    await button(page, 'Make an account').click();
    await heading(page, 'Sign up');
    await page.getByLabel('Username').fill('ada');
    await page.locator('[name=password]').fill(PASSWORD);
    await page.locator('.keygait-meter[data-acceptable=true]').waitFor();
    await button(page, 'Sign up').click();
    await heading(page, 'Your typing rhythm');
  }

  /** Makes the entries, saves the recovery codes and gives them. */
  async function enrolInReact(page, person, text = PASSWORD) {
    await page.getByLabel('I agree').check();
    for (let made = 0; made < 4; made++) {
      await page.locator('form[aria-busy=false]').getByText(`${made} of 4`).waitFor();
      await enter(page, page.getByLabel(/^Type/), person, text);
    }
    const codes = (await page.locator('pre').innerText()).split('\n');
    await page.getByLabel('I have saved').check();
    await button(page, 'Continue').click();
    await heading(page, 'Hello, ada');
    return codes;
  }

  it('react runs the whole flow from a second origin', async () => {
    const [site, page, strangers] = [await startExample('react'), await newPage(), await newPage()];
    const [owner, messages] = [keyboardTypist({ seed: 1, hold: 75, gap: 150 }), watchSocket(page)];
    expect(site.home).not.toBe(site.url);
    await signUpInReact(page, site);
    const codes = await enrolInReact(page, owner);
    expect(messages).toContain('step');

    await button(page, 'Sign out').click();
    await signIn(page, stranger);
    await button(page, 'Use a code').click();
    await page.getByLabel('recovery code').fill(codes[0]);
    await button(page, 'Check').click();
    await heading(page, 'Hello, ada');
    await page.reload();
    await button(page, 'Sign out').click();

    await strangers.goto(site.home);
    await signIn(strangers, stranger);
    await heading(strangers, 'Once more');
    await signIn(page, owner);
    await button(page, 'That was not me').click();
    await page.getByText('Change it now').waitFor();

    // A sign-in by rhythm is not fresh.
    await button(page, 'Change password').click();
    await page.getByLabel('Current password').fill(PASSWORD);
    await page.getByLabel('New password').fill(NEW_PASSWORD);
    await button(page, 'Change').click();
    await page.getByLabel('recovery code').fill(codes[1]);
    await button(page, 'Change').click();
    await button(page, 'Not now').click();
    await heading(page, 'Hello, ada');
  }, 180_000);

  it('react leads out of a silent API, a lapsed step and a pasted password', async () => {
    const [site, page] = [await startExample('react'), await newPage()];
    await page.route(`${site.url}/**`, (route) => route.abort());
    await page.goto(site.home);
    await heading(page, 'The server did not answer');
    await page.unrouteAll();
    await button(page, 'Try again').click();
    await heading(page, 'Sign in');

    await signUpInReact(page, site);
    await page.context().clearCookies({ name: 'keygait.sid' });
    await button(page, 'Use an authenticator app').click();
    await signIn(page, stranger);

    await page.getByLabel('I agree').check();
    await page.getByLabel('Type your password').fill(PASSWORD);
    await button(page, 'Next').click();
    await page.getByRole('alert').getByText('pasted').waitFor();
    await button(page, 'Use an authenticator app').click();
    await heading(page, 'Your authenticator app');
    await button(page, 'Type a phrase instead').click();
    expect(await page.getByLabel(/^Type: /).getAttribute('autocapitalize')).toBe('none');
    const { phrase } = await (await page.request.get(`${site.url}/auth/state`)).json();
    await enrolInReact(page, stranger, phrase);
  }, 180_000);
});
