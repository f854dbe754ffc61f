import { type CrowdModel, type Source, sourceOf } from './model.js';
import { fitProfile, TYPICAL_SPREAD } from './profile.js';
import { createScorer, readTry } from './scorer.js';
import { mean } from './statistics.js';
import type { Device, Timings } from './types.js';
import { estimateTypical } from './typical.js';

/** The least steadiness that enrols. About 98 recorded owners in 100 reach it with 4 entries. */
const LEAST_STEADINESS: Record<Source, number> = { keyboard: -1, touch: -3.2, gapsOnly: -3.9 };
/** No entry counts as a worse match than this, so that more entries make up for a fumbled one. */
const WORST_MATCH = -4;
/** Only the newest entries are judged, which bounds the work. */
const MOST_JUDGED = 8;
/** What it costs that the entries vary more than most people's, for each unit on the log scale. */
const SPREAD_COST = 4;

/** Whether the entries, on average, match a profile of the others, and that profile is not so wide that anyone would. */
export function areAlike(model: CrowdModel, all: readonly Timings[], length: number, device: Device): boolean {
  const entries = all.slice(-MOST_JUDGED);
  if (entries.length < 2) return false;
  const typical = estimateTypical(model.text, undefined, length, device);
  const matches = entries.map((timings, i) => {
    const others = createScorer(model, fitProfile(entries.toSpliced(i, 1), device), typical);
    return Math.max(WORST_MATCH, readTry(others, timings, 'known', false).neutral);
  });
  const profile = fitProfile(entries, device);
  const spreads = profile.kinds.flatMap(({ count, usualSpread }, kind) =>
    count ? [Math.log(usualSpread / TYPICAL_SPREAD[kind]!)] : [],
  );
  return mean(matches) - SPREAD_COST * mean(spreads) >= LEAST_STEADINESS[sourceOf(profile)];
}
