import { describe, expect, it } from 'vitest';
import { USUAL_STRICTNESS } from '../../src/admin/rates/what-if.js';
import { SCORE_RANGE, STRICTNESS, thresholdOf } from '../../src/rhythm/index.js';
import { startApp } from '../support/app.js';
import { browser, signUp } from '../support/people.js';
import { addHistories, REJECTED, startConsole, wordsOf } from './admin.js';

const LOOSE = SCORE_RANGE.min + 1;
const STALE_MS = 11 * 60_000;

describe('the strictness', () => {
  it('reaches another instance at its next try, is logged, and can be taken back', async () => {
    const { site, admin, read } = await startConsole();
    const other = await startApp({ database: site.database });
    const owner = await signUp(other);
    await admin.post('/admin/threshold', { threshold: SCORE_RANGE.max, confirm: true }).expect(200);
    expect((await owner.signIn(browser(other))).body.next).toBe('retype');
    expect(await read('/admin/rates')).toMatchObject({ threshold: SCORE_RANGE.max, far: { modelled: { rate: 0 } } });

    await admin.post('/admin/threshold', { threshold: null, confirm: true }).expect(200);
    expect((await owner.signIn(owner.client)).body.next).toBe('done');
    const { attempts } = await read(`/admin/user?id=${owner.user.id}`);
    expect(attempts.map(({ strictness }) => strictness)).toEqual([STRICTNESS.balanced, SCORE_RANGE.max, null]);
    expect(attempts.map(({ needed }) => needed)).toEqual([thresholdOf(0, 'known'), thresholdOf(SCORE_RANGE.max), null]);
    expect((await read('/admin/audit')).entries).toMatchObject([
      { admin: 'admin', action: 'thresholdCleared', details: { from: SCORE_RANGE.max, to: STRICTNESS.balanced } },
      { admin: 'admin', action: 'threshold', details: { from: STRICTNESS.balanced, to: SCORE_RANGE.max, far: 0 } },
    ]);
  });

  it('needs confirming outside the usual range, with nothing to measure', async () => {
    const { site, admin, adminId, read } = await startConsole();
    await (await site.store()).db.deleteFrom('keygait_secrets').where('name', 'like', 'template:%').execute();
    const { min, max } = USUAL_STRICTNESS;
    for (const path of ['/admin/threshold', '/admin/user/threshold']) {
      for (const threshold of [-14, min - 0.1, max + 0.1, 15, 20]) {
        const { body } = await admin.post(path, { id: adminId, threshold }).expect(409);
        expect(body.error.message).toContain('every preset');
      }
    }
    expect((await read('/admin/audit')).entries).toEqual([]);
    for (const threshold of [min, max]) await admin.post('/admin/threshold', { threshold }).expect(200);
  });

  it('needs a proof and a confirmation however the estimate has been steered, for the site and for one account', async () => {
    const { site, admin, codes, read } = await startConsole();
    const owner = await signUp(site);
    // With no template left in the sample, no estimate can object.
    await admin.post('/admin/user/action', { id: owner.user.id, action: 'disable' }).expect(200);
    await (await site.store()).db.deleteFrom('keygait_secrets').where('name', 'like', 'template:%').execute();
    site.skip(STALE_MS);
    for (const path of ['/admin/threshold', '/admin/user/threshold']) {
      for (const threshold of [-14, STRICTNESS.relaxed]) {
        const { body } = await admin.post(path, { id: owner.user.id, threshold, confirm: true }).expect(403);
        expect(body.error.code).toBe('proof_required');
      }
    }
    await admin.post('/admin/threshold', { threshold: -14, confirm: true, code: owner.codes[0] }).expect(401);
    await admin.post('/admin/threshold', { threshold: -14, code: codes[0] }).expect(409);
    expect((await read('/admin/rates')).threshold).toBe(STRICTNESS.balanced);

    // Copying the site's to one account is no way around it.
    await admin.post('/admin/threshold', { threshold: -14, confirm: true }).expect(200);
    await admin.post('/admin/user/threshold', { id: owner.user.id, threshold: -14 }).expect(409);
  });

  it('gives the expected FAR with a refusal, and applies once confirmed', async () => {
    const { admin, read } = await startConsole();
    const { error } = (await admin.post('/admin/threshold', { threshold: LOOSE }).expect(409)).body;
    expect(error.message).toContain(`About ${(100 * error.far).toFixed(1)}% of impostors`);
    await admin.form('/admin/threshold', { threshold: LOOSE, confirm: 'on' }).expect(303);
    expect((await read('/admin/rates')).far.modelled.rate).toBe(error.far);
    expect((await read('/admin')).summary.nextStep).toBe('raiseStrictness');
  });

  it('needs confirming within the usual range too, where it would reject many owners', async () => {
    const { site, admin } = await startConsole();
    const barely = { score: thresholdOf(0.5, 'known') };
    await addHistories(site, 'owner', 20, (n) => [n < 2 ? REJECTED : barely, barely]);
    const { error } = (await admin.post('/admin/threshold', { threshold: STRICTNESS.strict }).expect(409)).body;
    expect(error.message).toContain('of owners’ sign-ins would be rejected');
  });

  it("can be cleared where it equals the app's setting", async () => {
    const { admin } = await startConsole();
    const canClear = async () => (await wordsOf(admin, '/admin/threshold')).includes('Go back to the app’s setting');
    expect(await canClear()).toBe(false);
    await admin.post('/admin/threshold', { threshold: STRICTNESS.balanced, confirm: true }).expect(200);
    expect(await canClear()).toBe(true);
    await admin.form('/admin/threshold', { threshold: 'null', confirm: 'on' }).expect(303);
    expect(await canClear()).toBe(false);
  });

  it('refuses anything but a number in range, or null', async () => {
    const { admin } = await startConsole();
    const bad = [undefined, '', ' ', 'strict', true, [], [1], 'Infinity', SCORE_RANGE.min, SCORE_RANGE.max + 1];
    for (const threshold of bad) {
      const { status } = await admin.post('/admin/threshold', { threshold, confirm: true });
      expect(status, JSON.stringify(threshold)).toBe(400);
    }
  });

  it("can be an account's own", async () => {
    const { site, admin, read } = await startConsole();
    const owner = await signUp(site);
    const set = (body) => admin.post('/admin/user/threshold', { id: owner.user.id, confirm: true, ...body });
    await set({ threshold: SCORE_RANGE.max }).expect(200);
    expect((await owner.signIn(browser(site))).body.next).toBe('retype');
    await set({ threshold: LOOSE }).expect(200);
    expect((await read('/admin/rates')).far.modelled.rate).toBeGreaterThan(0.2);

    await set({ threshold: null, confirm: false }).expect(200);
    expect((await read(`/admin/user?id=${owner.user.id}`)).account.threshold).toBeNull();
    const { entries } = await read('/admin/audit');
    expect(entries.map(({ details }) => details.to)).toEqual([null, LOOSE, SCORE_RANGE.max]);
  });
});
