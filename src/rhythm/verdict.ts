import type { CrowdModel } from './model.js';
import { createTryScorer, prepare, repeatsAny, type TryScorer } from './prepared.js';
import { clamp, mean } from './statistics.js';
import { browserOf, SCORE_RANGE, thresholdOf } from './strictness.js';
import { isUsable, listOf, timingsOf } from './timings.js';
import { holdsRhythm } from './typed.js';
import type { Browser, Template, Timings, Try, Verdict, VerifyOptions } from './types.js';

/** The tries of one sign-in that count on one template. */
interface Group {
  template: Template;
  text: string | undefined;
  counted: Timings[];
}

function pool(scores: readonly number[]): number {
  const score = mean(scores);
  return Number.isFinite(score) ? clamp(score, SCORE_RANGE.min, SCORE_RANGE.max) : SCORE_RANGE.min;
}

/** Copies of one stored template are one template, though each was decoded apart. */
function isSame(a: Template, b: Template): boolean {
  if (a === b) return true;
  const newest = b.entries.at(-1)!.timings;
  const isAlike = a.device === b.device && a.length === b.length && a.entries.length === b.entries.length;
  return isAlike && a.entries.at(-1)!.timings.every((ms, j) => ms === newest[j]);
}

/** Sorts tries by template. One that is unusable or a replay is left out, and if it is the last, so are all. */
function groupTries(tries: readonly Try[]): Group[] {
  const groups: Group[] = [];
  let isLastVoid = true;
  for (const { template, sample, text } of listOf(tries)) {
    const timings = timingsOf(sample, template.length);
    const prepared = prepare(template);
    isLastVoid =
      !isUsable(timings) || !holdsRhythm(timings, template.device) || repeatsAny(timings, prepared.entries, prepared);
    if (isLastVoid) continue;
    if (!groups.some((group) => isSame(group.template, template))) groups.push({ template, text, counted: [] });
    const group = groups.find((each) => isSame(each.template, template))!;
    group.text = text ?? group.text;
    // Sending one try again adds no evidence.
    if (!repeatsAny(timings, group.counted, prepared)) group.counted.push(timings);
  }
  return isLastVoid ? [] : groups;
}

/** The mean score of the tries. */
function pooledScore(model: CrowdModel, tries: readonly Try[], browser: Browser): number {
  const groups = groupTries(tries);
  const scores = groups.map(({ template, text, counted }) => createTryScorer(model, template, browser, text)(counted));
  const withText = scores.filter((_, i) => groups[i]!.text !== undefined).flat();
  // A script does better where its text is not known, so beside tries with their text, one without can only harm.
  return browser === 'new' && withText.length ? Math.min(pool(withText), pool(scores.flat())) : pool(scores.flat());
}

export function verifyWith(model: CrowdModel, tries: readonly Try[], options: VerifyOptions = {}): Verdict {
  const threshold = thresholdOf(options.strictness, options.browser);
  const score = pooledScore(model, tries, browserOf(options.browser));
  return { score, accepted: score > SCORE_RANGE.min && score >= threshold };
}

/** The best pooled score that one person reaches over their tries. */
export function bestPooled(scoreTries: TryScorer, tries: readonly Timings[]): number {
  const scores = scoreTries(tries);
  return Math.max(...scores.map((_, i) => pool(scores.slice(0, i + 1))));
}
