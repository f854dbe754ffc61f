import type { CrowdModel } from './model.js';
import { closeness, isCopy } from './replay.js';
import { createScorer, type Scorer } from './scorer.js';
import type { Template, Timings } from './types.js';

/** What follows from a template's entries. It is kept beside the template, which stays plain data. */
export interface Prepared {
  scorer: Scorer;
  entries: Timings[];
  closeness: number;
}

const cache = new WeakMap<Template['entries'], Prepared>();

export function prepare(model: CrowdModel, template: Pick<Template, 'entries' | 'device'>): Prepared {
  let prepared = cache.get(template.entries);
  if (prepared?.scorer.model !== model) {
    const entries = template.entries.map(({ timings }) => timings);
    prepared = { scorer: createScorer(model, entries, template.device), entries, closeness: closeness(entries) };
    cache.set(template.entries, prepared);
  }
  return prepared;
}

/** Whether a try is a copy of any of `originals`, judged by how alike this owner's entries are. */
export function repeatsAny(timings: Timings, originals: readonly Timings[], prepared: Prepared): boolean {
  return originals.some((original) => isCopy(timings, original, prepared.closeness));
}
