import { isDeepStrictEqual } from 'node:util';
import argon2 from 'argon2';
import { expect } from 'vitest';
import { findAccount } from '../../src/store/accounts.js';
import { loadSecrets } from '../../src/store/secrets.js';
import { browser, NEW_PASSWORD, PASSWORD, thief, typist } from '../support/people.js';

/**
 * The life of one account as a list of requests, each with all that the database must hold after it. Whatever
 * interrupts a request, the database must hold the state before it or the state after it.
 */
export const STEPS = [];

const type = typist(1);
const STATES = [undefined];

function step(phase, next, send, changes) {
  STEPS.push({ phase, next, send });
  STATES.push({ ...STATES.at(-1), ...changes });
}

function enrolment(from, text, changes) {
  for (let entries = 1; entries <= 8; entries++) {
    const sample = type(text);
    const send = (life) => life[from].post('/enrol', { consent: true, text, sample });
    if (entries < 8) step('enrolment', 'enrol', send, { entries });
    else step('enrolment', 'done', send, { entries: 0, template: true, ...changes });
  }
}

const logIn = (from, sample) => (life) =>
  life[from].post('/login', { username: life.username, password: PASSWORD, sample });

step('sign-up', 'enrol', ({ home, username }) => home.post('/register', { username, password: PASSWORD }), {
  password: PASSWORD,
  enrolled: 0,
  template: false,
  entries: 0,
  codes: 0,
  tries: 0,
  attempts: 1,
  logins: 0,
});
enrolment('home', PASSWORD, { enrolled: 1, codes: 10, logins: 1 });
step('sign-in', 'done', logIn('work', type(PASSWORD)), { attempts: 2, logins: 2 });
step('sign-in', 'retype', logIn('stranger', thief()(PASSWORD)), { attempts: 3, tries: 1 });
step('sign-in', 'retype', logIn('phone', undefined), { attempts: 4 });
step('sign-in', 'done', ({ phone, codes }) => phone.post('/verify', { code: codes[0] }), {
  codes: 9,
  tries: 0,
  logins: 3,
});
step(
  'password change',
  'enrol',
  ({ work, codes }) =>
    work.post('/account/password', { password: PASSWORD, code: codes[1], newPassword: NEW_PASSWORD }),
  { password: NEW_PASSWORD, template: false, codes: 8, logins: 1 },
);
enrolment('work', NEW_PASSWORD, {});

let born = 0;

/** `done` counts the steps that the database is known to hold. */
export function newLife(site) {
  born += 1;
  const at = () => browser(site, `10.0.${born >> 8}.${born & 255}`);
  const [home, work, phone, stranger, spare] = Array.from({ length: 5 }, at);
  return { username: `user${born}`, done: 0, home, work, phone, stranger, spare };
}

/** Makes the next request. Gives nothing if it was acknowledged, else its 503 or the broken connection's error. */
export async function advance(life) {
  const { send, next } = STEPS[life.done];
  const reply = await send(life).catch((error) => error);
  if (reply instanceof Error) return reply;
  if (reply.status === 503) {
    expect(reply.body.error.code).toBe('database_unavailable');
    return reply;
  }
  expect(reply.body.next, `step ${life.done}: ${reply.text}`).toBe(next);
  life.codes = reply.body.recoveryCodes ?? life.codes;
  life.done += 1;
}

async function stateOf({ db, sealer }, { username }) {
  const account = await findAccount(db, 'usernameKey', username);
  if (!account) return undefined;
  const rows = (table) => db.selectFrom(table).selectAll().where('accountId', '=', account.id).execute();
  const secrets = await loadSecrets(db, sealer, account.id);
  const pending = (await rows('keygait_pending')).map(({ id, sealed }) =>
    JSON.parse(sealer.open(`${account.id}\npending\n${id}`, sealed).toString()),
  );
  const isNew = await argon2.verify(account.passwordHash, NEW_PASSWORD);
  return {
    password: isNew ? NEW_PASSWORD : (await argon2.verify(account.passwordHash, PASSWORD)) && PASSWORD,
    enrolled: account.enrolled,
    template: secrets.read('template:password:keyboard') !== undefined,
    // The eighth entry is stored before its template is evolved, and the same request may be sent again.
    entries: Math.min(7, pending.find(({ stage }) => stage === 'enrol')?.entries.length ?? 0),
    codes: JSON.parse(secrets.read('codes')?.toString() ?? '{}').recovery?.length ?? 0,
    tries: account.tries,
    attempts: (await rows('keygait_attempts')).length,
    logins: (await rows('keygait_logins')).filter(({ epoch }) => epoch === account.epoch).length,
  };
}

export async function expectStored(store, life) {
  expect(await stateOf(store, life), `${life.username} after step ${life.done}`).toEqual(STATES[life.done]);
}

/**
 * After an interrupted request: false if nothing of it was stored, so that it can be sent again, and true if all of
 * it was. Anything between the two fails the test. An owner whose reply was lost must be able to sign in afresh.
 */
export async function landed(store, life) {
  if (!isDeepStrictEqual(await stateOf(store, life), STATES[life.done + 1])) {
    await expectStored(store, life);
    return false;
  }
  const { password, enrolled, template } = STATES[life.done + 1];
  const { body } = await life.spare.post('/login', { username: life.username, password }).expect(200);
  expect(body.next).toBe(template ? 'retype' : enrolled ? 'code' : 'enrol');
  return true;
}
