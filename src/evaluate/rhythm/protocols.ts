import { MIN_COHORT } from '../../rhythm/cohort.js';
import { MAX_TRIES } from '../../rhythm/timings.js';
import type { Sample } from '../../rhythm/types.js';
import type { Matcher } from './matcher.js';
import type { Scores } from './rates.js';
import { type DataSet, forgeAverages, type RecordedAccount } from './recordings.js';

/** How many entries a site enrols on, and how many the protocols for phrases do. */
export const FIRST_ENTRIES = 4;
const PHRASE_ENTRIES = 5;
const SEED = 1;

/** What a protocol found on one account. Lists that a protocol does not measure are absent. */
export interface AccountScores extends Scores {
  /** Owners' first tries alone, where there are more. */
  firstTries?: number[];
  /** Owners' first sign-ins of a sitting. */
  newDays?: number[];
  forgeries?: number[];
}

export interface Protocol {
  title: string;
  /** What an account must have, in words and as a test. */
  needs: string;
  fits(account: RecordedAccount): boolean;
  run<T>(matcher: Matcher<T>, set: DataSet, index: number): Promise<AccountScores>;
}

function scoreEach<T>(matcher: Matcher<T>, template: T, samples: Sample[], text?: string): number[] {
  return samples.map((sample) => matcher.score(template, [sample], text));
}

/** What a sign-in is decided by: the best pooled score after any of its tries. */
export function bestScore<T>(matcher: Matcher<T>, template: T, tries: Sample[], text?: string): number {
  return Math.max(...tries.map((_, i) => matcher.score(template, tries.slice(0, i + 1), text)));
}

/** Two entries from each other typist. Alternate typists form the cohort, and the rest attack. */
export function splitOthers({ others }: RecordedAccount, index: number): { cohort: Sample[]; attacks: Sample[] } {
  const half = (parity: number): Sample[] =>
    others
      .filter((_, i) => i % 2 === parity)
      .flatMap((entries, i) => [0, PHRASE_ENTRIES].map((skip) => entries[(index + i + skip) % entries.length]!));
  return { cohort: half(0), attacks: half(1) };
}

/** One sign-in in the life of an account. */
export interface Moment<T> {
  template: T;
  /** The position of the owner's first try among their entries. */
  at: number;
  tries: Sample[];
  /** All the entries of this moment's impostor, and those that are their tries. */
  impostor: Sample[];
  attack: Sample[];
}

/** Enrols on 4 entries. Each 3 after are a sign-in, and the template learns the first. Returns the last template. */
export async function liveAccount<T>(
  matcher: Matcher<T>,
  { accounts, device }: DataSet,
  index: number,
  visit: (moment: Moment<T>) => void | Promise<void>,
): Promise<T> {
  const { own, others } = accounts[index]!;
  let template: T = await matcher.enrol(own.slice(0, FIRST_ENTRIES), { device, seed: SEED });
  for (let at = FIRST_ENTRIES; at + MAX_TRIES <= own.length; at += MAX_TRIES) {
    const impostor = others[(index + Math.floor(at / MAX_TRIES)) % others.length]!;
    // The impostor has had as much practice as the owner, where the recording is long enough.
    const from = at % Math.max(1, impostor.length - MAX_TRIES + 1);
    await visit({
      template,
      at,
      tries: own.slice(at, at + MAX_TRIES),
      impostor,
      attack: impostor.slice(from, from + MAX_TRIES),
    });
    template = await matcher.learn(template, [own[at]!]);
  }
  return template;
}

const signIns: Protocol = {
  title: 'Sign-ins: enrol on 4 entries, then up to 3 tries each time, learning from the first',
  needs: `${FIRST_ENTRIES + MAX_TRIES} entries`,
  fits: ({ own }) => own.length >= FIRST_ENTRIES + MAX_TRIES,
  async run(matcher, set, index) {
    const { sittings, others, text } = set.accounts[index]!;
    const forgery = forgeAverages(others);
    const found: Required<AccountScores> = { owners: [], impostors: [], firstTries: [], newDays: [], forgeries: [] };
    const last = await liveAccount(matcher, set, index, ({ template, at, tries, attack }) => {
      const score = bestScore(matcher, template, tries, text);
      found.owners.push(score);
      found.firstTries.push(matcher.score(template, tries.slice(0, 1), text));
      found.impostors.push(bestScore(matcher, template, attack, text));
      if (sittings[at] !== sittings[at - MAX_TRIES]) found.newDays.push(score);
      if (at === FIRST_ENTRIES) found.forgeries.push(bestScore(matcher, template, forgery, text));
    });
    found.forgeries.push(bestScore(matcher, last, forgery, text));
    return found;
  },
};

const phrase: Protocol = {
  title: 'Shared phrase: enrol on 5 entries with a cohort, then one try each',
  needs: `${PHRASE_ENTRIES + 1} entries, and ${MIN_COHORT} other typists of the text`,
  fits: ({ own, others }) => own.length > PHRASE_ENTRIES && others.length >= MIN_COHORT,
  async run(matcher, { accounts, device }, index) {
    const { own, text } = accounts[index]!;
    const { cohort, attacks } = splitOthers(accounts[index]!, index);
    const template = await matcher.enrol(own.slice(0, PHRASE_ENTRIES), { device, cohort, seed: SEED });
    const tries = own.slice(PHRASE_ENTRIES, 2 * PHRASE_ENTRIES);
    return {
      owners: scoreEach(matcher, template, tries, text),
      impostors: scoreEach(matcher, template, attacks, text),
    };
  },
};

const published: Protocol = {
  title: "Killourhy and Maxion: enrol on the first half, test the rest against everyone else's first 5",
  needs: '100 entries, and 10 other typists of the text',
  fits: ({ own, others }) => own.length >= 100 && others.length >= 10,
  async run(matcher, { accounts, device }, index) {
    const { own, others, text } = accounts[index]!;
    const half = own.length >> 1;
    const template = await matcher.enrol(own.slice(0, half), { device, seed: SEED });
    const attacks = others.flatMap((entries) => entries.slice(0, 5));
    return {
      owners: scoreEach(matcher, template, own.slice(half), text),
      impostors: scoreEach(matcher, template, attacks, text),
    };
  },
};

const alternate: Protocol = {
  title: 'Luman: alternate entries enrol and test, 5 of each',
  needs: `${2 * PHRASE_ENTRIES} entries, and 2 other typists of the text`,
  fits: ({ own, others }) => own.length >= 2 * PHRASE_ENTRIES && others.length >= 2,
  async run(matcher, { accounts, device }, index) {
    const { own, text } = accounts[index]!;
    const { cohort, attacks } = splitOthers(accounts[index]!, index);
    const half = (parity: number): Sample[] => own.slice(0, 2 * PHRASE_ENTRIES).filter((_, i) => i % 2 === parity);
    const template = await matcher.enrol(half(0), { device, cohort, seed: SEED });
    return {
      owners: scoreEach(matcher, template, half(1), text),
      impostors: scoreEach(matcher, template, attacks, text),
    };
  },
};

export const PROTOCOLS = { 'sign-ins': signIns, phrase, published, alternate } satisfies Record<string, Protocol>;
export type ProtocolName = keyof typeof PROTOCOLS;

/** Runs a protocol on every account that has what it needs. */
export async function runProtocol<T>(protocol: Protocol, matcher: Matcher<T>, set: DataSet): Promise<AccountScores[]> {
  const found: AccountScores[] = [];
  for (const [index, account] of set.accounts.entries()) {
    if (protocol.fits(account)) found.push(await protocol.run(matcher, set, index));
  }
  return found;
}
