import { describe, expect, it } from 'vitest';
import { TEMPLATES_SAMPLED } from '../../src/admin/rates/far-estimate.js';
import { SHEETS } from '../../src/admin/rates/sheets.js';
import { groupName, readGroup } from '../../src/factors/rhythm/cohort.js';
import { templateName, toBytes } from '../../src/factors/rhythm/templates.js';
import { adminRoutes } from '../../src/http/routes/admin/index.js';
import { enrol, simulateTypist, thresholdOf } from '../../src/rhythm/index.js';
import { saveAttempt } from '../../src/store/attempts.js';
import { loadSecrets } from '../../src/store/secrets.js';
import { DAY_MS } from '../../src/time.js';
import { startApp } from '../support/app.js';
import { browser, enrolText, PASSWORD, signUp, thief, typist } from '../support/people.js';
import { addAccount, attempt, failThrice, REJECTED, startConsole } from './admin.js';

describe('the console', () => {
  it('is for admins only, on every route', async () => {
    const site = await startApp();
    const owner = await signUp(site);
    const halfway = await failThrice(site, owner);
    await site.auth.accounts.grant('owner', 'admin');
    const user = await signUp(site, { username: 'user' });
    for (const { method, path } of adminRoutes) {
      const ask = (client) => (method === 'GET' ? client.get(path) : client.post(path));
      const statuses = [await ask(browser(site)), await ask(halfway), await ask(user.client)].map(
        ({ status }) => status,
      );
      expect(statuses, path).toEqual([401, 401, 403]);
    }
  });

  it('keeps the shape of its rates while there is too little to tell', async () => {
    const { read } = await startConsole();
    const { frr, far } = await read('/admin/rates');
    const nothing = { rate: null, count: 0, low: 0, high: 1, tooFew: true };
    expect(frr.observed).toMatchObject({ ...nothing, source: 'completed' });
    expect(far.measured).toMatchObject({ ...nothing, source: 'other_users' });
    expect(far.modelled).toMatchObject({ count: 100, tooFew: true, source: 'model' });
    expect((await read('/admin')).eer).toBeNull();
  });

  it('counts a code after failed rhythm as a false reject, and keeps abandoned sign-ins apart', async () => {
    const { site, admin, codes, read, csv } = await startConsole();
    const owner = await signUp(site);
    for (let i = 0; i < 3; i++) await owner.signIn(owner.client).expect(200);
    await failThrice(site, owner);
    expect((await read('/admin/rates')).signIns).toMatchObject({ judged: 3, abandoned: 0, underWay: 1 });

    // The stranger spent the tries, so this code follows no failure of the owner's.
    const back = browser(site);
    await owner.signIn(back);
    await back.post('/verify', { code: owner.codes[0] }).expect(200);
    await (await failThrice(site, owner, back)).post('/verify', { code: owner.codes[1] }).expect(200);
    site.skip(11 * 60_000);

    const rates = await read('/admin/rates');
    expect(rates.frr.observed).toMatchObject({ rate: 0.25, events: 1, count: 4, tooFew: true });
    expect(rates.signIns).toMatchObject({ judged: 4, unjudged: 3, abandoned: 1, leftUntried: 0, underWay: 0 });
    expect(await read('/admin')).toMatchObject(rates);
    expect((await csv('/admin/rates.csv'))[0]).toMatchObject({ figure: 'frr.observed', rate: '0.25', count: '4' });

    const { attempts } = await read(`/admin/user?id=${owner.user.id}`);
    const find = (outcome) => attempts.findLast((each) => each.outcome === outcome).at;
    await admin
      .post('/admin/user/label', { id: owner.user.id, at: find('open'), label: 'owner', code: codes[0] })
      .expect(200);
    await back.post('/account/not-me', { at: find('match'), confirm: true }).expect(200);
    const labelled = await read('/admin/rates');
    expect(labelled.frr).toMatchObject({ observed: { events: 2, count: 4 }, confirmed: { events: 1, count: 1 } });
    expect(labelled.far.confirmed).toMatchObject({ events: 1, count: 1, source: 'reported' });
    expect(labelled.signIns).toMatchObject({ abandoned: 0, disowned: 1 });
  });

  it.for(['known', 'new'])(
    'counts an owner who fails, cancels and comes back with a code, in a %s browser',
    async (kind) => {
      const { site, read } = await startConsole();
      const owner = await signUp(site);
      const client = await failThrice(site, owner, kind === 'known' ? owner.client : browser(site));
      await client.post('/logout').expect(200);
      expect((await owner.signIn(client)).body.next).toBe('code');
      await client.post('/verify', { code: owner.codes[0] }).expect(200);
      site.skip(11 * 60_000);

      const { frr, browsers, signIns, summary } = await read('/admin');
      expect([frr.observed, browsers[kind].frr]).toMatchObject(Array(2).fill({ events: 1, count: 1 }));
      expect(signIns.abandoned).toBe(0);
      expect(summary).toMatchObject({ troubled: { owners: 1, atLeast: false }, stopped: { failed: 0 }, attacked: 0 });
      expect((await read('/admin/users?list=suspect')).users).toEqual([]);
      expect((await read('/admin/users?list=rejected')).users).toMatchObject([{ username: 'owner', attempts: 1 }]);
    },
  );

  it('counts one rejection where an owner spends their tries over two sign-ins', async () => {
    const { site, read } = await startConsole();
    const owner = await signUp(site);
    await owner.signIn(owner.client, thief(98)).expect(200);
    await owner.client.post('/logout').expect(200);
    await (await failThrice(site, owner, owner.client)).post('/verify', { code: owner.codes[0] }).expect(200);
    const { frr, signIns } = await read('/admin/rates');
    expect(frr.observed).toMatchObject({ events: 1, count: 1 });
    expect(signIns).toMatchObject({ restarted: 1, abandoned: 0, underWay: 0 });
  });

  it('measures phrase templates against the probes only, and never against their own owner', async () => {
    const { site, read } = await startConsole();
    const ids = [];
    // Everyone types alike, so any true comparison is an accept.
    const type = typist(7);
    const store = await site.store();
    const probes = () => readGroup(store, store.db, 'probes', 'keyboard');
    while (ids.length < 4 || (await probes()).length < 2) {
      const client = browser(site);
      await client.post('/register', { username: `user${ids.length}`, password: PASSWORD }).expect(201);
      const { phrase } = (await client.post('/enrol/start', { factor: 'phrase' })).body;
      ids.push((await enrolText(client, type, phrase)).user.id);
    }
    const { measured } = (await read('/admin/rates')).far;
    expect(measured.count).toBe((await probes()).length * (ids.length - 1));
    expect(measured.rate).toBeGreaterThan(0.5);

    await store.db.deleteFrom('keygait_secrets').where('name', '=', groupName('probes', 'keyboard')).execute();
    expect((await read('/admin/rates')).far.measured.count).toBe(0);
  });

  it('shows what enforcing would do, in monitor mode', async () => {
    const { site, read } = await startConsole({
      rhythm: { mode: ({ username }) => (username === 'admin' ? 'enforce' : 'monitor') },
    });
    const type = typist(3);
    const clients = { ready: browser(site), new: browser(site) };
    const signIn = (typing) =>
      clients.ready.post('/login', { username: 'ready', password: PASSWORD, sample: typing?.(PASSWORD) }).expect(200);
    for (const [username, client] of Object.entries(clients)) {
      await client.post('/register', { username, password: PASSWORD }).expect(201);
      await client.post('/enrol', { consent: true }).expect(200);
    }
    for (let i = 0; i < 8 + 3; i++) await signIn(type);
    await signIn(typist(4, { hold: 150, gap: 380 }));
    await signIn(null);

    const { monitor, frr } = await read('/admin/rates');
    expect(monitor.challenged).toMatchObject({ events: 1, count: 4, source: 'unlabelled' });
    expect(monitor.noSample).toMatchObject({ events: 3, count: 15 });
    expect(monitor.ready).toMatchObject({ events: 2, count: 3 });
    expect(frr.observed.count).toBe(0);
  });

  it('splits by day, device and text, over the period that is asked for', async () => {
    const { site, admin, adminId, read, csv } = await startConsole();
    const { db } = await site.store();
    const rejected = { ...REJECTED, score: thresholdOf(-2.5, 'known') };
    await saveAttempt(db, attempt(adminId, site.now() - 10 * DAY_MS, { ...rejected, device: 'touch' }));
    await saveAttempt(db, attempt(adminId, site.now() - 2 * DAY_MS, { text: 'phrase' }));
    await browser(site).post('/register', { username: 'weak', password: 'password' }).expect(422);

    const { trend, splits, enrolment, refusals } = await read('/admin');
    expect(trend.map(({ completed }) => completed).join('')).toBe('10000000101');
    expect(splits.map(({ value, observed }) => `${value} ${observed.rate}`)).toEqual([
      'keyboard 0',
      'touch 1',
      'password 1',
      'phrase 0',
    ]);
    expect(enrolment).toMatchObject({ accounts: 1, enrolled: 1, consented: 1 });
    expect(refusals).toContainEqual({ reason: 'common_password', count: 1 });
    expect((await read('/admin/rates?days=7')).frr.observed).toMatchObject({ events: 0, count: 1 });

    for (const table of Object.keys(SHEETS)) await admin.get(`/admin/overview.csv?table=${table}`).expect(200);
    expect(await csv('/admin/overview.csv?table=scores')).toContainEqual(
      expect.objectContaining({ score: '-3', owners: '1' }),
    );
    for (const query of ['days=0', 'days=x', 'days=1&days=2']) await admin.get(`/admin/rates?${query}`).expect(400);
  });

  it('answers a large site at once from a sample, says what is missing, and leaves out damaged templates', async () => {
    const { site, read } = await startConsole();
    const { db, sealer } = await site.store();
    const bytes = toBytes({
      template: await enrol(Array.from({ length: 8 }, simulateTypist(6, { seed: 1 }))),
      cohort: 0,
    });
    await db.transaction().execute(async (tx) => {
      for (let i = 0; i < TEMPLATES_SAMPLED + 20; i++) {
        const id = String(i).padStart(9, '0');
        await addAccount(tx, id);
        await (await loadSecrets(tx, sealer, id)).write(
          templateName('password', 'keyboard'),
          i ? bytes : Buffer.of(1),
          1,
        );
      }
    });
    expect((await read('/admin')).waiting).toBeGreaterThan(0);
    expect((await read('/admin/rates')).far.modelled).toMatchObject({
      count: 100 * (TEMPLATES_SAMPLED - 1),
      tooFew: false,
    });
    expect((await read('/admin')).waiting).toBe(0);
    expect(site.errors).toEqual([]);
  });
});
