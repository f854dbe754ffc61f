import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import request from 'supertest';
import { describe, expect, it } from 'vitest';
import { testUsers } from '../../src/testing/index.js';
import { startApp } from '../support/app.js';
import { describeInChromium } from '../support/browser.js';
import { tempFolder } from '../support/database.js';
import { browser, PASSWORD, signUp } from '../support/people.js';
import { EXPRESSES, fileInGuide, linkPackages, runNode, startOwnUsersApp } from './host.js';

function addRoutes(app, auth, mount = '') {
  app.get(`${mount}/reports`, auth.requireRole('admin'), (_req, res) => res.send('Reports'));
  app.get(`${mount}/payout`, auth.requireFresh, (_req, res) => res.send('Payout'));
}

async function start(options = {}, setup = {}) {
  const site = await startApp(options, { after: (app, auth) => addRoutes(app, auth, setup.mount), ...setup });
  return { ...site, users: testUsers(site.auth), agent: () => request.agent(site.url) };
}

describe('with supertest', () => {
  it.each([
    ['the defaults', {}],
    ['monitor mode', { rhythm: { mode: 'monitor' } }],
    ['a strong proof at every sign-in', { requireStrongProof: () => true }],
    ['closed registration, no pages and mail', { registration: 'closed', pages: false, mail: true }],
    ['sign-in by email', { signInWith: 'email', mail: true }],
    ['a stopped clock', { clock: () => 1_900_000_000_000 }],
  ])('signs in with roles, and is fresh only when asked, under %s', async (_what, options) => {
    const { users, agent, errors } = await start(options);
    const [member, admin] = [agent(), agent()];
    const user = await users.create();
    expect(await users.signIn(member, user)).toMatchObject({ id: user.id });
    await member.get('/private').expect(200);
    await member.get('/reports').expect(403);
    await member.get('/payout').expect(403);
    await users.makeFresh(member);
    await member.get('/payout').expect(200);

    await users.signIn(admin, await users.create({ roles: ['admin'] }), { fresh: true });
    await admin.get('/reports').expect(200);
    await admin.get('/payout').expect(200);
    expect(errors).toEqual([]);
  });

  it('signs one user in past the limits and the codes that a person has, and at once', async () => {
    const { users, agent } = await start({ limits: { signInsPerAccount: 5 } });
    const [user, same] = [await users.create(), agent()];
    for (let i = 0; i < 12; i++) await users.signIn(i % 2 ? same : agent(), user);
    const agents = [agent(), agent(), agent(), agent()];
    await Promise.all(agents.map((each, i) => users.signIn(each, user, { fresh: i % 2 === 1 })));
    const replies = await Promise.all(agents.map((each) => each.get('/payout')));
    expect(replies.map(({ status }) => status)).toEqual([403, 200, 403, 200]);
  });

  it('signs in an account that was made in another way', async () => {
    const site = await start();
    await site.auth.accounts.create({ username: 'seeded', password: PASSWORD });
    for (const user of [{ username: 'seeded', password: PASSWORD }, await signUp(site)]) {
      const agent = site.agent();
      await site.users.signIn(agent, user);
      expect((await agent.get('/private')).body.username).toBe(user.username);
    }
  });

  it('finds the routes under a mount point and a base path', async () => {
    const site = await start({ basePath: '/id' }, { mount: '/shop' });
    const agent = site.agent();
    await site.users.signIn(agent, await site.users.create(), { fresh: true });
    await agent.get('/shop/payout').expect(200);
  });

  it('opens nothing: the password is still needed, and a code works once, for its own account', async () => {
    const site = await start();
    const [ada, ben] = [await site.users.create(), await site.users.create()];
    await expect(site.users.signIn(site.agent(), { ...ada, password: PASSWORD })).rejects.toThrow(
      'invalid_credentials',
    );
    await expect(site.users.passSecondFactor(site.agent(), ada)).rejects.toThrow('no sign-in under way');
    const code = await site.users.code(ada);
    for (const [{ username, password }, status] of [
      [ben, 401],
      [ada, 200],
      [ada, 401],
    ]) {
      const client = browser(site);
      expect((await client.post('/login', { username, password })).body.next).toBe('code');
      await client.post('/verify', { code }).expect(status);
    }
    await site.auth.accounts.disable(ada);
    await expect(site.users.signIn(site.agent(), ada)).rejects.toThrow('account_disabled');
  });

  it('says what is wrong with a test', async () => {
    const site = await start();
    const user = await site.users.create();
    expect(() => testUsers(site.app)).toThrow('takes what keygait() gave');
    await expect(site.users.signIn(request(site.url), user)).rejects.toThrow('request.agent(app)');
    await expect(testUsers(site.auth, { baseUrl: '/id' }).signIn(site.agent(), user)).rejects.toThrow('Set baseUrl');
    const missing = await site.users.code({ ...user, id: 'gone' }).catch((error) => error.message);
    expect(missing).toContain('no account {"id":"gone"}');
  });

  it.each(['enforce', 'monitor'])("passes the second factor of an app's own user, in %s mode", async (mode) => {
    const site = await startOwnUsersApp(EXPRESSES[0][1], { rhythm: { mode } });
    addRoutes(site.app, site.auth);
    const users = testUsers(site.auth);
    for (const fresh of [false, true, false]) {
      const client = browser(site);
      await site.signIn(client, null).expect(200);
      await users.passSecondFactor(client.agent, { id: 7 }, { fresh });
      await client.agent.get('/members').expect('"ada"');
      await client.agent.get('/payout').expect(fresh ? 200 : 403);
    }
    await expect(users.signIn(browser(site).agent, { username: 'ada' })).rejects.toThrow('passSecondFactor');
  });

  it('runs the tests in the guide', async () => {
    const folder = tempFolder();
    linkPackages(folder, { keygait: '', express: '', supertest: '' });
    writeFileSync(join(folder, 'package.json'), '{ "type": "module" }');
    for (const name of ['app.js', 'app.test.js']) writeFileSync(join(folder, name), fileInGuide('testing.md', name));
    const env = { KEYGAIT_DATABASE: ':memory:' };
    const { code, stdout } = await runNode(['--test', '--test-reporter=tap'], { cwd: folder, env });
    expect([code, stdout]).toEqual([0, expect.stringContaining('# pass 3')]);
  });
});

describeInChromium('with Playwright', (newPage) => {
  it('signs in a page, a context or its requests, from a second keygait on the same database', async () => {
    const site = await start();
    const users = testUsers((await startApp({ database: site.database })).auth);
    const user = await users.create({ roles: ['admin'] });
    for (const clientOf of [(page) => page, (page) => page.context(), (page) => page.request]) {
      const page = await newPage({ baseURL: site.url });
      await users.signIn(clientOf(page), user);
      await page.goto('/reports');
      expect(await page.innerText('body')).toBe('Reports');
    }
  });

  it('gives a code for the page that asks for a proof', async () => {
    const site = await start();
    const [page, user] = [await newPage({ baseURL: site.url }), await site.users.create()];
    await site.users.signIn(page, user);
    await page.goto('/payout');
    await page.locator('input[name=code]:visible').fill(await site.users.code(user));
    await page.keyboard.press('Enter');
    await page.waitForURL('**/payout');
    expect(await page.innerText('body')).toBe('Payout');
  });
});
