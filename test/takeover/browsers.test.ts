import { describe, expect, it } from 'vitest';
import { thresholdOf } from '../../src/rhythm/index.js';
import { recentAttempts } from '../../src/store/attempts.js';
import { startApp } from '../support/app.js';
import { updateAccount } from '../support/database.js';
import { browser, enrolText, NEW_PASSWORD, PASSWORD, signUp, typist } from '../support/people.js';
import {
  accountOf,
  bodyOf,
  copyOf,
  DAY,
  errorOf,
  FAR_AWAY,
  matchIn,
  miss,
  proveIn,
  STALE,
  startWithOwner,
} from './scenes.js';

const kindOf = async (client, owner) => (await bodyOf(owner.signIn(client, null))).browser;

describe('a browser', () => {
  it('becomes known by the first enrolment or a strong proof, and never by a match', async () => {
    const { site, owner } = await startWithOwner();
    const [matched, proved] = [await matchIn(browser(site), owner), await proveIn(browser(site), owner)];
    await matchIn(matched, owner);
    expect((await accountOf(proved)).browsers).toHaveLength(2);
    expect([await kindOf(owner.client, owner), await kindOf(proved, owner)]).toEqual(['known', 'known']);
    expect(await kindOf(matched, owner)).toBe('new');
  });

  it('is known, and shown the codes, though the reply to its enrolment was lost', async () => {
    const site = await startApp();
    const [client, type] = [browser(site), typist(1)];
    await client.post('/register', { username: 'owner', password: PASSWORD }).expect(201);
    const withoutReply = copyOf(site, client);
    const { recoveryCodes } = await enrolText(client, type, PASSWORD);
    site.skip(STALE);

    const signIn = withoutReply.post('/login', { username: 'owner', password: PASSWORD, sample: type(PASSWORD) });
    expect(await bodyOf(signIn)).toMatchObject({ next: 'done', recoveryCodes });
  });

  it('passes nothing to whoever planted or copied its token before the proof', async () => {
    const { site, owner } = await startWithOwner();
    const planter = await matchIn(browser(site, FAR_AWAY), owner);
    const victim = await proveIn(copyOf(site, planter, /browser/), owner, { remember: true });
    expect(await kindOf(planter, owner)).toBe('new');
    expect(await bodyOf(owner.signIn(victim, null))).toMatchObject({ next: 'done' });
  });

  it('can be forgotten from a known browser, which signs it out, and not from a match in a new one', async () => {
    const { site, owner } = await startWithOwner();
    const [laptop, intruder] = [await proveIn(browser(site), owner), await matchIn(browser(site), owner)];
    const { id } = (await accountOf(laptop)).browsers.find(({ current }) => current);
    expect(await errorOf(intruder.post('/account/browsers/forget', { id }))).toBe('proof_required');

    await owner.client.post('/account/browsers/forget', { id }).expect(200);
    expect(await laptop.isSignedIn()).toBe(false);
    expect(await kindOf(laptop, owner)).toBe('new');
  });

  it('stays known and remembered for each account that uses it, and for no other', async () => {
    const { site, owner } = await startWithOwner();
    const [second, third] = [await signUp(site, { username: 'second' }), await signUp(site, { username: 'third' })];
    const shared = browser(site);
    for (const each of [owner, second]) await proveIn(shared, each, { remember: true });
    for (const each of [owner, second]) expect(await bodyOf(each.signIn(shared, null))).toMatchObject({ next: 'done' });
    expect(await kindOf(shared, third)).toBe('new');

    site.skip(31 * DAY);
    expect(await bodyOf(owner.signIn(shared, null))).toMatchObject({ next: 'retype', browser: 'known' });
  });
});

it('refuses in a new browser an entry that is just good enough in a known one', async () => {
  const { site, owner } = await startWithOwner();
  const [{ db }, sample] = [await site.store(), owner.type(PASSWORD)];
  const signIn = (client) => bodyOf(owner.signIn(client, () => sample));
  // A strictness that nothing passes gives the entry's score, and teaches the template nothing.
  await updateAccount(db, owner.user.id, { threshold: 100 });
  expect(await signIn(owner.client)).toMatchObject({ reason: 'no_match' });
  const [{ score }] = await recentAttempts(db, owner.user.id, 1);
  await site.auth.accounts.unlock('owner');
  await updateAccount(db, owner.user.id, { threshold: score - 0.1 - thresholdOf(0, 'known') });

  expect(await signIn(browser(site))).toMatchObject({ reason: 'no_match' });
  expect(await signIn(owner.client)).toMatchObject({ next: 'done' });
});

describe('tries', () => {
  it("are a known browser's own, whatever strangers have spent", async () => {
    const { site, owner } = await startWithOwner();
    const laptop = await proveIn(browser(site), owner);
    await miss(browser(site, FAR_AWAY), owner, 2);
    await matchIn(owner.client, owner);
    await miss(browser(site, FAR_AWAY), owner, 1);
    expect(await miss(laptop, owner, 3)).toMatchObject({ next: 'code', reason: 'tries_spent' });
    expect(await miss(owner.client, owner, 1)).toMatchObject({ next: 'retype', triesLeft: 2 });
  });

  it('are 3 for all new browsers together', async () => {
    const { site, owner } = await startWithOwner();
    const left = [];
    for (const n of [1, 2, 3]) left.push((await miss(browser(site, `198.51.100.${n}`), owner, 1)).triesLeft);
    expect(left).toEqual([2, 1, 0]);
    expect(await bodyOf(owner.signIn(browser(site)))).toMatchObject({ next: 'code', reason: 'tries_spent' });
  });

  it('do not come back to a thief when the owner signs in, by a match or a code, here or elsewhere', async () => {
    const { site, owner } = await startWithOwner();
    const stranger = browser(site, FAR_AWAY);
    await miss(stranger, owner, 3);
    const signIns = [
      () => matchIn(owner.client, owner),
      () => proveIn(owner.client, owner),
      () => proveIn(browser(site), owner),
      () => site.skip(400 * DAY),
    ];
    for (const signIn of signIns) {
      await signIn();
      expect(await bodyOf(owner.signIn(stranger))).toMatchObject({ next: 'code', reason: 'tries_spent' });
    }
  });

  it('do not come back by a match in a new browser', async () => {
    const { site, owner } = await startWithOwner();
    const { db } = await site.store();
    const stranger = browser(site, FAR_AWAY);
    await miss(stranger, owner, 2);
    await updateAccount(db, owner.user.id, { threshold: -100 });
    await matchIn(stranger, owner);
    expect((await accountOf(stranger)).newBrowserTriesLeft).toBe(1);
    expect(await errorOf(stranger.post('/account/was-me'))).toBe('proof_required');
  });

  it.for([
    ['a match', (owner) => matchIn(owner.client, owner)],
    ['a strong proof', (owner) => proveIn(owner.client, owner)],
  ])('come back to a known browser with %s there', async ([, signIn]) => {
    const { site, owner } = await startWithOwner();
    await miss(owner.client, owner, 2);
    // Misses are pooled with the next try, and this test is not about whether it makes up for them.
    await updateAccount((await site.store()).db, owner.user.id, { threshold: -100 });
    await signIn(owner);
    expect((await bodyOf(owner.signIn(owner.client, null))).triesLeft).toBe(3);
  });

  it.for([
    ['a strong proof in the browser that spent them', ({ owner, spender }) => proveIn(spender, owner)],
    ['"that was me"', ({ owner }) => owner.client.post('/account/was-me').expect(200)],
    [
      'a new password',
      ({ owner }) =>
        owner.client.post('/account/password', { password: PASSWORD, newPassword: NEW_PASSWORD, code: owner.codes[0] }),
    ],
    ['an admin', ({ site }) => site.auth.accounts.unlock('owner')],
  ])('come back to new browsers with %s', async ([, giveBack]) => {
    const { site, owner } = await startWithOwner();
    const spender = browser(site);
    await miss(spender, owner, 3);
    expect((await accountOf(owner.client)).newBrowserTriesLeft).toBe(0);
    await giveBack({ site, owner, spender });
    expect((await accountOf(owner.client)).newBrowserTriesLeft).toBe(3);
  });
});
