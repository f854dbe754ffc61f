// Replays recorded typing through the real sign-in routes, and prints the console's figures beside the true ones.
// Usage: npx tsx bench/replay.ts FOLDER, where FOLDER holds CSV files as `keygait evaluate rhythm` reads them.
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import argon2 from 'argon2';
import express from 'express';
import type { Services } from '../src/accounts/services.js';
import { withAccount } from '../src/accounts/transaction.js';
import { NO_VISITOR } from '../src/accounts/visitor.js';
import type { Range } from '../src/admin/rates/figure.js';
import { readOverview } from '../src/admin/rates/overview.js';
import type { Rates } from '../src/admin/rates/rates.js';
import { mapSamples, type RecordedAccount } from '../src/evaluate/rhythm/recordings.js';
import type { Text } from '../src/factors/factor.js';
import { readGroup } from '../src/factors/rhythm/cohort.js';
import { MAX_TIMING_MS } from '../src/factors/rhythm/packing.js';
import { readTemplate } from '../src/factors/rhythm/templates.js';
import { createHttpContext } from '../src/http/context.js';
import { assemble } from '../src/keygait.js';
import { resolveOptions } from '../src/options.js';
import { type Device, MAX_TRIES, type Preset, type Sample, STRICTNESS, verify } from '../src/rhythm/index.js';
import { seeded } from '../src/rhythm/random.js';
import { blankAccount, insertAccount } from '../src/store/accounts.js';
import { readFolder } from '../tools/crowd/read-folder.js';
import { type Client, client, expectOk } from './harness.js';

/** A longer text is replayed as a site's phrase, and a shorter one as the typists' password. */
const LONGEST_PASSWORD = 16;
const SIGN_INS_A_SITTING = 4;
const MOST_SIGN_INS = 32;
/** Before this share of the owners' sign-ins, someone else tries. The console is not told which is which. */
const ATTACKED = 0.05;
const ATTACKS_AN_IMPOSTOR = 20;

interface Recorded {
  name: string;
  text: Text;
  device: Device;
  accounts: RecordedAccount[];
}

interface Owner extends RecordedAccount {
  id: string;
  /** The index of their next entry. */
  next: number;
  codes: string[];
  signIns: string[];
}

interface Running {
  services: Services;
  visit(): Client;
  stop(): Promise<void>;
}

const lengthOf = ({ own }: RecordedAccount): number => own[0]!.hold.length;
const passwordOf = (owner: Owner): string => 'p'.repeat(lengthOf(owner));
const hasher = {
  hash: (password: string): Promise<string> => argon2.hash(password, { memoryCost: 8, timeCost: 1, parallelism: 1 }),
  verify: argon2.verify,
};

/** The recorder sends no timing that is longer than the routes take. */
function asRecorded({ hold, gap }: Sample): Sample {
  const kept = (ms: number | null): number | null => (ms !== null && ms <= MAX_TIMING_MS ? ms : null);
  return { hold: hold.map(kept), gap: gap.map(kept) };
}

function sitesOf(folder: string): Recorded[] {
  return readFolder(folder).sets.flatMap((set): Recorded[] => {
    const { name, device, accounts } = mapSamples(set, asRecorded);
    const lengths = [...new Set(accounts.map(lengthOf))];
    if (lengths.some((length) => length <= LONGEST_PASSWORD)) return [{ name, text: 'password', device, accounts }];
    return lengths.map((length) => ({
      name: `${name}, ${length} characters`,
      text: 'phrase',
      device,
      accounts: accounts.filter((account) => lengthOf(account) === length),
    }));
  });
}

/** Each visit comes a quarter of an hour after the one before, so no throttle is reached. */
async function startSite({ accounts }: Recorded, strictness: Preset): Promise<Running> {
  let now = Date.UTC(2025, 0, 1);
  const options = resolveOptions({ secret: 'a secret for the replay, and no more', database: ':memory:', hasher });
  const rhythm = { ...options.rhythm, strictness, touch: true, phrase: 'f'.repeat(lengthOf(accounts[0]!)) };
  const site = createHttpContext({ ...options, rhythm, now: () => now });
  const auth = assemble(site);
  const app = express().use(auth);
  app.get('/admin', (req, res) => auth.secondFactor.admit(req, res, { id: 'admin' }));
  const server = app.listen(0, '127.0.0.1');
  await once(server, 'listening');
  const stop = async (): Promise<void> => {
    server.close().closeAllConnections();
    await auth.close();
  };
  const visit = (): Client => {
    now += 15 * 60_000;
    return client({ port: (server.address() as AddressInfo).port, stop });
  };
  return { services: await site.started(), visit, stop };
}

/** Accounts are put in with fixed ids, which pick the cohort, so that a run can be repeated. */
async function addAccount({ store, settings }: Services, id: string, fields: object): Promise<void> {
  const names = { id, username: id, usernameKey: id };
  await insertAccount(store.db, blankAccount({ ...names, source: 'import', createdAt: settings.now(), ...fields }));
}

async function enrolOwner({ services, visit }: Running, { text, device }: Recorded, owner: Owner): Promise<void> {
  const password = passwordOf(owner);
  await addAccount(services, owner.id, { passwordHash: await hasher.hash(password) });
  const from = visit();
  expectOk(await from.call('/auth/login', { username: owner.id, password, device }));
  while (owner.next < owner.own.length && !owner.codes.length) {
    const entry = { text: text === 'phrase' ? services.phrase : password, sample: owner.own[owner.next++], device };
    const reply = await from.call('/auth/enrol', { consent: true, ...entry });
    if (reply.status !== 422) owner.codes = (expectOk(reply).recoveryCodes as string[]) ?? [];
  }
}

/** Gives the password, then entries until rhythm has decided. */
async function signIn(
  { services, visit }: Running,
  { text, device }: Recorded,
  owner: Owner,
  entries: Sample[],
): Promise<{ from: Client; matched: boolean; tries: number }> {
  const [from, password] = [visit(), passwordOf(owner)];
  let tries = 0;
  const spent = await withAccount(services, owner.id, NO_VISITOR, async ({ account }) => account.tries >= MAX_TRIES);
  const sample = text === 'password' && !spent ? entries[tries++] : undefined;
  let step = expectOk(await from.call('/auth/login', { username: owner.id, password, sample, device }));
  while (step.next === 'retype' || step.next === 'phrase') {
    const entry = { text: text === 'phrase' ? services.phrase : password, sample: entries[tries++], device };
    step = expectOk(await from.call('/auth/verify', entry));
  }
  return { from, matched: step.next === 'done', tries };
}

/** Runs of three entries, spread over each other typist's recording. */
function attacksOn(account: RecordedAccount): Sample[][] {
  return account.others.flatMap((entries) => {
    const runs = Math.floor(entries.length / MAX_TRIES);
    const count = Math.min(runs, ATTACKS_AN_IMPOSTOR);
    const starts = Array.from({ length: count }, (_, i) => MAX_TRIES * Math.floor((i * runs) / count));
    return starts.map((start) => entries.slice(start, start + MAX_TRIES));
  });
}

function hasMoreToType(owner: Owner): boolean {
  const isUsedUp = (sitting?: string): boolean =>
    owner.signIns.filter((each) => each === sitting).length >= SIGN_INS_A_SITTING;
  while (isUsedUp(owner.sittings[owner.next])) owner.next++;
  return owner.codes.length > 0 && owner.signIns.length < MOST_SIGN_INS && owner.next + MAX_TRIES <= owner.own.length;
}

/** Gives the true FRR. */
async function playSignIns(site: Running, recorded: Recorded, owners: Owner[]): Promise<number> {
  const random = seeded(1);
  let [judged, rejected] = [0, 0];
  for (let active = owners.filter(hasMoreToType); active.length; active = active.filter(hasMoreToType)) {
    for (const owner of active) {
      if (random() < ATTACKED) {
        const attacks = attacksOn(owner);
        if (attacks.length) await signIn(site, recorded, owner, attacks[Math.floor(random() * attacks.length)]!);
      }
      const { from, matched, tries } = await signIn(site, recorded, owner, owner.own.slice(owner.next));
      if (tries) owner.signIns.push(owner.sittings[owner.next]!);
      owner.next += tries;
      judged += tries ? 1 : 0;
      if (matched) continue;
      rejected += tries ? 1 : 0;
      const done = expectOk(await from.call('/auth/verify', { code: owner.codes.pop() }));
      owner.codes = (done.recoveryCodes as string[]) ?? owner.codes;
    }
  }
  return rejected / judged;
}

/**
 * Every impostor against each template as it is stored: through the routes, each accept would change the template.
 * The cohort is left out, since templates are evolved against its members and no thief would be one.
 */
async function trueFar({ services }: Running, { text, device }: Recorded, owners: Owner[]): Promise<number> {
  const cohort = await readGroup(services.store, services.store.db, 'cohort', device);
  const known = new Set(cohort.map(({ accountId }) => owners.find(({ id }) => id === accountId)!.own));
  const rates: number[] = [];
  for (const owner of owners) {
    const stored = await withAccount(services, owner.id, NO_VISITOR, async (tx) => readTemplate(tx, text, device));
    const attacks = attacksOn({ ...owner, others: owner.others.filter((entries) => !known.has(entries)) });
    if (!stored || !attacks.length) continue;
    const passes = (entries: Sample[]): boolean =>
      entries.some((_, i) => verify(stored.template, entries.slice(0, i + 1)).accepted);
    rates.push(attacks.filter(passes).length / attacks.length);
  }
  return rates.reduce((sum, rate) => sum + rate) / rates.length;
}

async function replay(
  recorded: Recorded,
  strictness: Preset,
): Promise<{ site: Running; owners: Owner[]; frr: number }> {
  const site = await startSite(recorded, strictness);
  const owners = recorded.accounts
    .filter(({ own }) => own.length >= ENTRIES_TO_ENROL[recorded.text] + MAX_TRIES)
    .map((account, i) => ({ ...account, id: `typist-${i}`, next: 0, codes: [], signIns: [] }));
  for (const owner of owners) await enrolOwner(site, recorded, owner);
  return { site, owners, frr: await playSignIns(site, recorded, owners) };
}

const percent = (rate: number): string => `${(100 * rate).toFixed(1)}%`;
const shown = ({ rate, low, high }: Omit<Range, 'rate'> & { rate: number | null }): string =>
  `${percent(rate ?? Number.NaN)} (${percent(low)} to ${percent(high)})`;
const within = ({ low, high }: Omit<Range, 'rate'>, truth: number): boolean => low <= truth && truth <= high;

function print(set: string, figure: string, told: string, count: number, truth: number, holds: boolean): void {
  console.log(`| ${[set, figure, told, count, percent(truth), holds ? 'yes' : 'NO'].join(' | ')} |`);
  if (!holds) process.exitCode = 1;
}

async function compare(recorded: Recorded): Promise<void> {
  const { site, owners, frr } = await replay(recorded, 'balanced');
  await addAccount(site.services, 'admin', { source: 'app', roles: '["admin"]' });
  const admin = site.visit();
  expectOk(await admin.call('/admin'));
  const rates = expectOk(await admin.call('/auth/admin/rates')) as unknown as Rates;
  const { curves } = await readOverview(site.services, undefined, true);
  const far = await trueFar(site, recorded, owners);
  await site.stop();

  const { name, text } = recorded;
  const { observed } = rates.frr;
  const { measured, modelled } = rates.far;
  print(name, 'FRR, observed', shown(observed), observed.count, frr, within(observed, frr));
  if (text === 'phrase') print(name, 'FAR, measured', shown(measured), measured.count, far, within(measured, far));
  else
    print(name, 'FAR, modelled', shown(modelled), modelled.count, far, Math.abs(Math.log2(modelled.rate! / far)) <= 1);

  const distance = ({ threshold }: { threshold: number }): number => Math.abs(threshold - STRICTNESS.strict);
  const foretold = curves.points.toSorted((a, b) => distance(a) - distance(b))[0]!.frr!;
  const stricter = await replay(recorded, 'strict');
  await stricter.site.stop();
  print(name, 'FRR, what if strict', shown(foretold), observed.count, stricter.frr, within(foretold, stricter.frr));
}

const folder = process.argv[2];
if (!folder) throw new Error('Usage: npx tsx bench/replay.ts FOLDER');
console.log('| Data | Figure | Console (95% interval) | Count | True | Holds |\n| --- | --- | --- | --- | --- | --- |');
for (const recorded of sitesOf(folder)) await compare(recorded);
