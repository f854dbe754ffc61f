import { isDeepStrictEqual } from 'node:util';
import argon2 from 'argon2';
import { expect } from 'vitest';
import { MIN_ENTRIES } from '../../src/factors/rhythm/enrolment.js';
import { findAccountByName } from '../../src/store/accounts.js';
import { loadSecrets } from '../../src/store/secrets.js';
import { tokenOf } from '../support/app.js';
import { browser, NEW_PASSWORD, PASSWORD, thief, typist } from '../support/people.js';

/**
 * The life of one account as a list of requests, each with all that the database must hold after it. Whatever
 * interrupts a request, the database must hold the state before it or the state after it.
 */
export const STEPS = [];

const LAST_PASSWORD = 'mellow-Gannet 40 skewer';
const type = typist(1);
const STATES = [undefined];

function step(phase, next, send, changes) {
  STEPS.push({ phase, next, send });
  STATES.push({ ...STATES.at(-1), ...changes });
}

function enrolment(from, text, changes) {
  for (let entries = 1; entries <= MIN_ENTRIES; entries++) {
    const sample = type(text);
    const send = (life) => life[from].post('/enrol', { consent: true, text, sample });
    if (entries < MIN_ENTRIES) step('enrolment', 'enrol', send, { entries });
    else step('enrolment', 'done', send, { entries: 0, template: true, ...changes });
  }
}

const logIn = (from, sample) => (life) =>
  life[from].post('/login', { username: life.username, password: PASSWORD, sample });

/** A step that first has to ask for something. If that is refused, the refusal is the step's. */
const after = (ask, send) => async (life) => {
  const reply = await ask(life);
  return reply.ok ? send(life, reply.body) : reply;
};

const saveCodes = ({ home }) => home.post('/continue', { saved: true });
const reportWork = after(
  ({ home }) => home.get('/account'),
  ({ home }, { signIns }) =>
    home.post('/account/not-me', { at: signIns.find(({ outcome }) => outcome === 'match').at, confirm: true }),
);
const resetByLink = after(
  ({ phone, username }) => phone.post(`/link-for/${username}`),
  ({ phone }, { link }) => phone.post('/reset', { token: tokenOf(link), password: LAST_PASSWORD }),
);
const changePassword = ({ home }) => home.post('/account/password', { password: PASSWORD, newPassword: NEW_PASSWORD });

step('sign-up', 'enrol', ({ home, username }) => home.post('/register', { username, password: PASSWORD }), {
  password: PASSWORD,
  enrolled: 0,
  template: false,
  entries: 0,
  codes: 0,
  offered: 0,
  tries: 0,
  attempts: 1,
  logins: 0,
  fresh: 0,
  browsers: 0,
  reported: false,
});
enrolment('home', PASSWORD, { enrolled: 1, offered: 10, logins: 1, fresh: 1, browsers: 1 });
step('offered codes', 'done', saveCodes, { codes: 10, offered: 0 });
step('sign-in', 'done', logIn('work', type(PASSWORD)), { attempts: 2, logins: 2 });
step('sign-in', 'retype', logIn('stranger', thief()(PASSWORD)), { attempts: 3, tries: 1 });
step('sign-in', 'retype', logIn('phone', undefined), { attempts: 4 });
step('sign-in', 'done', ({ phone, codes }) => phone.post('/verify', { code: codes[0] }), {
  codes: 9,
  logins: 3,
  fresh: 2,
  browsers: 2,
});
step('fresh proof', 'done', ({ work, codes }) => work.post('/prove', { code: codes[1] }), {
  codes: 8,
  fresh: 3,
  browsers: 3,
});
step('report', 'done', reportWork, { reported: true, logins: 1, fresh: 1, browsers: 1 });
step('offered codes', 'done', ({ home }) => home.post('/account/codes', { password: PASSWORD }), { offered: 10 });
step('offered codes', 'done', saveCodes, { codes: 10, offered: 0 });
step('password change', 'enrol', changePassword, {
  password: NEW_PASSWORD,
  template: false,
  tries: 0,
  reported: false,
});
enrolment('home', NEW_PASSWORD, {});
step('reset', 'enrol', resetByLink, {
  password: LAST_PASSWORD,
  template: false,
  codes: 0,
  attempts: 5,
  logins: 0,
  fresh: 0,
  browsers: 0,
});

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
  const account = await findAccountByName(db, username);
  if (!account) return undefined;
  const rows = (table) => db.selectFrom(table).selectAll().where('accountId', '=', account.id).execute();
  const secrets = await loadSecrets(db, sealer, account.id);
  const pending = (await rows('keygait_pending')).map(({ id, sealed }) =>
    JSON.parse(sealer.open(`${account.id}\npending\n${id}`, sealed).toString()),
  );
  const { recovery, recoveryOffer } = JSON.parse(secrets.read('codes')?.toString() ?? '{}');
  const logins = (await rows('keygait_logins')).filter(
    (login) => login.credentialVersion === account.credentialVersion,
  );
  const passwords = [PASSWORD, NEW_PASSWORD, LAST_PASSWORD];
  const fits = await Promise.all(passwords.map((password) => argon2.verify(account.passwordHash, password)));
  return {
    password: passwords[fits.indexOf(true)],
    enrolled: account.enrolled,
    template: secrets.read('template:password:keyboard') !== undefined,
    entries: pending.find(({ stage }) => stage === 'enrol')?.draft.entries.length ?? 0,
    codes: recovery?.length ?? 0,
    offered: recoveryOffer?.codes.length ?? 0,
    tries: account.tries,
    attempts: (await rows('keygait_attempts')).length,
    logins: logins.length,
    fresh: logins.filter(({ provedAt }) => provedAt).length,
    browsers: (await rows('keygait_browsers')).length,
    reported: account.reportedAt !== null,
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
  const { password, enrolled, template, reported } = STATES[life.done + 1];
  const { body } = await life.spare.post('/login', { username: life.username, password }).expect(200);
  expect(body.next).toBe(template && !reported ? 'retype' : enrolled ? 'code' : 'enrol');
  return true;
}
