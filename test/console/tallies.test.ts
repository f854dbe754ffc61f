import { describe, expect, it, onTestFinished } from 'vitest';
import { seeded } from '../../src/rhythm/random.js';
import { deleteAccount } from '../../src/store/accounts.js';
import { eraseScores, labelAttempt, saveAttempt } from '../../src/store/attempts.js';
import { binOf, clusterOf, foldChanges, readDays } from '../../src/store/daily-stats.js';
import { openStore } from '../../src/store/index.js';
import { prune } from '../../src/store/prune.js';
import { DAY_MS } from '../../src/time.js';
import { SECRET } from '../support/app.js';
import { freshDatabase } from '../support/database.js';
import { addAccount, attempt } from './admin.js';

async function open(database) {
  const store = await openStore(database, [SECRET]);
  onTestFinished(store.close);
  return store.db;
}

const keyOf = (day, { outcome, device, tries, matched, label, browser, strictness, newAccount }) =>
  [day, outcome, device, tries, matched, label, browser, strictness, newAccount].join();

async function fromAttempts(db) {
  const rows = await db.selectFrom('keygait_attempts').selectAll().execute();
  return rows
    .flatMap((row) => {
      const key = keyOf(Math.floor(row.at / DAY_MS), row);
      return [
        `${key} in ${clusterOf(row.accountId)}`,
        ...(row.score === null ? [] : [`${key} at ${binOf(row.score)}`]),
      ];
    })
    .sort();
}

async function fromTallies(db) {
  const repeat = (counts, name) => counts.flatMap((count, i) => Array(count).fill(name(i)));
  return (await readDays(db, 0))
    .flatMap(({ day, tallies }) =>
      tallies.flatMap((tally) => [
        ...repeat(tally.clusters, (i) => `${keyOf(day, tally)} in ${i}`),
        ...repeat(tally.bins, (i) => `${keyOf(day, tally)} at ${tally.firstBin + i}`),
      ]),
    )
    .sort();
}

describe('tallies', () => {
  it('agree with the attempts after any saving, labelling, erasing, deleting and pruning', async () => {
    const db = await open(await freshDatabase());
    const random = seeded(1);
    const pick = (list) => list[Math.floor(random() * list.length)];
    const moments = Array.from({ length: 30 }, (_, i) => Math.floor((20_000 + i / 3) * DAY_MS));
    const save = (tx, id) => {
      const fields = { outcome: pick(['open', 'match', 'code']), tries: pick([0, 1, 2, 3]), matched: pick([0, 1]) };
      const setting = { browser: pick(['known', 'new']), strictness: pick([0, 1.5]), newAccount: pick([0, 1]) };
      return saveAttempt(
        tx,
        attempt(id, pick(moments), { ...fields, ...setting, score: pick([null, -20, 40 * random() - 20]) }),
      );
    };
    const label = (tx, id) => labelAttempt(tx, id, pick(moments), pick(['owner', 'impostor', null]));
    const changes = [...Array(30).fill(save), ...Array(10).fill(label), eraseScores, deleteAccount];

    for (const attemptsBefore of [0, moments[4], moments[14]]) {
      await db.transaction().execute(async (tx) => {
        for (let i = 0; i < 900; i++) {
          const id = pick([...'abcdefgh']);
          await addAccount(tx, id);
          await pick(changes)(tx, id);
        }
      });
      await prune(db, { now: 0, loginsBefore: 0, attemptsBefore, browsersBefore: 0 });
      const expected = await fromAttempts(db);
      expect(expected.length).toBeGreaterThan(50);
      expect(await fromTallies(db)).toEqual(expected);
    }
    await prune(db, { now: 0, loginsBefore: 0, attemptsBefore: moments.at(-1) + 1, browsersBefore: 0 });
    expect(await readDays(db, 0)).toEqual([]);
  });

  it('count each sign-in once while two instances save and fold together', async () => {
    const database = await freshDatabase();
    const instances = [await open(database), await open(database)];
    await Promise.all(
      [...'abcdef'].map(async (id, n) => {
        const db = instances[n % 2];
        await addAccount(db, id);
        for (let at = 1; at <= 15; at++) {
          await saveAttempt(db, attempt(id, at, { outcome: 'open' }));
          await Promise.all([saveAttempt(db, attempt(id, at)), foldChanges(db)]);
        }
      }),
    );
    await foldChanges(instances[0]);
    expect(await fromTallies(instances[1])).toHaveLength(2 * 6 * 15);
    expect(await fromTallies(instances[1])).toEqual(await fromAttempts(instances[0]));
  });
});
