import { below, type Random } from '../../rhythm/random.js';
import type { Sample } from '../../rhythm/types.js';

/** The step of Firefox's timers under resistFingerprinting, in milliseconds. */
const COARSE_TICK = 1000 / 60;

export function mapTimings(sample: Sample, change: (ms: number) => number): Sample {
  const changed = (ms: number | null): number | null => (ms === null ? null : Math.max(0, change(ms)));
  return { hold: sample.hold.map(changed), gap: sample.gap.map(changed) };
}

/** As a phone's browser records it. */
export function withoutHolds(sample: Sample): Sample {
  return { hold: sample.hold.map(() => null), gap: sample.gap };
}

/** As a browser with a coarse clock records it: each press and release falls on a tick. */
export function withCoarseTimer(sample: Sample, random: Random): Sample {
  let pressed = random() * COARSE_TICK;
  const presses = [pressed];
  for (const gap of sample.gap) {
    pressed += gap ?? 0;
    presses.push(pressed);
  }
  const measured = (ms: number | null, key: number): number | null =>
    ms === null
      ? null
      : (Math.floor((presses[key]! + ms) / COARSE_TICK) - Math.floor(presses[key]! / COARSE_TICK)) * COARSE_TICK;
  return { hold: sample.hold.map(measured), gap: sample.gap.map(measured) };
}

/** As it is recorded after one wrong key and a Backspace: the gap that held them is lost. */
export function withTypo(sample: Sample, random: Random): Sample {
  const at = below(sample.gap.length, random);
  return { hold: sample.hold, gap: sample.gap.map((ms, i) => (i === at ? null : ms)) };
}
