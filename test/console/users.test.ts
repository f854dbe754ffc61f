import { describe, expect, it } from 'vitest';
import { fromBytes, templateName } from '../../src/factors/rhythm/templates.js';
import { blankAccount } from '../../src/store/accounts.js';
import { saveAttempt } from '../../src/store/attempts.js';
import { loadSecrets } from '../../src/store/secrets.js';
import { tokenOf } from '../support/app.js';
import { browser, NEW_PASSWORD, signUp } from '../support/people.js';
import { addAccount, attempt, failThrice, startConsole, wordsOf } from './admin.js';

const namesOf = ({ users }) => users.map(({ username }) => username);

describe('the list of users', () => {
  it('pages through and searches thousands, missing none', async () => {
    const { site, read, csv } = await startConsole();
    const { db } = await site.store();
    const names = Array.from({ length: 9000 }, (_, i) => `user${String(i).padStart(4, '0')}`);
    for (let i = 0; i < names.length; i += 1000) {
      const row = (id) => blankAccount({ id, username: id, usernameKey: id, source: 'import', createdAt: 1 });
      await db
        .insertInto('keygait_accounts')
        .values(names.slice(i, i + 1000).map(row))
        .execute();
    }
    await addAccount(db, 'Zoë_100%', { email: 'Zed@Example.org' });
    await addAccount(db, '77', { username: 'From The App', usernameKey: 'app\t77', source: 'app' });

    const found = [];
    for (let after = ''; after !== null;) {
      const page = await read(`/admin/users?q=00&after=${after}`);
      found.push(...namesOf(page));
      after = page.next;
    }
    expect(found).toEqual([...names.filter((name) => name.includes('00')), 'Zoë_100%']);
    const search = async (q) => namesOf(await read(`/admin/users?q=${encodeURIComponent(q)}`));
    for (const q of ['ZOË', '%', '_', 'zed@example']) expect(await search(q), q).toEqual(['Zoë_100%']);
    expect(await search('the app')).toEqual(['From The App']);
    expect(await search("' or 1=1 --")).toEqual([]);
    expect(new Set((await csv('/admin/users.csv')).map(({ id }) => id)).size).toBe(9003);
  });

  it('ranks those rejected most, and those whose password someone else seems to know', async () => {
    const { site, read } = await startConsole();
    const { db } = await site.store();
    const rejected = { outcome: 'code', tries: 3, matched: 0 };
    const stopped = { outcome: 'open', tries: 3, matched: 0 };
    const untried = { outcome: 'open', tries: 0, matched: 0, score: null };
    const histories = {
      steady: [{}, {}, { outcome: 'code', tries: 0, matched: 0 }],
      unlucky: [rejected, {}],
      unsteady: [rejected, rejected, { ...stopped, label: 'owner' }],
      attacked: [stopped, untried],
      taken: [{ label: 'impostor' }],
      newcomer: [untried],
    };
    for (const [id, history] of Object.entries(histories)) {
      await addAccount(db, id, id === 'newcomer' ? {} : { enrolled: 1, consentedAt: 1 });
      for (const [i, fields] of history.entries()) await saveAttempt(db, attempt(id, site.now() - 1000 * i, fields));
    }
    expect((await read('/admin/users?list=rejected')).users).toMatchObject([
      { username: 'unsteady', attempts: 3 },
      { username: 'unlucky', attempts: 1 },
    ]);
    expect((await read('/admin/users?list=suspect')).users).toMatchObject([
      { username: 'taken', attempts: 1, disowned: 1 },
      { username: 'attacked', attempts: 2, disowned: 0 },
    ]);
  });

  it("keeps users' text as text, in pages and in CSV", async () => {
    const { site, admin, csv } = await startConsole();
    const { db } = await site.store();
    const formulas = ['=1+1', '+1', '-1+1', '@SUM(A1)'];
    const [markup, awkward] = ['"><img src=x>', 'a,"b";=1'];
    for (const name of [...formulas, markup, awkward]) await addAccount(db, name);
    await saveAttempt(db, attempt(markup, site.now(), { agent: markup, score: -1.234 }));
    await admin.post('/admin/user/action', { id: markup, action: 'disable' }).expect(200);

    const id = encodeURIComponent(markup);
    for (const path of ['/admin/users', `/admin/users?q=${id}`, `/admin/user?id=${id}`, '/admin/audit']) {
      const { text } = await admin.page(path).expect(200);
      expect(text, path).toContain('&lt;img src=x&gt;');
      expect(text, path).not.toContain('<img');
    }
    expect((await csv('/admin/users.csv')).map(({ username }) => username).sort()).toEqual(
      [...formulas.map((name) => `'${name}`), markup, awkward, 'admin'].sort(),
    );
    expect(await csv(`/admin/user/attempts.csv?id=${id}`)).toMatchObject([{ agent: markup, score: '-1.2' }]);
    expect(await csv('/admin/audit.csv')).toMatchObject([{ action: 'disable', username: markup }]);
  });
});

describe("an account's state", () => {
  const wrongPasswords = async (site) => {
    for (let i = 0; i < 10; i++) await browser(site).post('/login', { username: 'owner', password: 'wrong' });
  };
  const wrongCodes = async (site, owner) => {
    const client = browser(site);
    await owner.signIn(client, null);
    for (let i = 0; i < 5; i++) await client.post('/verify', { code: '000000' }).expect(401);
  };
  const CASES = {
    'wrong passwords': [wrongPasswords, ['locked'], /Too many wrong passwords .* lifts by itself at .* Unlock/],
    'wrong codes': [wrongCodes, ['locked'], /Too many wrong codes .* Unlock/],
    "a stranger's tries": [failThrice, ['attacked', 'triesSpent'], /Under attack .* reset link .* in new browsers/],
    'tries in a known browser': [
      (site, owner) => failThrice(site, owner, owner.client),
      ['triesSpent'],
      /Tries spent .* in a known browser/,
    ],
    'being disabled': [(site) => site.auth.accounts.disable('owner'), ['disabled'], /is refused. Enable/],
  };

  it.for(Object.keys(CASES))('shows %s, on its page and in the lists, until an admin lifts it', async (cause) => {
    const [bringAbout, states, words] = CASES[cause];
    const { site, admin, read } = await startConsole();
    const owner = await signUp(site);
    const { id } = owner.user;
    const opening = async () => (await wordsOf(admin, `/admin/user?id=${id}`)).split('Sign-ins')[0];
    expect(await opening()).toContain('in good order');

    await bringAbout(site, owner);
    expect(await opening()).toMatch(words);
    expect((await read('/admin/users')).users.map((user) => user.states)).toEqual([[], states]);
    for (const list of ['locked', 'triesSpent', 'attacked', 'disabled']) {
      expect(namesOf(await read(`/admin/users?list=${list}`)), list).toEqual(states.includes(list) ? ['owner'] : []);
    }
    await admin.post('/admin/user/action', { id, action: states[0] === 'disabled' ? 'enable' : 'unlock' }).expect(200);
    expect((await read(`/admin/user?id=${id}`)).account.states).toEqual(states.filter((state) => state === 'attacked'));
  });

  it('is under attack from a stopped or reported sign-in until the password is changed', async () => {
    const { site, admin, codes, read } = await startConsole();
    const owner = await signUp(site);
    const attacked = async () => namesOf(await read('/admin/users?list=attacked'));
    site.skip(1000);
    await owner.signIn(browser(site), null).expect(200);
    expect(await attacked()).toEqual([]);
    site.skip(11 * 60_000);
    expect(await attacked()).toEqual(['owner']);

    const [{ at }] = (await read(`/admin/user?id=${owner.user.id}`)).attempts;
    await admin.post('/admin/user/label', { id: owner.user.id, at, label: 'impostor', code: codes[0] }).expect(200);
    expect(await attacked()).toEqual(['owner']);
    const token = tokenOf(await site.auth.accounts.reset('owner'));
    await browser(site).post('/reset', { token, password: NEW_PASSWORD }).expect(200);
    expect(await attacked()).toEqual([]);
  });
});

describe('CSV files', () => {
  it('have their header when they are empty', async () => {
    const { site, admin } = await startConsole();
    await addAccount((await site.store()).db, 'idle');
    const headers = {
      '/admin/users.csv?list=locked': 'id,username,',
      '/admin/audit.csv': 'id,at,admin,',
      '/admin/user/attempts.csv?id=idle': 'at,outcome,',
      '/admin/overview.csv?table=eer': 'rate,threshold,',
      '/admin/overview.csv?table=refusals': 'reason,count',
    };
    for (const [path, header] of Object.entries(headers)) {
      const lines = (await admin.get(path).expect(200)).text.trim().split('\n');
      expect(lines, path).toEqual([expect.stringMatching(`^${header}`)]);
    }
  });

  it('of attempts are named for their account', async () => {
    const { admin, adminId } = await startConsole();
    const { headers } = await admin.get(`/admin/user/attempts.csv?id=${adminId}`).expect(200);
    expect(headers['content-disposition']).toContain(`keygait-attempts-admin-${adminId}.csv`);
    await admin.get('/admin/user/attempts.csv?id=nobody').expect(404);
  });
});

describe('one user', () => {
  it("shows nothing of the password's length or timings", async () => {
    const { site, read } = await startConsole();
    const shapes = [];
    for (const password of ['vexing-Quartz 71', 'orbit-Walrus 58 thimble, and many more words']) {
      const owner = await signUp(site, { username: `user${shapes.length}`, password });
      await owner.signIn(browser(site)).expect(200);
      const details = await read(`/admin/user?id=${owner.user.id}`);
      expect(Object.keys(details.templates[0])).toEqual(['text', 'device', 'updatedAt', 'fitness']);
      expect(details.templates[0].fitness.length).toBeGreaterThan(1);
      shapes.push(JSON.stringify(details, (_, value) => (typeof value === 'object' ? value : typeof value)));
    }
    expect(shapes[0]).toBe(shapes[1]);
    expect(shapes[0]).not.toMatch(/"hold|gap|timings|length|hash/i);
  });

  it('can be unlocked, signed out, disabled, enabled and re-enrolled, each with an entry in the log', async () => {
    const { site, admin, adminId, read } = await startConsole();
    const owner = await signUp(site);
    const act = (action, more) => admin.post('/admin/user/action', { id: owner.user.id, action, ...more });
    const next = async () => (await owner.signIn(browser(site))).body.next;

    await failThrice(site, owner);
    expect(await next()).toBe('code');
    await act('unlock').expect(200);
    expect(await next()).toBe('done');
    await act('endSessions').expect(200);
    expect(await owner.client.isSignedIn()).toBe(false);
    await act('disable').expect(200);
    await owner.signIn(browser(site)).expect(403);
    await act('enable').expect(200);
    await act('reenrol').expect(200);
    expect(await next()).toBe('code');

    await act('delete').expect(400);
    await act('disable', { id: adminId }).expect(400);
    await act('disable', { id: 'nobody' }).expect(404);
    await site.auth.accounts.delete('owner');
    expect((await read('/admin/audit')).entries).toMatchObject(
      ['reenrol', 'enable', 'disable', 'endSessions', 'unlock'].map((action) => ({
        action,
        accountId: null,
        username: null,
      })),
    );
  });

  it("loses an accepted sign-in from the template once it is marked as someone else's", async () => {
    const { site, admin, read } = await startConsole();
    const owner = await signUp(site);
    const { id } = owner.user;
    const { db, sealer } = await site.store();
    const entries = async () =>
      fromBytes((await loadSecrets(db, sealer, id)).read(templateName('password', 'keyboard'))).template.entries;
    const before = await entries();
    const intruder = owner.client;
    await owner.signIn(intruder).expect(200);
    expect(await entries()).toHaveLength(before.length + 1);

    const [{ at }] = (await read(`/admin/user?id=${id}`)).attempts;
    await admin.post('/admin/user/label', { id, at: at + 1, label: 'impostor' }).expect(404);
    await admin.post('/admin/user/label', { id, at, label: 'impostor' }).expect(200);
    expect(await entries()).toEqual(before);
    expect(await intruder.isSignedIn()).toBe(false);
    expect((await read('/admin/audit')).entries).toMatchObject([
      { action: 'label', details: { signInAt: at, label: 'impostor' } },
    ]);
  });
});
