import { type CrowdModel, type Source, sourceOf } from './model.js';
import { fitProfile, TYPICAL_SPREAD } from './profile.js';
import { createScorer, readTry } from './scorer.js';
import { mean, quantile } from './statistics.js';
import type { Device, Timings } from './types.js';
import { estimateTypical } from './typical.js';

/** The least steadiness of 4 entries. Nearly all recorded owners reach it. */
const LEAST_STEADINESS: Record<Source, number> = { keyboard: -1.7, touch: -3.2, gapsOnly: -3.9 };
/** An owner's entries match better the more there are, so each one past 4 raises the bar by this. */
const RISE_PER_ENTRY = 0.2;
/** Only the newest entries are judged, which bounds the work. */
const MOST_JUDGED = 8;
/** What it costs that the entries vary more than most people's, for each unit on the log scale. */
const SPREAD_COST = 4;

/** Whether most of the entries match a profile of the others, and that profile is not so wide that anyone would. */
export function areAlike(model: CrowdModel, all: readonly Timings[], length: number, device: Device): boolean {
  const entries = all.slice(-MOST_JUDGED);
  if (entries.length < 2) return false;
  const typical = estimateTypical(model.text, undefined, length, device);
  const matches = entries.map((timings, i) => {
    const others = createScorer(model, fitProfile(entries.toSpliced(i, 1), device), typical);
    return readTry(others, timings, 'known', false).neutral;
  });
  const profile = fitProfile(entries, device);
  const spreads = profile.kinds.flatMap(({ count, usualSpread }, kind) =>
    count ? [Math.log(usualSpread / TYPICAL_SPREAD[kind]!)] : [],
  );
  const steadiness = quantile(matches, 0.5) - SPREAD_COST * mean(spreads);
  return steadiness >= LEAST_STEADINESS[sourceOf(profile)] + RISE_PER_ENTRY * (entries.length - 4);
}
