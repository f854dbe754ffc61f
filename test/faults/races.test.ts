import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { startApp, tokenOf } from '../support/app.js';
import { freshDatabase } from '../support/database.js';
import { enrolPasskey, softwarePasskey } from '../support/passkeys.js';
import { browser, enrolAuthenticator, NEW_PASSWORD, PASSWORD, signUp, thief } from '../support/people.js';
import { hasPostgres, lacks, startPostgres } from '../support/servers.js';
import { accountOf, matchIn, report, signInOf } from '../takeover/scenes.js';

const FIFTY = Array.from({ length: 50 }, (_, i) => i);

/** Sends 50 requests at once, and counts the replies by their `next` or their error's code. */
async function race(send) {
  const counts = {};
  for (const { body } of await Promise.all(FIFTY.map(send))) {
    const outcome = body.next ?? body.error?.code ?? 'ok';
    counts[outcome] = (counts[outcome] ?? 0) + 1;
  }
  return counts;
}

function races(newDatabase) {
  /** Two instances on one database and one clock. Racers alternate between them, each from an address of its own. */
  async function startPair(options = {}) {
    const site = await startApp({ database: await newDatabase(), mail: true, ...options });
    const twin = await startApp({ database: site.database, mail: true, clock: site.now, ...options });
    const racers = (address) => FIFTY.map((i) => browser(i % 2 ? site : twin, address ?? `198.51.100.${i}`));
    return { site, twin, racers };
  }

  async function ownerWithMail(site) {
    const owner = await signUp(site, { email: 'owner@example.org' });
    await owner.client.post('/confirm', { token: tokenOf((await site.takeMail('confirm')).link) }).expect(200);
    return owner;
  }

  async function pastThePassword(owner, clients) {
    for (const client of clients) await owner.signIn(client, null).expect(200);
    return clients;
  }

  const signedIn = async (clients) => (await Promise.all(clients.map((each) => each.isSignedIn()))).filter(Boolean);

  it('gives one name to one of 50, however it is spelt', async () => {
    const clients = (await startPair()).racers();
    const spellings = ['zoë', 'ZOË', 'zoe\u0308', 'ｚｏë', ' zo\u200dë'];
    const counts = await race((i) => clients[i].post('/register', { username: spellings[i % 5], password: PASSWORD }));
    expect(counts).toEqual({ enrol: 1, username_taken: 49 });
  });

  it('gives one invitation to one of 50', async () => {
    const { site, racers } = await startPair({ registration: 'invite' });
    const [clients, invite] = [racers(), tokenOf(await site.auth.accounts.invite({ roles: ['admin'] }))];
    const counts = await race((i) => clients[i].post('/register', { username: `u${i}`, password: PASSWORD, invite }));
    expect(counts).toEqual({ enrol: 1, invalid_link: 49 });
    const made = [];
    for await (const { roles } of site.auth.accounts.list()) made.push(roles);
    expect(made).toEqual([['admin']]);
  });

  it.for(['recovery', 'authenticator', 'mailed'])('takes one %s code from one of 50', async (kind) => {
    const { site, racers } = await startPair();
    const owner = await ownerWithMail(site);
    const authenticator = await enrolAuthenticator(site, owner.client);
    const clients = await pastThePassword(owner, racers());
    await clients[1].post('/code/mail').expect(200);
    const mailed = (await site.takeMail('code')).code;
    const code = { recovery: owner.codes[0], authenticator: authenticator.code(), mailed }[kind];

    const { done, invalid_code, too_many_requests } = await race((i) => clients[i].post('/verify', { code }));
    expect([done, invalid_code + too_many_requests]).toEqual([1, 49]);
    expect(await signedIn(clients)).toHaveLength(1);
  });

  it('finishes one sign-in once, whatever codes 50 requests bring to it', async () => {
    const { site } = await startPair();
    const owner = await signUp(site);
    const [client] = await pastThePassword(owner, [browser(site)]);
    expect((await race((i) => client.post('/verify', { code: owner.codes[i % 10] }))).done).toBe(1);
    expect((await owner.client.get('/account')).body.recoveryCodesLeft).toBe(9);
  });

  it('makes one of 50 sessions fresh with one code', async () => {
    const { site, racers } = await startPair();
    const [owner, clients] = [await signUp(site), racers()];
    for (const client of clients) await matchIn(client, owner);
    expect((await race((i) => clients[i].post('/prove', { code: owner.codes[0] }))).done).toBe(1);
    expect((await accountOf(owner.client)).browsers).toHaveLength(2);
  });

  it('signs one of 50 in with one answer of a passkey', async () => {
    const { site, racers } = await startPair({ trustedOrigins: ['http://localhost'] });
    const [owner, clients] = [await signUp(site), racers()];
    const { key } = await enrolPasskey(site, owner.client, { key: softwarePasskey(site.url, { counts: false }) });
    const code = key.get((await owner.client.post('/login/passkey/challenge')).body, { origin: 'http://localhost' });
    expect(await race((i) => clients[i].post('/login/passkey', { code }))).toEqual({ done: 1, invalid_passkey: 49 });
  });

  it('leaves none of 50 sign-ins that race a report signed in', async () => {
    const { site, racers } = await startPair();
    const [owner, clients] = [await signUp(site), racers()];
    const at = await signInOf(await matchIn(browser(site), owner));
    await race((i) => (i === 25 ? report(owner.client, at).expect(200) : owner.signIn(clients[i])));
    expect(await signedIn(clients)).toEqual([]);
  });

  it('keeps one set of codes, the one last shown, when 50 requests make and save sets', async () => {
    const { site } = await startPair({ limits: { failuresPerAccountAndAddress: 100 } });
    const { client, signIn } = await signUp(site);
    const make = () => client.post('/account/codes', { password: PASSWORD });
    await race((i) => (i % 2 ? make() : client.post('/continue', { saved: true })));
    const { recoveryCodes } = (await make().expect(200)).body;
    await client.post('/continue', { saved: true }).expect(200);
    await signIn(client, null).expect(200);
    await client.post('/verify', { code: recoveryCodes[0] }).expect(200);
    expect((await accountOf(client)).recoveryCodesLeft).toBe(9);
  });

  it.for(['mailed', "admin's"])('resets by one %s link for one of 50', async (kind) => {
    const { site, racers } = await startPair();
    const [owner, clients] = [await ownerWithMail(site), racers()];
    await browser(site).post('/forgot', { username: 'owner' }).expect(202);
    const mail = await site.takeMail('reset');
    const token = tokenOf(kind === 'mailed' ? mail.link : await site.auth.accounts.reset('owner'));

    const password = (i) => `${NEW_PASSWORD} ${i}`;
    const reset = (i) => clients[i].post('/reset', { token, password: password(i), code: owner.codes[i % 10] });
    expect(await race(reset)).toEqual({ enrol: 1, invalid_link: 49 });
    const counts = await race((i) => clients[i].post('/login', { username: 'owner', password: password(i) }));
    expect(counts.invalid_credentials).toBe(49);
  });

  it('scores 3 of 50 rhythm tries, and then not even the owner', async () => {
    const { site, twin, racers } = await startPair();
    const [owner, clients, failures] = [await signUp(site), racers(), []];
    for (const { auth } of [site, twin]) auth.on('signInFailed', ({ at }) => failures.push(at));
    expect(await race((i) => owner.signIn(clients[i], thief(100 + i)))).toEqual({ retype: 2, code: 48 });
    expect(failures).toEqual(['rhythm', 'rhythm', 'rhythm']);
    expect((await owner.signIn(browser(site))).body.next).toBe('code');
  });

  it('checks 5 of 50 wrong codes', async () => {
    const frozen = Date.now();
    const { site, racers } = await startPair({ clock: () => frozen });
    const clients = await pastThePassword(await signUp(site), racers());
    const counts = await race((i) => clients[i].post('/verify', { code: `guess ${i}` }));
    expect(counts).toEqual({ invalid_code: 5, too_many_requests: 45 });
  });

  it.for([
    ['one address', '198.51.100.1', {}, 10],
    ['50 addresses', undefined, { failuresPerAccount: 20 }, 20],
  ])('checks only the allowed number of 50 wrong passwords from %s', async ([, address, limits, allowed]) => {
    const { site, racers } = await startPair({ limits });
    await signUp(site);
    const clients = racers(address);
    const counts = await race((i) => clients[i].post('/login', { username: 'owner', password: `guess ${i}` }));
    expect(counts).toEqual({ invalid_credentials: allowed, too_many_requests: 50 - allowed });
  });

  it('mails 5 codes for 50 requests', async () => {
    const { site, twin, racers } = await startPair();
    const clients = await pastThePassword(await ownerWithMail(site), racers());
    expect(await race((i) => clients[i].post('/code/mail'))).toEqual({ ok: 5, too_many_requests: 45 });
    expect([...site.mails, ...twin.mails].filter(({ kind }) => kind === 'code')).toHaveLength(5);
  });
}

describe('races on SQLite', () => races(() => freshDatabase('')));

describe.skipIf(lacks('races on PostgreSQL', { PostgreSQL: hasPostgres }))('races on PostgreSQL', () => {
  let postgres: Awaited<ReturnType<typeof startPostgres>>;
  beforeAll(async () => {
    postgres = await startPostgres();
  });
  afterAll(() => postgres?.remove());
  races(() => freshDatabase(postgres.url));
});
