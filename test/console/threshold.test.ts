import { describe, expect, it } from 'vitest';
import { SCORE_RANGE, STRICTNESS } from '../../src/rhythm/index.js';
import { startApp } from '../support/app.js';
import { browser, signUp } from '../support/people.js';
import { startConsole } from './admin.js';

const LOOSE = SCORE_RANGE.min + 1;

describe('the threshold', () => {
  it('reaches another instance at its next try, is logged, and can be taken back', async () => {
    const { site, admin, read } = await startConsole();
    const other = await startApp({ database: site.database });
    const owner = await signUp(other);
    await admin.post('/admin/threshold', { threshold: SCORE_RANGE.max }).expect(200);
    expect((await owner.signIn(browser(other))).body.next).toBe('retype');
    expect(await read('/admin/rates')).toMatchObject({ threshold: SCORE_RANGE.max, far: { modelled: { rate: 0 } } });

    await admin.post('/admin/threshold', { threshold: null, confirm: true }).expect(200);
    expect((await owner.signIn(browser(other))).body.next).toBe('done');
    expect((await read('/admin/audit')).entries).toMatchObject([
      { admin: 'admin', action: 'thresholdCleared', details: { from: SCORE_RANGE.max, to: STRICTNESS.balanced } },
      { admin: 'admin', action: 'threshold', details: { from: STRICTNESS.balanced, to: SCORE_RANGE.max, far: 0 } },
    ]);
  });

  it('needs a confirmation and a code exactly where it lets in over 10%', async () => {
    const { site, admin, codes, read } = await startConsole();
    for (let seed = 1; seed <= 5; seed++) await signUp(site, { username: `user${seed}`, seed });
    const { points } = (await read('/admin/threshold')).curves;
    const safe = points.findIndex(({ modelled }) => modelled.rate <= 0.1);

    const refusal = await admin.post('/admin/threshold', { threshold: points[safe - 1].threshold }).expect(409);
    expect(refusal.body.error).toMatchObject({ code: 'confirmation_required', far: points[safe - 1].modelled.rate });
    expect((await read('/admin/rates')).threshold).toBe(STRICTNESS.balanced);
    expect((await read('/admin/audit')).entries).toEqual([]);

    await admin.post('/admin/threshold', { threshold: points[safe].threshold }).expect(200);
    await admin.post('/admin/threshold', { threshold: LOOSE, confirm: true }).expect(401);
    await admin.post('/admin/threshold', { threshold: LOOSE, confirm: true, code: 'wrong' }).expect(401);
    expect((await read('/admin/rates')).threshold).toBe(points[safe].threshold);
    await admin.form('/admin/threshold', { threshold: LOOSE, confirm: 'on', code: codes[0] }).expect(303);
    expect((await read('/admin/rates')).far.modelled.rate).toBeGreaterThan(0.5);
  });

  it('shows the new recovery codes of an admin who spends one of their last on it', async () => {
    const { admin, codes } = await startConsole();
    const apply = (code) => admin.form('/admin/threshold', { threshold: LOOSE, confirm: 'on', code });
    for (const code of codes.slice(0, 7)) await apply(code).expect(303);
    expect((await apply(codes[7]).expect(200)).text.match(/<li><code>/g)).toHaveLength(10);
  });

  it('needs one below the presets while there is nothing to measure', async () => {
    const { site, admin } = await startConsole();
    await (await site.store()).db.deleteFrom('keygait_secrets').where('name', 'like', 'template:%').execute();
    await admin.post('/admin/threshold', { threshold: STRICTNESS.relaxed - 0.1 }).expect(409);
    await admin.post('/admin/threshold', { threshold: STRICTNESS.relaxed }).expect(200);
  });

  it('refuses anything but a number in range, or null', async () => {
    const { admin } = await startConsole();
    for (const threshold of [
      undefined,
      '',
      ' ',
      'strict',
      true,
      [],
      [1],
      'Infinity',
      SCORE_RANGE.min,
      SCORE_RANGE.max + 1,
    ]) {
      const { status } = await admin.post('/admin/threshold', { threshold, confirm: true });
      expect(status, JSON.stringify(threshold)).toBe(400);
    }
  });

  it("can be an account's own, which takes a code when it is lower", async () => {
    const { site, admin, codes, read } = await startConsole();
    const owner = await signUp(site);
    const set = (body) => admin.post('/admin/user/threshold', { id: owner.user.id, ...body });
    await set({ threshold: SCORE_RANGE.max }).expect(200);
    expect((await owner.signIn(browser(site))).body.next).toBe('retype');

    await set({ threshold: LOOSE, code: codes[0] }).expect(409);
    await set({ threshold: LOOSE, confirm: true }).expect(401);
    await set({ threshold: LOOSE, confirm: true, code: owner.codes[0] }).expect(401);
    await set({ threshold: LOOSE, confirm: true, code: codes[0] }).expect(200);
    expect((await read('/admin/rates')).far.modelled.rate).toBeGreaterThan(0.3);

    await set({ threshold: null }).expect(200);
    expect((await read(`/admin/user?id=${owner.user.id}`)).account.threshold).toBeNull();
    expect((await read('/admin/audit')).entries.map(({ details }) => details.to)).toEqual([
      null,
      LOOSE,
      SCORE_RANGE.max,
    ]);
  });
});
