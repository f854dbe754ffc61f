// npx tsx bench/rhythm-guards.ts FOLDER   measures isTyped, isSteady and cameClose on recorded typing
import { mapTimings, withCoarseTimer, withoutHolds } from '../src/evaluate/rhythm/distortions.js';
import { FIRST_ENTRIES } from '../src/evaluate/rhythm/protocols.js';
import { type DataSet, mapSamples, type RecordedAccount } from '../src/evaluate/rhythm/recordings.js';
import { formatTable, percent } from '../src/evaluate/rhythm/tables.js';
import { cameClose, enrol, isSteady, isTyped, learn, MAX_TRIES, verify } from '../src/rhythm/index.js';
import { normal, pick, seeded } from '../src/rhythm/random.js';
import { mean } from '../src/rhythm/statistics.js';
import type { Device, Sample, Template } from '../src/rhythm/types.js';
import { readFolder } from '../tools/crowd/read-folder.js';

/** A site asks for one more entry while they are unsteady, up to this many. */
const MOST_ENTRIES = 8;
/** About this many friends try each set. */
const FRIENDS = 500;

type Note = (what: string, happened: boolean) => void;

const random = seeded(1);

function tryEnrolments({ own, others }: RecordedAccount, device: Device, note: Note): void {
  const enrols = (entries: Sample[]): boolean =>
    entries.some((_, i) => i + 1 >= FIRST_ENTRIES && isSteady(entries.slice(0, i + 1), { device }));
  const first = own.slice(0, MOST_ENTRIES);
  note('owners steady at 4 entries', isSteady(own.slice(0, FIRST_ENTRIES), { device }));
  note('owners steady by 8 entries', enrols(first));
  note('entries of 8 people enrol', enrols(first.map(() => pick(pick(others, random), random))));
  const scattered = first.map((sample) => mapTimings(sample, (ms) => ms * Math.exp(0.5 * normal(random))));
  note('entries scattered by half enrol', enrols(scattered));
}

function getsIn(template: Template, tries: Sample[]): boolean {
  return tries.some((_, i) => verify(template, tries.slice(0, i + 1), { browser: 'known' }).accepted);
}

/** A friend is stopped in a known browser, the owner gives a code there, and the friend comes back. */
async function tryFriend(template: Template, entries: Sample[], note: Note): Promise<void> {
  const [tries, comeback] = [entries.slice(0, MAX_TRIES), entries.slice(MAX_TRIES, 2 * MAX_TRIES)];
  if (comeback.length < MAX_TRIES || getsIn(template, tries)) return;
  const close = tries.filter((sample) => cameClose(template, sample));
  for (const sample of tries) note("stopped friends' tries that came close", close.includes(sample));
  note('they get in next time, with nothing learned', getsIn(template, comeback));
  note('with each close try learned', getsIn(await learn(template, close), comeback));
  const allClose = close.length === tries.length ? tries : [];
  note('with them learned if all came close, as on a site', getsIn(await learn(template, allClose), comeback));
}

async function measure({ accounts, device }: DataSet): Promise<Map<string, number[]>> {
  const outcomes = new Map<string, number[]>();
  const note: Note = (what, happened) => void outcomes.getOrInsert(what, []).push(Number(happened));
  for (const sample of [...new Set(accounts.flatMap(({ own, others }) => [own, ...others]))].flat()) {
    note("real entries taken for a machine's", !isTyped(sample, { device }));
    note('the same, with a timer of 16.7 ms', !isTyped(withCoarseTimer(sample, random), { device }));
  }
  for (const account of accounts) {
    tryEnrolments(account, device, note);
    const template = await enrol(account.own.slice(0, MOST_ENTRIES), { device });
    for (const sample of account.own.slice(MOST_ENTRIES, 3 * MOST_ENTRIES)) {
      if (!getsIn(template, [sample])) note("owners' misses that came close", cameClose(template, sample));
    }
    for (let n = 0; n < FRIENDS / accounts.length; n++) await tryFriend(template, pick(account.others, random), note);
  }
  return outcomes;
}

for (const set of readFolder(process.argv[2]!).sets) {
  const bare = set.device === 'touch' ? [{ ...mapSamples(set, withoutHolds), name: `${set.name}, no holds` }] : [];
  for (const each of [set, ...bare]) {
    const rows = [...(await measure(each))].map(([what, all]) => [
      what,
      percent(mean(all)),
      `${all.filter(Boolean).length} of ${all.length}`,
    ]);
    console.log(`${formatTable([[each.name, '', ''], ...rows])}\n`);
  }
}
