import { forgeAverages, type RecordedAccount } from '../../src/evaluate/rhythm/recordings.js';
import { lengthOf, MISSING, timingsOf, toLog } from '../../src/rhythm/timings.js';
import type { Sample } from '../../src/rhythm/types.js';

const averages = new WeakMap<RecordedAccount, Sample[]>();

/** `forgeAverages` of everyone but the account's owner, worked out once. */
export function averagesOfOthers(account: RecordedAccount): Sample[] {
  if (!averages.has(account)) averages.set(account, forgeAverages(account.others));
  return averages.get(account)!;
}

/** The median of each timing among everyone but the account's owner, on the log scale. NaN where there is none. */
export function typicalOfOthers(account: RecordedAccount): number[] {
  const [median] = averagesOfOthers(account);
  return timingsOf(median!, lengthOf(median)).map((ms) => (ms === MISSING ? Number.NaN : toLog(ms)));
}
