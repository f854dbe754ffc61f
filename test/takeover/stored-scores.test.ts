import { expect, it } from 'vitest';
import { fromBytes } from '../../src/factors/rhythm/templates.js';
import { thresholdOf, verify } from '../../src/rhythm/index.js';
import { recentAttempts } from '../../src/store/attempts.js';
import { updateAccount } from '../support/database.js';
import { browser, PASSWORD } from '../support/people.js';
import { startWithOwner, templateReader } from './scenes.js';

const toTenth = (score) => Math.floor(10 * score) / 10;

/** An entry whose score in a new browser differs by over two tenths with the password and without, in either direction. */
async function startWithEntry(sign) {
  const { site, owner } = await startWithOwner();
  const { db } = await site.store();
  const { template } = fromBytes(Buffer.from(await (await templateReader(site, owner))(), 'base64'));
  const entries = Array.from({ length: 300 }, (_, i) => {
    const { hold, gap } = owner.type(PASSWORD);
    const sample = { hold, gap: gap.map((ms, key) => Math.round(ms * (1 + ((i * key) % 7) * (i / 1500)))) };
    const [withText, without] = [PASSWORD, undefined].map((text) => verify(template, [sample], { text }).score);
    return { sample, withText, without };
  });
  const entry = entries.find(({ withText, without }) => sign * (withText - without) > 0.2);
  async function signInAt(threshold) {
    await updateAccount(db, owner.user.id, { threshold: threshold - thresholdOf() });
    await owner.signIn(browser(site), () => entry.sample).expect(200);
    return (await recentAttempts(db, owner.user.id, 1))[0];
  }
  return { ...entry, signInAt };
}

it.each([
  ['a match', -19, 1],
  ['a miss', 19, 0],
])('stores for %s in a new browser a score that cannot check a guess at the password', async (_, at, matched) => {
  const { without, signInAt } = await startWithEntry(-1);
  expect(await signInAt(at)).toMatchObject({ matched, score: toTenth(without) });
});

it("keeps a refused try's score under the threshold, though it would have passed with no text", async () => {
  const { withText, signInAt } = await startWithEntry(-1);
  const threshold = Math.ceil(10 * withText) / 10;
  expect(await signInAt(threshold)).toMatchObject({ matched: 0, score: expect.closeTo(threshold - 0.1, 6) });
});

it("keeps a match's score at the threshold, though it would have missed with no text", async () => {
  const { withText, signInAt } = await startWithEntry(1);
  const { matched, score } = await signInAt(withText - 0.001);
  expect([matched, score]).toEqual([1, toTenth(withText - 0.001)]);
});
