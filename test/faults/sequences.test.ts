import fc from 'fast-check';
import { expect, it } from 'vitest';
import { ROUTES } from '../../src/http/routes/index.js';
import { findAccount } from '../../src/store/accounts.js';
import { loadSecrets } from '../../src/store/secrets.js';
import { startApp, tokenOf } from '../support/app.js';
import { browser, enrolAuthenticator, PASSWORD, signUp } from '../support/people.js';
import { newThief } from './thief.js';

const change = ({ client, codes }, path, body = {}) =>
  client.post(path, { password: PASSWORD, code: codes[0], ...body }).expect(200);

/** Where the owner and the admins have left an enrolled account when the thief comes. */
const SITUATIONS = {
  enrolled: () => {},
  'with an authenticator': async (site, owner) => {
    owner.secret = (await enrolAuthenticator(site, owner.client)).secret;
  },
  'adding a factor': (_, owner) => change(owner, '/account/factors/add', { factor: 'phrase' }),
  'rhythm deleted': (_, owner) => change(owner, '/account/rhythm/delete'),
  'templates removed by an admin': (site, owner) => site.auth.accounts.reenrol(owner.username),
  "an admin's link on its way": (site, owner) => site.auth.accounts.reset(owner.username),
  "an admin's link used, and no factor yet": async (site, owner) => {
    const token = tokenOf(await site.auth.accounts.reset(owner.username));
    await browser(site).post('/reset', { token, password: PASSWORD }).expect(200);
  },
};

const nameOf = ({ method, path }) => `${method} ${path}`;
const BY_NAME = new Map(ROUTES.map((route) => [nameOf(route), route]));
const FLOW = ['/login', '/login', '/verify', '/enrol', '/enrol/start', '/reset', '/claim', '/code/mail'];

/** Every route, with half of the requests going to those that move a sign-in on. */
const move = fc.record({
  route: fc.oneof(fc.constantFrom(...BY_NAME.keys()), fc.constantFrom(...FLOW.map((path) => `POST ${path}`))),
  dice: fc.array(fc.nat(59), { minLength: 24, maxLength: 24 }),
  times: fc.constantFrom(...Array(15).fill(1), 8),
  waitMinutes: fc.constantFrom(...Array(28).fill(0), 1, 11),
});
const moves = fc.noBias(fc.array(move, { minLength: 40, maxLength: 40 }));

async function credentialsOf({ db, sealer }, { user }) {
  const { passwordHash, email, newEmail, roles, enrolled } = await findAccount(db, 'id', user.id);
  const secrets = await loadSecrets(db, sealer, user.id);
  const { recovery = [], authenticator } = JSON.parse(secrets.read('codes')?.toString() ?? '{}');
  const names = await db.selectFrom('keygait_secrets').select('name').where('accountId', '=', user.id).execute();
  const templates = names.map(({ name }) => name).filter((name) => name.startsWith('template:'));
  return { passwordHash, email, newEmail, roles, enrolled, recovery, secret: authenticator?.secret, templates };
}

/** Runs random sequences by a thief with `stolen`. None may change a credential or reach the owner's enrolment. */
async function attack(stolen, situations, { signedIn = false } = {}) {
  const site = await startApp({ mail: true, rhythm: { touch: true } });
  const [store, visited] = [await site.store(), new Set()];
  let [owners, requests] = [0, 0];

  async function run(situation, sequence) {
    site.skip(3_600_000);
    const owner = await signUp(site, { username: `owner${++owners}`, email: `owner${owners}@example.org` });
    const { link } = site.mails.findLast(({ kind }) => kind === 'confirm');
    await owner.client.post('/confirm', { token: tokenOf(link) }).expect(200);
    await SITUATIONS[situation](site, owner);
    await owner.client.post('/code/mail');
    await owner.client.post('/forgot', { username: owner.username }).expect(202);
    const isReset = ({ kind, username }) => kind === 'reset' && username === owner.username;
    await expect.poll(() => site.mails.some(isReset), { timeout: 30_000 }).toBe(true);

    const thief = await newThief(site, owner, stolen);
    if (signedIn) expect((await owner.signIn(thief.browsers[1])).body.next).toBe('done');
    const before = await credentialsOf(store, owner);

    for (const { route, dice, times, waitMinutes } of sequence) {
      site.skip(waitMinutes * 60_000);
      visited.add(route);
      for (let n = 0; n < times; n++, requests++) {
        const { status, body, text } = await thief.send(BY_NAME.get(route), dice);
        expect(status, `${route}: ${text}`).toBeLessThan(500);
        expect(body.next === 'enrol' && body.username === owner.username, `${route} gave enrol`).toBe(false);
        if (!signedIn) expect(text, route).not.toContain(`"id":"${owner.user.id}"`);
      }
    }
    for (const { agent } of signedIn ? [] : thief.browsers) {
      expect((await agent.get('/private')).body.id).not.toBe(owner.user.id);
    }
    expect(await credentialsOf(store, owner)).toEqual(before);
  }

  for (const [i, situation] of situations.entries()) {
    const property = fc.asyncProperty(moves, (sequence) => run(situation, sequence));
    await fc.assert(property, { seed: 100 + i, numRuns: Math.ceil(28 / situations.length), endOnFailure: true });
  }
  expect([...BY_NAME.keys()].filter((route) => !visited.has(route))).toEqual([]);
  console.info(`${owners} sequences, ${requests} requests, ${visited.size} routes`);
}

const ALL = Object.keys(SITUATIONS);
const options = { timeout: 600_000 };

it('lets no sequence of requests in with only the password', options, () => attack({ password: true }, ALL));

it('lets no sequence of requests in with only the mailbox', options, () => attack({ mailbox: true }, ALL));

it('lets no sequence of requests in with the rhythm and the codes, but not the password', options, () =>
  attack({ rhythm: true, codes: true }, ALL),
);

it('lets no sequence of requests change a credential after a rhythm match', options, () =>
  attack({ password: true, rhythm: true }, ALL.slice(0, 3), { signedIn: true }),
);
