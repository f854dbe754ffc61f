import { clamp, quantile } from './statistics.js';
import { GAP, HOLD, MISSING } from './timings.js';
import type { Timings } from './types.js';

/** What rounding to whole milliseconds leaves of a copy that was shifted or rescaled. */
const COPY_MS = 0.8;
/** A try further than this from every entry is never a replay. */
const MOST_NOISE_MS = 6.5;
/** How rarely a real entry may come as close to another as the limit, were differences normal. */
const RARITY = 3e-5;
/** The limit is never more than this share of what the owner's own entries differ by. */
const LARGEST_SHARE = 0.4;
/** A copy may be sped up or slowed down by this factor. */
const MOST_SCALE = 2;
/** Shorter entries are too often alike by chance. */
const LEAST_FREEDOM = 3;

interface Misfit {
  squares: number;
  freedom: number;
}

/** What is left of one kind of timing after the best shift and scale of `original`. */
function misfitOf(copy: Timings, original: Timings, kind: number): Misfit {
  let count = 0;
  let x = 0;
  let y = 0;
  let xx = 0;
  let xy = 0;
  let yy = 0;
  for (let j = kind; j < copy.length; j += 2) {
    const from = original[j]!;
    const to = copy[j]!;
    if (from === MISSING || to === MISSING) continue;
    count++;
    x += from;
    y += to;
    xx += from * from;
    xy += from * to;
    yy += to * to;
  }
  if (count < 3) return { squares: xx - 2 * xy + yy, freedom: count };
  xx -= (x * x) / count;
  xy -= (x * y) / count;
  yy -= (y * y) / count;
  const scale = xx > 0 ? clamp(xy / xx, 1 / MOST_SCALE, MOST_SCALE) : 1;
  return { squares: Math.max(0, yy - 2 * scale * xy + scale * scale * xx), freedom: count - 2 };
}

/** The noise, in milliseconds, that a copy of `original` would need to become `copy`. Infinite if past `most`. */
function noiseBetween(copy: Timings, original: Timings, most: number): Misfit & { noise: number } {
  const gaps = misfitOf(copy, original, GAP);
  if (gaps.squares > most * most * copy.length) return { squares: 0, freedom: 0, noise: Number.POSITIVE_INFINITY };
  const holds = misfitOf(copy, original, HOLD);
  const freedom = gaps.freedom + holds.freedom;
  const squares = gaps.squares + holds.squares;
  return { squares, freedom, noise: Math.sqrt(squares / freedom) };
}

/** How far apart an owner's entries are when they are close, in milliseconds. */
export function closeness(entries: readonly Timings[]): number {
  const noises = entries
    .slice(1)
    .map((timings, i) => noiseBetween(timings, entries[i]!, Number.POSITIVE_INFINITY).noise)
    .filter(Number.isFinite);
  return noises.length ? quantile(noises, 0.25) : 0;
}

/**
 * Whether `copy` is `original` again: exactly, shifted, rescaled, or with less noise than the owner's own entries
 * ever differ by. `usual` is their `closeness`; 0 finds only copies without noise.
 */
export function isCopy(copy: Timings, original: Timings, usual: number): boolean {
  const { noise, freedom } = noiseBetween(copy, original, MOST_NOISE_MS);
  if (!(noise <= MOST_NOISE_MS)) return false;
  if (freedom < LEAST_FREEDOM) return copy.every((ms, j) => ms === original[j] || ms === MISSING);
  return noise <= Math.max(COPY_MS, usual * Math.min(LARGEST_SHARE, RARITY ** (1 / freedom)));
}
