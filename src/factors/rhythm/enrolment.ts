import type { Services } from '../../accounts/services.js';
import { KeygaitError } from '../../errors.js';
import { type Device, enrol, entryProblem, isSteady } from '../../rhythm/index.js';
import type { CheckedEntry, Enrolment, Text } from '../factor.js';
import { cohortFor, lendEntries } from './cohort.js';
import { dropGathered } from './monitor.js';
import { type PackedSample, packSample, unpackSample } from './packing.js';
import { fromBytes, isTimed, readTemplate, toBytes, writeTemplate } from './templates.js';

/** One more is asked for while the entries are too unlike each other to keep other people out. */
export const MIN_ENTRIES = 4;
const MAX_ENTRIES = 8;

interface Draft {
  device: Device;
  entries: PackedSample[];
  /** The evolved template, in base 64, once the last entry is in. */
  evolved?: string;
  /** The entries before these were thrown away. */
  wasUnsteady?: true;
}

const FILLED_IN = 'That was pasted or filled in, so it has no rhythm. Type it by hand, or use the phrase instead.';

const UNUSABLE = {
  no_sample: FILLED_IN,
  not_typed: FILLED_IN,
  too_few_timings: 'Too little of that entry could be timed. Type it again in one go.',
  duplicate: 'That entry has the same timings as an earlier one. Type it again.',
  other_device: 'Make all the entries on the same kind of keyboard, in the same way.',
  untimed_device: 'Rhythm is not used on touch screens here. Use an authenticator app instead.',
};

export const unusableEntry = (problem: keyof typeof UNUSABLE): KeygaitError =>
  new KeygaitError('unusable_entry', UNUSABLE[problem], { details: { problem } });

export const wrongText = (): KeygaitError =>
  new KeygaitError('wrong_text', 'That is not the text that was asked for. Type it again.');

const consentRequired = (): KeygaitError =>
  new KeygaitError('consent_required', 'Agree to have your typing timed, or use an authenticator app instead.');

function withEntry(draft: Draft, { sample, device = draft.device }: CheckedEntry): Draft {
  if (!sample) throw unusableEntry('no_sample');
  const earlier = draft.entries.map(unpackSample);
  const fitsEarlier = device === draft.device && earlier.every(({ hold }) => hold.length === sample.hold.length);
  const problem = fitsEarlier ? entryProblem(sample, earlier, { device }) : 'other_device';
  if (problem) throw unusableEntry(problem);
  return { device, entries: [...draft.entries, packSample(sample)] };
}

/** Runs the genetic algorithm once the entries are enough, and alike enough. */
async function evolveIfSteady(
  { store }: Services,
  accountId: string,
  draft: Draft,
  entry: CheckedEntry,
): Promise<Draft> {
  const { device, entries } = draft;
  const { text } = entry;
  const samples = entries.map(unpackSample);
  if (samples.length < MIN_ENTRIES) return draft;
  if (!isSteady(samples, { device, text })) {
    return samples.length < MAX_ENTRIES ? draft : { device, entries: [], wasUnsteady: true };
  }
  const cohort = entry.of === 'phrase' ? await cohortFor(store, store.reader, accountId, device) : [];
  const template = await enrol(samples, { device, text, cohort });
  return { ...draft, evolved: toBytes({ template, cohort: cohort.length }).toString('base64') };
}

export function rhythmEnrolment(text: Text): Enrolment<Draft> {
  return {
    isPossible: (tx, device, hasPassword) =>
      isTimed(tx.services.settings, device) && (hasPassword || text === 'phrase'),
    // Someone who has had a second factor has already said whether they want to be timed.
    suitsAsDefault: ({ account }) => !account.enrolled || account.consentedAt !== null,
    // Rhythm is not offered to someone who has not agreed to be timed.
    isLacking: (tx, device) => tx.account.consentedAt !== null && !readTemplate(tx, text, device),
    begin: (device) => ({ device, entries: [] }),
    describe(_tx, { entries, evolved, wasUnsteady }) {
      if (evolved) {
        const { fitness } = fromBytes(Buffer.from(evolved, 'base64')).template;
        return { total: entries.length, remaining: 0, fitness };
      }
      const total = Math.max(MIN_ENTRIES, entries.length + 1);
      return { total, remaining: total - entries.length, ...(wasUnsteady && { problem: 'unsteady' }) };
    },
    async advance(services, accountId, draft, { entry, consent }) {
      if (!consent) throw consentRequired();
      if (entry && entry.of !== text) throw wrongText();
      return entry && !draft.evolved ? evolveIfSteady(services, accountId, withEntry(draft, entry), entry) : draft;
    },
    progress: ({ entries, evolved }) => (evolved ? 'complete' : entries.length ? 'started' : 'empty'),
    async store(tx, { device, entries, evolved }) {
      await writeTemplate(tx, text, fromBytes(Buffer.from(evolved!, 'base64')));
      await (text === 'phrase' ? lendEntries(tx, device, entries) : dropGathered(tx));
      tx.account.consentedAt ??= tx.now;
      return { id: device, device };
    },
  };
}
