import { describe, expect, it } from 'vitest';
import { keygait } from '../../src/index.js';
import { SECRET, startApp, tokenOf } from '../support/app.js';
import { browser, PASSWORD, signUp, thief } from '../support/people.js';

const newcomer = { username: 'newcomer', password: PASSWORD };

describe('registration', () => {
  it('takes an invitation once, and gives its roles', async () => {
    const site = await startApp({ registration: 'invite', mail: true });
    expect((await browser(site).post('/register', newcomer).expect(403)).body.error.code).toBe('registration_closed');
    await browser(site)
      .post('/register', { ...newcomer, invite: 'made-up' })
      .expect(400);
    const link = await site.auth.accounts.invite({ roles: ['admin'], email: 'first@example.org' });
    expect(await site.takeMail('invite')).toMatchObject({ to: 'first@example.org', link });

    await browser(site)
      .post('/register', { username: 'owner', password: 'weak', invite: tokenOf(link) })
      .expect(422);
    expect((await signUp(site, { invite: tokenOf(link) })).user.roles).toEqual(['admin']);
    await browser(site)
      .post('/register', { ...newcomer, invite: tokenOf(link) })
      .expect(400);
  });

  it('takes nobody when closed', async () => {
    const site = await startApp({ registration: 'closed' });
    await browser(site)
      .post('/register', { ...newcomer, invite: tokenOf(await site.auth.accounts.invite()) })
      .expect(403);
  });

  it("asks the app's hook, and never takes roles or an id from the body", async () => {
    const beforeRegister = ({ fields }) => {
      if (fields.team === 'broken') throw new Error('the hook failed');
      return fields.team ? undefined : 'Name your team.';
    };
    const site = await startApp({ beforeRegister });
    const seen = [];
    site.auth.on('register', ({ fields }) => seen.push(fields));
    const refused = await browser(site).post('/register', newcomer).expect(403);
    expect(refused.body.error).toEqual({ code: 'registration_refused', message: 'Name your team.' });
    await browser(site)
      .post('/register', { ...newcomer, team: 'broken' })
      .expect(500);
    expect(await site.auth.accounts.find('newcomer')).toBeUndefined();

    const { user } = await signUp(site, { team: 'blue', again: PASSWORD, roles: ['admin'], id: '1' });
    expect(user.roles).toEqual([]);
    expect(user.id).not.toBe('1');
    expect(seen).toEqual([{ team: 'blue', roles: ['admin'], id: '1' }]);
  });
});

describe('auth.accounts', () => {
  it('grants and revokes roles, with effect on open sessions', async () => {
    const site = await startApp(
      {},
      { after: (app, auth) => app.get('/staff', auth.requireRole('staff'), (_req, res) => res.end()) },
    );
    const { client } = await signUp(site);
    await browser(site).agent.get('/staff').expect(401);
    await client.agent.get('/staff').expect(403);
    await site.auth.accounts.grant('OWNER', 'staff');
    await client.agent.get('/staff').expect(200);
    await site.auth.accounts.revoke('owner', 'staff');
    await client.agent.get('/staff').expect(403);
    await expect(site.auth.accounts.grant('nobody', 'staff')).rejects.toMatchObject({ code: 'not_found' });
  });

  it('disables, enables, unlocks, re-enrols, lists and deletes', async () => {
    const site = await startApp();
    const { accounts } = site.auth;
    const owner = await signUp(site);
    await accounts.disable('owner');
    expect(await owner.client.isSignedIn()).toBe(false);
    expect((await owner.signIn(browser(site)).expect(403)).body.error.code).toBe('account_disabled');
    await accounts.enable({ id: owner.user.id });

    for (const n of [1, 2, 3]) await owner.signIn(browser(site), thief(n));
    await accounts.unlock('owner');
    expect((await owner.signIn(browser(site))).body.next).toBe('done');
    await accounts.reenrol('owner');
    expect((await owner.signIn(browser(site))).body.next).toBe('code');

    const listed = [];
    for await (const account of accounts.list()) listed.push(account);
    expect(listed).toMatchObject([{ username: 'owner', enrolled: true, disabled: false }]);
    await accounts.delete('owner');
    await owner.signIn(browser(site)).expect(401);
  });
});

it('reports events, and a listener that fails changes nothing', async () => {
  const site = await startApp();
  const log = [];
  for (const event of ['register', 'factorAdded', 'signIn', 'signInFailed', 'signOut']) {
    site.auth.on(event, ({ user, by, at, factor }) =>
      log.push([event, user?.username, by ?? at ?? factor].join(' ').trim()),
    );
  }
  site.auth.on('signIn', () => Promise.reject(new Error('the listener failed')));
  const owner = await signUp(site);
  await owner.client.post('/logout');
  await browser(site).post('/login', { username: 'owner', password: 'wrong' });
  await owner.signIn(browser(site), thief());
  expect(log).toEqual([
    'register owner',
    'factorAdded owner password',
    'signIn owner enrolled',
    'signOut owner',
    'signInFailed owner password',
    'signInFailed owner rhythm',
  ]);
  expect(site.errors).toMatchObject([{ message: 'the listener failed' }]);
});

it.each([
  [{ secret: undefined }, /KEYGAIT_SECRET.*randomBytes/],
  [{ secret: 'short' }, /"secret.0".*32/],
  [{ databse: 'x' }, /no "databse".*database/],
  [{ database: 'mysql://host/db' }, /SQLite path or a postgres/],
  [{ rhythm: { mode: 'off' } }, /"rhythm.mode".*'enforce', 'monitor'/],
  [{ rhythm: { strictness: -1e9 } }, /"rhythm.strictness"/],
  [{ limits: { hashQueue: 0 } }, /"limits.hashQueue"/],
  [{ basePath: 'auth/' }, /"basePath".*'\/auth'/],
  [{ sendMail() {} }, /"origin".*sendMail/],
  [{ trustedOrigins: ['*'] }, /"trustedOrigins.0"/],
  [{ password: { minLenght: 3 } }, /minLength/],
])('refuses the options %j at once, naming the fix', (options, message) => {
  expect(() => keygait({ secret: SECRET, database: ':memory:', ...options })).toThrow(message);
});
