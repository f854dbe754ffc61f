import { hash } from 'node:crypto';
import { sql } from 'kysely';
import { createHashing } from '../accounts/passwords/hashing.js';
import { requireStrongPassword } from '../accounts/passwords/strength.js';
import type { Services } from '../accounts/services.js';
import { withAccount } from '../accounts/transaction.js';
import type { Visitor } from '../accounts/visitor.js';
import { NO_VISITOR } from '../accounts/visitor.js';
import { estimateFar } from '../admin/rates/far-estimate.js';
import { KeygaitError } from '../errors.js';
import type { Text } from '../factors/factor.js';
import { offerRecoveryCodes } from '../factors/recovery-codes/index.js';
import { evict, findSignIn } from '../flow/report.js';
import type { AppUser } from '../flow/sign-in/app-users.js';
import { startSecondFactor, verifyEntry, verifyProof } from '../flow/sign-in/sign-in.js';
import { chooseFactor, continueEnrolment } from '../flow/sign-up/enrolment.js';
import { withVisitor } from '../flow/steps/pending.js';
import type { DoneStep, StepResult } from '../flow/steps/types.js';
import { type Device, type Sample, simulateTypist } from '../rhythm/index.js';
import { normal, type Random, seeded } from '../rhythm/random.js';
import { blankAccount, deleteAccount, findAccount, insertAccount } from '../store/accounts.js';
import { appKey } from '../store/name-key.js';
import { randomId } from '../store/tokens.js';
import { DAY_MS } from '../time.js';

const PEOPLE = 48;
const DAYS = 21;
const HOME: Visitor = { ip: '192.0.2.1', agent: 'Simulated typist' };
const ELSEWHERE: Visitor = { ...HOME, ip: '203.0.113.9' };
/** The share of owners' sign-ins that come from a new browser. */
const AWAY_FROM_HOME = 0.08;
/** The sample's story is that typing on touch screens varies too much from day to day. */
const UNSTEADINESS = { keyboard: 0.03, touch: 0.15 };
const ADMIN = { id: 'sample-admin', username: 'sample admin' };
const WEAK_PASSWORDS = [
  'password1',
  'qwertyuiop',
  'summer2024',
  'abcdefghijklmnop',
  'P@ssw0rd1234',
  'hello',
  'aaaaaaaaaaaaaaaa',
];

interface Person {
  id: string;
  password: string;
  /** Types the phrase, as someone with a password manager does. */
  text: Text;
  device: Device;
  typists: Record<Text, () => Sample>;
  /** How much their typing changes from one sitting to the next. */
  unsteadiness: number;
  /** Thieves have their password. */
  hasLeaked: boolean;
  codes: string[];
  /** Their usual browser. */
  browserToken?: string | undefined;
}

interface World {
  services: Services;
  random: Random;
}

/** Nobody is told these passwords, and no Argon2 hash of them is stored, so they need no slow hash. */
const throwaway = {
  hash: async (text: string): Promise<string> => hash('sha256', text),
  verify: async (stored: string, text: string): Promise<boolean> => stored === hash('sha256', text),
};

const textOf = ({ services }: World, person: Person, text: Text): string =>
  text === 'phrase' ? services.phrase : person.password;

function typistsFor({ services, random }: World, password: string, device: Device): Person['typists'] {
  const seed = Math.floor(random() * 2 ** 32);
  return {
    password: simulateTypist(password.length, { seed, device }),
    phrase: simulateTypist([...services.phrase].length, { seed, device }),
  };
}

/** The same typist on one day: each timing is off by a factor that lasts the sitting. */
function sitting({ random }: World, type: () => Sample, unsteadiness: number): () => Sample {
  const spread = unsteadiness * Math.exp(0.5 * normal(random));
  const factors = Array.from({ length: 128 }, () => Math.exp(spread * normal(random)));
  const shift = (timings: Sample['hold'], from: number): Sample['hold'] =>
    timings.map((ms, i) => ms && Math.round(ms * factors[from + i]!));
  return () => {
    const { hold, gap } = type();
    return { hold: shift(hold, 0), gap: shift(gap, 64) };
  };
}

/** A sign-in from the point where the password has passed. */
async function passPassword(
  { services }: World,
  person: Person,
  visitor: Visitor,
  sample?: Sample,
): Promise<StepResult> {
  const passwordHash = await throwaway.hash(person.password);
  const entry = { text: person.password, sample };
  const policy = { mode: 'enforce', strongProofOnly: false } as const;
  return withAccount(
    services,
    person.id,
    visitor,
    withVisitor((tx) => startSecondFactor(tx, { policy, passwordHash, entry, device: person.device })),
  );
}

async function enrolText(world: World, person: Person, text: Text, visitor: Visitor): Promise<StepResult> {
  for (;;) {
    const entry = { consent: true, text: textOf(world, person, text), sample: person.typists[text]() };
    const result = await continueEnrolment(world.services, visitor, entry);
    if (result.step.next === 'done') return result;
  }
}

async function signUp(world: World, number: number): Promise<Person> {
  const { services, random } = world;
  const password = randomId().slice(0, 9 + Math.floor(8 * random()));
  const username = `simulated-${String(number).padStart(2, '0')}`;
  const device = number % 6 === 3 ? 'touch' : 'keyboard';
  const person: Person = {
    device,
    id: username,
    password,
    text: number % 4 ? 'password' : 'phrase',
    typists: typistsFor(world, password, device),
    unsteadiness: UNSTEADINESS[device] * (0.5 + random()),
    hasLeaked: number % 10 === 0,
    codes: [],
  };
  const names = { id: person.id, username, usernameKey: appKey(person.id) };
  // An earlier run may have been stopped halfway.
  await deleteAccount(services.store.db, person.id);
  await insertAccount(services.store.db, blankAccount({ ...names, source: 'app', createdAt: services.settings.now() }));
  const { visitor } = await passPassword(world, person, HOME);
  const enrolled = await enrolText(world, person, 'password', visitor);
  person.browserToken = enrolled.visitor.browserToken;
  person.codes = (enrolled.step as DoneStep).recoveryCodes!;
  if (number % 4 !== 1) {
    await enrolText(
      world,
      person,
      'phrase',
      (await chooseFactor(services, enrolled.visitor, 'phrase', device)).visitor,
    );
  }
  return person;
}

/** Types until rhythm has decided. */
async function tryRhythm(world: World, person: Person, visitor: Visitor, type: () => Sample): Promise<StepResult> {
  let result = await passPassword(world, person, visitor, person.text === 'password' ? type() : undefined);
  while (result.step.next === 'retype' || result.step.next === 'phrase') {
    result = await verifyEntry(world.services, result.visitor, {
      text: textOf(world, person, person.text),
      sample: type(),
    });
  }
  return result;
}

async function ownerSignsIn(world: World, person: Person): Promise<void> {
  const browserToken = world.random() < AWAY_FROM_HOME ? undefined : person.browserToken;
  const type = sitting(world, person.typists[person.text], person.unsteadiness);
  const { step, visitor } = await tryRhythm(world, person, { ...HOME, browserToken }, type);
  if (step.next !== 'code') return;
  const done = await verifyProof(world.services, visitor, { code: person.codes.pop()! });
  person.codes = (done.step as DoneStep).recoveryCodes ?? person.codes;
}

/** Whether or not they get in, the owner may notice and report it. */
async function thiefSignsIn(world: World, person: Person): Promise<void> {
  const { step } = await tryRhythm(
    world,
    person,
    ELSEWHERE,
    typistsFor(world, person.password, person.device)[person.text],
  );
  if (step.next !== 'done' && world.random() < 0.6) return;
  await withAccount(world.services, person.id, NO_VISITOR, async (tx) =>
    evict(tx, await findSignIn(tx, tx.account.lastAttemptAt)),
  );
}

async function tryWeakPassword({ services, random }: World): Promise<void> {
  const password = WEAK_PASSWORDS[Math.floor(random() * WEAK_PASSWORDS.length)]!;
  await requireStrongPassword(services, password, {}).catch((error) => {
    if (!(error instanceof KeygaitError && error.code === 'weak_password')) throw error;
  });
}

/** Plays the last weeks through the real flow, on a clock of its own. */
async function simulateWeeks(real: Services): Promise<void> {
  const end = real.settings.now();
  let now = end;
  const settings = { ...real.settings, now: (): number => Math.floor(now), sendMail: undefined };
  const services = { ...real, settings, hashing: await createHashing(throwaway, settings.limits) };
  const world = { services, random: seeded(1) };
  const { random } = world;
  const people: Person[] = [];
  for (let day = DAYS; day > 0; day--) {
    now = end - day * DAY_MS;
    const attendance = new Date(now).getUTCDay() % 6 ? 0.95 : 0.85;
    for (const person of people) {
      if (person.hasLeaked && random() < 0.2) await thiefSignsIn(world, person);
      now += (random() * DAY_MS) / PEOPLE;
      if (random() < attendance) await ownerSignsIn(world, person);
    }
    const members = Math.min(PEOPLE, 40 + DAYS - day);
    while (people.length < members) {
      if (random() < 0.7) await tryWeakPassword(world);
      people.push(await signUp(world, people.length + 1));
    }
  }
}

export interface SampleAdmin {
  admin: AppUser;
  /** A secret path, at which the demo signs the visitor in as `admin`. */
  path: string;
  codes: string[];
}

/** Fills the demo, unless an earlier run has, and gives a way into the console. */
export async function addSampleData(services: Services): Promise<SampleAdmin> {
  if (!(await findAccount(services.store.db, ADMIN.id))) {
    console.log(
      `Simulating ${DAYS} days of sign-ins by ${PEOPLE} typists. None is a real person. This takes a moment.`,
    );
    // The demo is on SQLite, where waiting for the disk after each made-up sign-in would take most of the time.
    await sql`pragma synchronous = off`.execute(services.store.db);
    await simulateWeeks(services);
    await sql`pragma synchronous = full`.execute(services.store.db);
    const fields = { usernameKey: appKey(ADMIN.id), roles: '["admin"]', createdAt: services.settings.now() };
    await insertAccount(services.store.db, blankAccount({ ...ADMIN, ...fields, source: 'app' }));
  }
  // So that the first overview is complete.
  await estimateFar(services, 'always');
  return {
    admin: ADMIN,
    path: `/sample/${randomId()}`,
    codes: await withAccount(services, ADMIN.id, NO_VISITOR, offerRecoveryCodes),
  };
}
