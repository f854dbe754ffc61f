import { setTimeout as sleep } from 'node:timers/promises';
import * as fc from 'fast-check';
import { advance, expectStored, landed, newLife, STEPS } from './life.js';

const PHASES = [...new Set(STEPS.map(({ phase }) => phase))];
const USERS = 4;

/**
 * Keeps four accounts moving through their lives, and calls `fail` during a request of each phase in turn, at a random
 * part of the time that the step last took. After `recover`, every account must be whole. `look` gives the store.
 */
export async function interruptLives(site, { times, fail, recover, look }) {
  const moments = await fc.sample(fc.noBias(fc.nat(1000)), { seed: 9, numRuns: times });
  const tookMs = STEPS.map(() => 20);
  const lives = Array.from({ length: USERS }, () => newLife(site));
  const finished = [];
  const figures = { acknowledged: 0, storedWhole: 0, notStored: 0, ...Object.fromEntries(PHASES.map((p) => [p, 0])) };

  for (const [round, moment] of moments.entries()) {
    let failing: Promise<void> | undefined;
    const live = async (_, i) => {
      for (;;) {
        const { done } = lives[i];
        const began = performance.now();
        if (STEPS[done].phase === PHASES[round % PHASES.length]) {
          failing ??= sleep((tookMs[done] * moment) / 1000).then(fail);
        }
        const problem = await advance(lives[i]);
        if (problem && !failing) throw new Error(`a request failed with no fault: ${problem.text ?? problem}`);
        if (problem) return;
        tookMs[done] = performance.now() - began;
        figures.acknowledged += 1;
        if (lives[i].done === STEPS.length) finished.push(...lives.splice(i, 1, newLife(site)));
      }
    };
    await Promise.all(lives.map(live));
    await failing;
    await recover();
    await look(async (store) => {
      for (const [i, life] of lives.entries()) {
        figures[STEPS[life.done].phase] += 1;
        const whole = await landed(store, life);
        figures[whole ? 'storedWhole' : 'notStored'] += 1;
        if (whole) lives[i] = newLife(site);
      }
    });
  }

  await look(async (store) => {
    for (const life of finished) await expectStored(store, life);
  });
  return { ...figures, finished: finished.length };
}
