import { hash } from 'node:crypto';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { findAccount } from '../../src/store/accounts.js';
import { listBrowsers } from '../../src/store/browsers.js';
import { loadSecrets } from '../../src/store/secrets.js';
import { startApp, tokenOf } from '../support/app.js';
import { enrolPasskey } from '../support/passkeys.js';
import { browser, enrolAuthenticator, enrolText, NEW_PASSWORD, PASSWORD, typist } from '../support/people.js';
import {
  accountOf,
  addAppRoutes,
  copyOf,
  matchIn,
  proveIn,
  report,
  STALE,
  settle,
  signInOf,
} from '../takeover/scenes.js';
import { newThief, PLAYS, SINGLE_MOVES } from './thief.js';

const change = ({ client }, path, body = {}) => client.post(path, { password: PASSWORD, ...body }).expect(200);
const rescueLink = ({ site, owner }) => site.auth.accounts.reset({ id: owner.user.id });

/** Where the owner, the admins and the app have left an enrolled account when the thief comes. */
const WITH_RHYTHM = {
  enrolled: () => {},
  'with an authenticator and a passkey': async ({ site, owner }) => {
    await change(owner, '/account/factors/add', { factor: 'authenticator' });
    await enrolAuthenticator(site, owner.client);
    await enrolPasskey(site, owner.client, { password: PASSWORD });
  },
  'adding a factor': ({ owner }) => change(owner, '/account/factors/add', { factor: 'phrase' }),
  'with new codes on offer': ({ owner }) => change(owner, '/account/codes'),
};
const WITHOUT_RHYTHM = {
  'rhythm deleted': ({ owner }) => change(owner, '/account/rhythm/delete'),
  'templates removed by an admin': ({ site, owner }) => site.auth.accounts.reenrol({ id: owner.user.id }),
  "an admin's link on its way": rescueLink,
  "an admin's link used, and no factor yet": async (scene) => {
    const token = tokenOf(await rescueLink(scene));
    await scene.owner.client.post('/claim', { token }).expect(200);
    await scene.owner.signIn(scene.owner.client).expect(200);
  },
};
const ANY = { ...WITH_RHYTHM, ...WITHOUT_RHYTHM };

/** Every way in that the account has, one line for each. */
async function waysIn({ db, sealer }, { user }, { withLearning = true } = {}) {
  const { passwordHash, email, newEmail, roles, enrolled, threshold, disabled } = await findAccount(db, user.id);
  const secrets = await loadSecrets(db, sealer, user.id);
  const { recovery = [], recoveryOffer, authenticator } = JSON.parse(secrets.read('codes')?.toString() ?? '{}');
  const factors = secrets.names().filter((name) => /^(template|passkey):/.test(name));
  return [
    JSON.stringify({ passwordHash, email, newEmail, roles, enrolled, threshold, disabled }),
    ...[...recovery, ...(recoveryOffer?.codes ?? []), ...(authenticator ? [authenticator.secret] : [])],
    ...factors.map((name) => (withLearning ? `${name} ${hash('sha256', secrets.read(name))}` : name)),
    ...(await listBrowsers(db, user.id)).map(({ id }) => `browser ${id}`),
  ].sort();
}

/**
 * Runs `rob` once in each situation, with a new owner and thief. `accounts` is whose they are: keygait's, by
 * `username` or by `email`, or the `app`'s. Over two situations, `roam` makes each play twice and uses every route.
 */
async function attack({ stolen, situations, accounts = 'username' }, rob) {
  const [byEmail, passwords] = [accounts === 'email', new Map()];
  const limits = { mailsPerAccount: 1000, resetRequestsPerAddress: 1000 };
  const registration = accounts === 'app' ? 'closed' : 'open';
  const options = { mail: true, limits, registration, signInWith: byEmail ? 'email' : 'username' };
  const site = await startApp(options, { after: (app, auth) => addAppRoutes(app, auth, passwords) });
  const store = await site.store();
  const dice = await fc.sample(fc.noBias(fc.nat()), { seed: 1, numRuns: 5000 });
  let [rolls, requests, moves] = [0, 0, 0];
  const pick = (values) => values[dice[rolls++ % dice.length] % values.length];

  async function newOwner(username) {
    const [client, type, email] = [browser(site), typist(1), `${username}@example.org`];
    const [name, signInPath] = [byEmail ? { email } : { username }, accounts === 'app' ? '/app/login' : '/login'];
    if (accounts === 'app') passwords.set(username, PASSWORD);
    else await site.auth.accounts.create({ ...name, email, emailVerified: true, password: PASSWORD });
    const signIn = (from, typing = type) =>
      from.post(signInPath, { ...name, password: PASSWORD, sample: typing?.(PASSWORD) });
    await signIn(client).expect(200);
    const { recoveryCodes: codes, user } = await enrolText(client, type, PASSWORD);
    await client.post('/continue', { saved: true }).expect(200);
    return { client, type, username, user, codes, signIn, signInPath };
  }

  for (const [n, [situation, arrange]] of Object.entries(situations).entries()) {
    const owner = await newOwner(`owner${n}`);
    const scene = { site, store, owner, passwords, n, forbidden: {} };
    await arrange(scene);
    site.skip(STALE);
    await browser(site).post('/forgot', { username: owner.user.email, email: owner.user.email }).expect(202);
    const isReset = ({ kind, to }) => kind === 'reset' && to === owner.user.email;
    if (accounts !== 'app') await expect.poll(() => site.mails.some(isReset), { timeout: 30_000 }).toBe(true);

    function check({ status, body, text }, route) {
      requests += 1;
      expect(status, `${situation}, ${route}: ${text}`).toBeLessThan(500);
      for (const [what, isReached] of Object.entries(scene.forbidden)) {
        expect(isReached(body, owner.user) === true, `${situation}, ${route} gave ${what}`).toBe(false);
      }
    }
    scene.thief = await newThief(site, owner, stolen, { pick, check, byEmail });
    scene.roam = async ({ without = /^$/, before = () => {} } = {}) => {
      const all = [...PLAYS, ...SINGLE_MOVES.filter((_, i) => i % 2 === n % 2)].filter(
        ({ name }) => !without.test(name),
      );
      const [order] = await fc.sample(fc.shuffledSubarray(all, { minLength: all.length }), {
        seed: ++moves,
        numRuns: 1,
      });
      for (const move of order) {
        // A limit that the thief has run into would hide a missing guard behind it.
        if (PLAYS.includes(move)) await site.auth.accounts.unlock({ id: owner.user.id });
        scene.thief.client = pick([...scene.thief.browsers, scene.thief.browsers[1]]);
        await before(scene.thief.client);
        await move.play(scene.thief);
      }
    };
    await rob(scene);
  }
  console.info(`${moves} sequences, ${requests} requests`);
}

const ENROLMENT = {
  "the owner's enrolment": ({ next, username }, user) => next === 'enrol' && username === user.username,
};
const SESSION = { "the owner's session": (body, user) => [body.id, body.user?.id].includes(user.id) };
const PROOF = {
  "the owner's codes": (body, user) => body.recoveryCodes !== undefined && body.user.id === user.id,
  'a fresh session': ({ fresh, username }, user) => fresh && username === user.username,
};

/** Whatever the thief does, they are never signed in, and nothing of the account's changes. */
async function staysOut(scene) {
  const { store, owner, thief } = scene;
  const before = await waysIn(store, owner);
  scene.forbidden = { ...ENROLMENT, ...SESSION };
  await scene.roam();
  for (const { agent } of thief.browsers) expect((await agent.get('/private')).body.id).not.toBe(owner.user.id);
  expect(await waysIn(store, owner)).toEqual(before);
}

/** Signs the thief back in by a match whenever they have lost the session, for as long as that works. */
const keepSignedIn = (owner) => async (client) => {
  if ((await client.agent.get('/private')).body.id !== owner.user.id) await owner.signIn(client);
};

const SLOW = { timeout: 600_000 };
const MATCH = { password: true, rhythm: true };
const firstOf = (situations, count) => Object.fromEntries(Object.entries(situations).slice(0, count));

describe('no sequence of requests signs in', SLOW, () => {
  it('with only the password', () => attack({ stolen: { password: true }, situations: ANY }, staysOut));

  it('with only the mailbox', () => attack({ stolen: { mailbox: true }, situations: ANY }, staysOut));

  it('with the rhythm and the codes, but not the password', () =>
    attack({ stolen: { rhythm: true, codes: true }, situations: firstOf(ANY, 2) }, staysOut));

  it.for(['password', 'mailbox'])('with only the %s, where people sign in by email', (what) =>
    attack({ stolen: { [what]: true }, situations: firstOf(ANY, 2), accounts: 'email' }, staysOut),
  );

  it("with only the app's own password", () =>
    attack({ stolen: { password: true }, situations: firstOf(ANY, 2), accounts: 'app' }, staysOut));

  it("with only the mailbox, after the app's own reset or by its magic link", () => {
    const reset = ({ site, owner, passwords }) => {
      passwords.set(owner.username, NEW_PASSWORD);
      return site.auth.secondFactor.passwordChanged(owner.user.id);
    };
    const situations = { ...firstOf(ANY, 2), 'reset in the app': reset, 'reset in the app, other routes': reset };
    return attack({ stolen: { mailbox: true }, situations, accounts: 'app' }, staysOut);
  });
});

describe('no sequence of requests after a match', SLOW, () => {
  it.for(['username', 'app'])('in a new browser changes anything, teaches or becomes known (%s)', (accounts) =>
    attack({ stolen: MATCH, situations: firstOf(WITH_RHYTHM, accounts === 'app' ? 2 : 4), accounts }, async (scene) => {
      const { store, owner, thief } = scene;
      const before = await waysIn(store, owner);
      await matchIn(thief.browsers[1], owner);
      scene.forbidden = { ...ENROLMENT, ...PROOF };
      await scene.roam({ without: /not-me|report/, before: keepSignedIn(owner) });
      await keepSignedIn(owner)(thief.browsers[1]);
      const { signIns } = await accountOf(thief.browsers[1]);
      for (const { at } of signIns.toReversed()) await report(thief.browsers[1], at);
      expect(await waysIn(store, owner)).toEqual(before);
      await matchIn(owner.client, owner);
    }),
  );

  it('in a known browser gains a way in', () =>
    attack({ stolen: MATCH, situations: WITH_RHYTHM }, async (scene) => {
      const { site, store, owner, thief } = scene;
      const before = await waysIn(store, owner, { withLearning: false });
      thief.browsers[1] = await matchIn(copyOf(site, owner.client, /browser/), owner);
      scene.forbidden = { ...ENROLMENT, ...PROOF };
      await scene.roam({ without: /not-me|report|forget/, before: keepSignedIn(owner) });
      await scene.roam({ without: /^(GET|POST)/, before: keepSignedIn(owner) });
      expect(before).toEqual(expect.arrayContaining(await waysIn(store, owner, { withLearning: false })));
    }));

  it("on an admin's account changes another account or the site", () =>
    attack({ stolen: MATCH, situations: firstOf(WITH_RHYTHM, 2) }, async (scene) => {
      const { site, store, owner, thief, n } = scene;
      const victim = await settle(site, { username: `victim${n}` });
      await site.auth.accounts.grant(owner.username, 'admin');
      const before = await waysIn(store, victim);
      thief.learnt.victim = victim.user.id;
      thief.browsers[1] = copyOf(site, owner.client);
      await thief.browsers[1].get('/admin/users').expect(200);
      await scene.roam({ without: /not-me|report/, before: keepSignedIn(owner) });
      expect(await waysIn(store, victim)).toEqual(before);
      expect(await victim.client.isSignedIn()).toBe(true);
      expect(await store.db.selectFrom('keygait_audit').selectAll().execute()).toEqual([]);
    }));
});

describe('a report leaves nothing of what a thief with the password, the rhythm and one code did', SLOW, () => {
  it.for([
    ['the owner', 'username'],
    ['an admin', 'username'],
    ['an admin', 'email'],
    ['the owner', 'app'],
  ])('made by %s (%s)', ([reporter, accounts]) =>
    attack({ stolen: MATCH, situations: firstOf(WITH_RHYTHM, 2), accounts }, async (scene) => {
      const { site, store, owner, thief, n } = scene;
      const before = await waysIn(store, owner, { withLearning: false });
      const at = await signInOf(await proveIn(thief.browsers[1], owner));
      // With the password changed or the owner's browser forgotten, only an admin is left to report it.
      const evictsOwner = reporter === 'the owner' ? '|report|not-me|forget|template|remove|rhythm' : '';
      thief.client = thief.browsers[1];
      const plays = PLAYS.filter(({ name }) => /^(add|get|move)/.test(name));
      for (const { play } of plays) await play(thief);
      expect(before).not.toEqual(expect.arrayContaining(await waysIn(store, owner, { withLearning: false })));
      await scene.roam({ without: new RegExp(`account/(password|delete)|reset${evictsOwner}`) });

      if (reporter === 'the owner') {
        await report(await matchIn(owner.client, owner), at).expect(200);
      } else {
        const name = accounts === 'email' ? { email: `admin${n}@example.org` } : { username: `admin${n}` };
        const admin = browser(site);
        await site.auth.accounts.create({ ...name, password: PASSWORD, roles: ['admin'] });
        await admin.post('/login', { ...name, password: PASSWORD }).expect(200);
        await enrolAuthenticator(site, admin);
        await admin.post('/admin/user/label', { id: owner.user.id, at, label: 'impostor' }).expect(200);
      }
      expect(before).toEqual(expect.arrayContaining(await waysIn(store, owner, { withLearning: false })));
      await staysOut(scene);
    }),
  );
});
