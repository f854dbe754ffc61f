import { describe, expect, it } from 'vitest';
import { WEAK_IN_USE } from '../../src/flow/sign-in/monitor.js';
import { thresholdOf } from '../../src/rhythm/index.js';
import { countRefusal } from '../../src/store/attempts.js';
import { signUp } from '../support/people.js';
import { addHistories, addTemplates, failThrice, REJECTED, startConsole, wordsOf } from './admin.js';

const times = (count, fields = {}) => Array(count).fill(fields);

/** 20 owners with 4 sign-ins each, of which 2 in all were rejected. */
const addRegulars = (site, fields = {}) =>
  addHistories(site, 'regular', 20, (n) => [{ ...(n < 2 && REJECTED), ...fields }, ...times(3, fields)]);

describe('the overview', () => {
  it('says who was troubled and where, though they are too few for a rate, and what to do', async () => {
    const { site, admin, read } = await startConsole();
    await addRegulars(site);
    const touch = { device: 'touch' };
    await addHistories(site, 'phone', 3, () => [...times(4, { ...REJECTED, ...touch }), ...times(4, touch)]);
    await failThrice(site, await signUp(site));
    site.skip(11 * 60_000);

    const { summary, splits } = await read('/admin');
    expect(splits.find(({ value }) => value === 'touch').observed.tooFew).toBe(true);
    expect(summary.nextStep).toBe('helpTouch');
    const words = await wordsOf(admin, '/admin');
    expect(words).toContain(
      '5 owners were troubled: their typing rhythm was not recognised in 14 of the site’s 104 sign-ins',
    );
    expect(words).toContain('12 of the failures were on touch screens, where 50.0% of sign-ins failed.');
    expect(words).toContain('One sign-in had the right password and did not get in.');
    expect(words).toContain('One account is under attack now.');
    expect(words).toContain('Too few None yet Needs 30 sign-ins, from at least 5 accounts');
    expect(words).toContain('Needs 5 accounts that have enrolled their rhythm');

    const { users } = await read('/admin/users?list=rejected');
    expect(users.map(({ attempts, onTouch }) => `${onTouch}/${attempts}`).join(' ')).toBe('4/4 4/4 4/4 0/1 0/1');
    expect(await wordsOf(admin, `/admin/user?id=${users[0].id}`)).toMatch(
      /Often rejected .* 4 of their last 8 .* add a passkey/,
    );
    expect(await wordsOf(admin, `/admin/user?id=${users[4].id}`)).toContain('in good order');
  });

  it('gives each kind of browser its own rates', async () => {
    const { site, admin, read } = await startConsole();
    await addRegulars(site);
    const away = { browser: 'new' };
    await addHistories(site, 'away', 20, () => [{ ...REJECTED, ...away }, ...times(3, away)]);
    await addTemplates(site, 'typist', 8);

    const { browsers, far, summary } = await read('/admin');
    expect([browsers.known.frr.rate, browsers.new.frr.rate]).toEqual([0.025, 0.25]);
    expect(browsers.known.far.person.rate).toBeGreaterThan(browsers.new.far.person.rate);
    for (const { far } of Object.values(browsers)) expect(far.script).toMatchObject({ tooFew: false, source: 'model' });
    expect(far.modelled).toEqual(browsers.new.far.modelled);
    expect(summary.troubled.mostly).toMatchObject({ where: 'newBrowser', rejections: 20 });
    expect(await wordsOf(admin, '/admin')).toMatch(
      /get into (under )?[\d.]+% of accounts, and a script that fakes typing into (under )?[\d.]+%\. These are rough estimates/,
    );
  });

  it('says of each rate whether it is fine, and acts on one that is high', async () => {
    const { site, admin, read } = await startConsole();
    await addHistories(site, 'home', 40, () => times(6));
    await addHistories(site, 'away', 20, (n) => times(2, { ...(n < 8 && REJECTED), browser: 'new' }));
    const words = await wordsOf(admin, '/admin');
    expect(words).toMatch(/Known browsers .* Up to 10% is fine\. 0\.0% Fine .* Up to 25% is fine\. 40\.0% High/);
    expect((await read('/admin')).summary.nextStep).toBe('helpRejected');

    await addTemplates(site, 'lenient', 8, { threshold: -6 });
    expect((await read('/admin')).summary.nextStep).toBe('raiseStrictness');
    expect(await wordsOf(admin, '/admin')).toMatch(/Up to 2% is fine\. [\d.]+% High/);
  });

  it('does not advise a lower strictness on the word of a few accounts, and warns where one is chosen', async () => {
    const { site, admin, read } = await startConsole({ rhythm: { strictness: 1 } });
    const pages = ['/admin/threshold', '/admin/threshold/confirm?threshold=0'];
    await addRegulars(site, { strictness: 1 });
    for (const path of pages) expect(await wordsOf(admin, path)).not.toContain('sway these rates');

    await addHistories(site, 'few', 2, () => times(10, { ...REJECTED, strictness: 1 }));
    expect(await read('/admin')).toMatchObject({
      frr: { observed: { rate: 0.22 } },
      summary: { nextStep: 'helpRejected' },
    });
    for (const path of pages) expect(await wordsOf(admin, path)).toContain('sway these rates');
  });

  it('says how many are needed on every page that has too few', async () => {
    const { admin } = await startConsole();
    for (const path of ['/admin', '/admin/details', '/admin/threshold', '/admin/threshold/confirm?threshold=1']) {
      const rests = (await wordsOf(admin, path)).split(/Too few(?! Too few)/).slice(1);
      expect(rests.length, path).toBeGreaterThan(0);
      const explained = path.includes('confirm') ? rests.slice(-1) : rests;
      for (const rest of explained) expect(rest, path).toMatch(/needs (about )?\d+/i);
    }
  });

  it("shows the forecast after the strictness is raised, and never the old one's FRR", async () => {
    const { site, admin, read } = await startConsole();
    const scoreAt = (strictness) => ({ score: thresholdOf(strictness, 'known') });
    await addHistories(site, 'owner', 20, (n) => [n < 4 ? REJECTED : scoreAt(1), ...times(3, scoreAt(n / 2))]);
    const { points } = (await read('/admin/threshold')).curves;
    const forecast = points.find(({ threshold }) => threshold === 2.3).known.frr;
    expect((await read('/admin')).browsers.known).toMatchObject({ frr: { rate: 0.05 }, frrForecast: null });

    await admin.post('/admin/threshold', { threshold: 2.3, confirm: true }).expect(200);
    const raised = await read('/admin');
    expect(forecast.rate).toBeGreaterThan(0.15);
    expect(raised.browsers.known).toMatchObject({ frr: { count: 0 }, frrForecast: forecast });
    expect(raised).toMatchObject({ frr: { observed: { count: 0 } }, leftOut: { otherStrictness: 80 } });
    expect(raised.summary.nextStep).toBe('lowerStrictness');
    const words = await wordsOf(admin, '/admin');
    expect(words).toMatch(new RegExp(`forecast [^%]* Up to 10% is fine. ${(100 * forecast.rate).toFixed(1)}%`));

    await addHistories(site, 'later', 20, () => [{ ...REJECTED, strictness: 2.3 }, { strictness: 2.3 }]);
    expect((await read('/admin')).browsers.known).toMatchObject({ frr: { rate: 0.5, count: 40 }, frrForecast: null });
  });

  it("keeps format 1's sign-ins in the FRR of all browsers until the strictness is changed", async () => {
    const { site, admin, read } = await startConsole();
    await addRegulars(site, { browser: null, strictness: null });
    expect(await read('/admin')).toMatchObject({
      frr: { observed: { events: 2, count: 80 } },
      browsers: { known: { frr: { count: 0 } }, new: { frr: { count: 0 } } },
    });
    await admin.post('/admin/threshold', { threshold: 1, confirm: true }).expect(200);
    expect(await read('/admin')).toMatchObject({ frr: { observed: { count: 0 } }, signIns: { judged: 80 } });
  });

  it("leaves one account's 100 sign-ins out of the FRR and its forecast, and says so", async () => {
    const { site, admin, read } = await startConsole();
    await addRegulars(site);
    await addHistories(site, 'busy', 1, () => times(100, REJECTED));
    const { frr, leftOut, curves } = await read('/admin');
    expect(frr.observed.rate).toBeLessThan(0.03);
    expect(curves.points.find(({ threshold }) => threshold === 0).frr.rate).toBeLessThan(0.04);
    expect(leftOut.busyAccounts).toBeGreaterThanOrEqual(100);
    expect(await wordsOf(admin, '/admin')).toContain('Some accounts signed in far more often than the rest');
  });

  it('says when a few accounts, or a flood of new ones, sway the FRR', async () => {
    const { site, admin, read } = await startConsole();
    await addRegulars(site);
    expect((await read('/admin/rates')).frr.observed.without).toBeUndefined();
    await addHistories(site, 'few', 2, () => times(10, REJECTED));
    const swayed = (await read('/admin/rates')).frr.observed;
    expect(swayed).toMatchObject({ rate: 0.22, without: { accounts: 'few' } });
    expect(swayed.without.rate).toBeLessThan(0.03);

    await addHistories(site, 'flood', 100, () => times(2, { newAccount: 1 }));
    expect((await read('/admin/rates')).frr.observed.without).toEqual({ accounts: 'new', rate: 0.22 });
    expect(await wordsOf(admin, '/admin')).toContain('Without accounts under a week old it is 22.0%.');
  });

  it("begins on the site's first day", async () => {
    const { site, read } = await startConsole();
    const today = new Date(site.now()).toISOString().slice(0, 10);
    for (const query of ['', '?days=30'])
      expect(await read(`/admin${query}`)).toMatchObject({ since: today, trend: [{ date: today }] });
  });

  it('counts weak passwords in use apart from refused ones', async () => {
    const { site, admin, read } = await startConsole();
    await addHistories(site, 'watched', 1, () => times(2, { outcome: 'monitored', monitor: 1 }));
    await countRefusal((await site.store()).db, [WEAK_IN_USE], site.now());
    const { refusals, summary } = await read('/admin');
    expect([refusals, summary.weakPasswordSignIns, summary.nextStep]).toEqual([[], 1, 'keepMonitoring']);
    expect(await wordsOf(admin, '/admin')).toContain('Sign-ins with a weak password 1 ');
  });
});
