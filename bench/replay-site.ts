// A real site whose users are recorded typists, for bench/replay.ts.
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import argon2 from 'argon2';
import express from 'express';
import type { Services } from '../src/accounts/services.js';
import type { RecordedAccount } from '../src/evaluate/rhythm/recordings.js';
import type { Text } from '../src/factors/factor.js';
import { MIN_ENTRIES } from '../src/factors/rhythm/enrolment.js';
import { createHttpContext } from '../src/http/context.js';
import { assemble } from '../src/keygait.js';
import { resolveOptions } from '../src/options.js';
import { type Device, MAX_TRIES, type Preset, type Sample } from '../src/rhythm/index.js';
import { pick, seeded } from '../src/rhythm/random.js';
import { blankAccount, insertAccount } from '../src/store/accounts.js';
import { type Client, client, expectOk, type Server } from './harness.js';

const SIGN_INS_A_SITTING = 4;
const MOST_SIGN_INS = 32;
/** Before this share of the owners' sign-ins, someone else tries. The console is not told which is which. */
const ATTACKED = 0.05;
const FROM_NEW_BROWSER = 0.15;
/** Each other typist makes an equal share of these, as far as their recording goes. */
const ATTACKS_AN_ACCOUNT = 500;
/** No throttle is reached at this pace. */
const BETWEEN_VISITS_MS = 15 * 60_000;
/** Stands for each key of a text that is not known. The matcher has no typical timings for it. */
const UNKNOWN_KEY = '字';

/** The typists of one site. */
export interface Recorded {
  name: string;
  text: Text;
  device: Device;
  accounts: RecordedAccount[];
}

export interface Owner extends RecordedAccount {
  id: string;
  /** The index of their next entry. */
  next: number;
  codes: string[];
  /** The sitting of each sign-in so far. */
  signIns: string[];
  /** The cookie of the browser that they enrolled in. */
  knownBrowser?: string;
}

interface Site extends Server {
  services: Services;
  visit(cookie?: string): Client;
  /** How many tries have failed so far. */
  misses(): number;
}

export interface Replayed extends Site {
  owners: Owner[];
  /** The share of the owners' own sign-ins that rhythm rejected. */
  trueFrr: number;
  /** Asks the console's JSON routes as an admin. */
  ask<Body>(path: string): Promise<Body>;
}

export const typedText = ({ text, own }: RecordedAccount): string => text ?? UNKNOWN_KEY.repeat(own[0]!.hold.length);

/** Someone who is judged by the phrase has a password that is filled in. */
const passwordOf = ({ text }: Recorded, owner: Owner): string => (text === 'password' ? typedText(owner) : 'filled in');

const hasher = {
  hash: (password: string): Promise<string> => argon2.hash(password, { memoryCost: 8, timeCost: 1, parallelism: 1 }),
  verify: argon2.verify,
};

async function startSite({ text, accounts }: Recorded, strictness: Preset): Promise<Site> {
  let now = Date.UTC(2025, 0, 1);
  const options = resolveOptions({
    secret: 'a secret for the replay, and no more',
    database: ':memory:',
    hasher,
    // The recorded passwords are weak, and a weak one would never be judged by rhythm in a new browser.
    password: { minLength: 1, minGuessesLog10: 0 },
    rhythm: { strictness, touch: true },
    clock: () => now,
  });
  const rhythm = text === 'phrase' ? { ...options.rhythm, phrase: typedText(accounts[0]!) } : options.rhythm;
  const http = createHttpContext({ ...options, rhythm });
  const auth = assemble(http);
  let misses = 0;
  auth.on('signInFailed', ({ at }) => {
    if (at === 'rhythm') misses++;
  });
  const app = express().use(auth);
  app.get('/admin', (req, res) => auth.secondFactor.admit(req, res, { id: 'admin' }));
  const server = app.listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  const stop = async (): Promise<void> => {
    server.close().closeAllConnections();
    await auth.close();
  };
  const visit = (cookie?: string): Client => {
    now += BETWEEN_VISITS_MS;
    return client({ port, stop }, cookie);
  };
  return { services: await http.started(), port, visit, misses: () => misses, stop };
}

/** Accounts are put in with fixed ids, which pick the cohort, so that a run can be repeated. */
async function addAccount({ store, settings }: Services, id: string, fields: object): Promise<void> {
  const names = { id, username: id, usernameKey: id };
  await insertAccount(store.db, blankAccount({ ...names, source: 'import', createdAt: settings.now(), ...fields }));
}

async function enrolOwner({ services, visit }: Site, recorded: Recorded, owner: Owner): Promise<void> {
  const [from, password, { device }] = [visit(), passwordOf(recorded, owner), recorded];
  await addAccount(services, owner.id, { passwordHash: await hasher.hash(password) });
  expectOk(await from.call('/auth/login', { username: owner.id, password, device }));
  expectOk(await from.call('/auth/enrol/start', { factor: recorded.text, device }));
  while (owner.next < owner.own.length && !owner.codes.length) {
    const entry = { text: typedText(owner), sample: owner.own[owner.next++], device };
    const reply = await from.call('/auth/enrol', { consent: true, ...entry });
    if (reply.status !== 422) owner.codes = (expectOk(reply).recoveryCodes as string[]) ?? [];
  }
  owner.knownBrowser = from.cookie().match(/keygait\.browser=[^;]+/)?.[0];
}

/** Gives the password, then up to three entries until rhythm has decided. */
async function signIn(
  from: Client,
  recorded: Recorded,
  owner: Owner,
  entries: Sample[],
): Promise<{ matched: boolean; typed: number }> {
  const [password, { device }] = [passwordOf(recorded, owner), recorded];
  let typed = 0;
  const sample = recorded.text === 'password' ? entries[typed++] : undefined;
  let step = expectOk(await from.call('/auth/login', { username: owner.id, password, sample, device }));
  while ((step.next === 'retype' || step.next === 'phrase') && typed < MAX_TRIES) {
    step = expectOk(await from.call('/auth/verify', { text: typedText(owner), sample: entries[typed++], device }));
  }
  return { matched: step.next === 'done', typed };
}

/** Runs of three entries, spread over each other typist's recording. */
export function attacksBy(others: Sample[][]): Sample[][] {
  return others.flatMap((entries) => {
    const runs = Math.floor(entries.length / MAX_TRIES);
    const count = Math.min(runs, Math.ceil(ATTACKS_AN_ACCOUNT / others.length));
    const starts = Array.from({ length: count }, (_, i) => MAX_TRIES * Math.floor((i * runs) / count));
    return starts.map((start) => entries.slice(start, start + MAX_TRIES));
  });
}

/** Moves the owner on to a sitting in which they may still sign in. Gives whether there is one. */
function findNextSitting(owner: Owner): boolean {
  const isUsedUp = (sitting?: string): boolean =>
    owner.signIns.filter((each) => each === sitting).length >= SIGN_INS_A_SITTING;
  while (isUsedUp(owner.sittings[owner.next])) owner.next++;
  return owner.codes.length > 0 && owner.signIns.length < MOST_SIGN_INS && owner.next + MAX_TRIES <= owner.own.length;
}

/** Gives the true FRR. */
async function playSignIns({ visit, misses }: Site, recorded: Recorded, owners: Owner[]): Promise<number> {
  const random = seeded(1);
  let [judged, rejected] = [0, 0];
  for (let active = owners.filter(findNextSitting); active.length; active = active.filter(findNextSitting)) {
    for (const owner of active) {
      const attacks = random() < ATTACKED ? attacksBy(owner.others) : [];
      if (attacks.length) await signIn(visit(), recorded, owner, pick(attacks, random));

      const from = visit(random() < FROM_NEW_BROWSER ? undefined : owner.knownBrowser);
      const missesBefore = misses();
      const { matched, typed } = await signIn(from, recorded, owner, owner.own.slice(owner.next));
      // Where a stranger has spent the tries, the owner is asked for a code at once.
      const wasJudged = matched || misses() > missesBefore;
      owner.signIns.push(owner.sittings[owner.next]!);
      owner.next += typed;
      if (wasJudged) judged++;
      if (matched) continue;
      if (wasJudged) rejected++;
      const done = expectOk(await from.call('/auth/verify', { code: owner.codes.pop() }));
      owner.codes = (done.recoveryCodes as string[]) ?? owner.codes;
    }
  }
  return rejected / judged;
}

/** Enrols every typist on a new site, and signs them in through its routes. The site is left running. */
export async function replay(recorded: Recorded, strictness: Preset): Promise<Replayed> {
  const site = await startSite(recorded, strictness);
  const owners: Owner[] = recorded.accounts
    .filter(({ own }) => own.length >= MIN_ENTRIES + MAX_TRIES)
    .map((account, i) => ({ ...account, id: `typist-${i}`, next: 0, codes: [], signIns: [] }));
  for (const owner of owners) await enrolOwner(site, recorded, owner);
  const trueFrr = await playSignIns(site, recorded, owners);

  await addAccount(site.services, 'admin', { source: 'app', roles: '["admin"]' });
  const admin = site.visit();
  expectOk(await admin.call('/admin'));
  const ask = async <Body>(path: string): Promise<Body> => {
    const headers = { cookie: admin.cookie(), accept: 'application/json' };
    const reply = await fetch(`http://127.0.0.1:${site.port}/auth${path}`, { headers });
    return expectOk({ status: reply.status, body: await reply.text() }) as Body;
  };
  return { ...site, owners, trueFrr, ask };
}
