import { describe, expect, it } from 'vitest';
import { fromBytes } from '../../src/factors/rhythm/templates.js';
import { startApp } from '../support/app.js';
import { updateAccount } from '../support/database.js';
import { browser, enrolText, PASSWORD, signUp, thief, typist } from '../support/people.js';
import { accountOf, bodyOf, DAY, FAR_AWAY, matchIn, miss, startWithOwner, templateReader } from './scenes.js';

const learnedIn = (stored) => fromBytes(Buffer.from(stored, 'base64')).template.entries.filter(({ tag }) => tag).length;

/** As KeePass's Auto-Type sends keys: holds of 1 to 4 ms, and gaps of 15 to 30. */
let keysSent = 0;
const autoType = (text) => ({
  hold: [...text].map(() => 1 + (keysSent++ % 4)),
  gap: [...text].slice(1).map(() => 15 + ((7 * keysSent++) % 16)),
});

describe('a template', () => {
  it('learns from a match in a known browser, and never in a new one', async () => {
    const { site, owner } = await startWithOwner();
    const read = await templateReader(site, owner);
    const before = await read();
    await matchIn(browser(site), owner);
    const client = browser(site);
    await miss(client, owner, 2);
    await client.post('/verify', { code: owner.codes[0], typedByMe: true }).expect(200);
    expect(await read()).toBe(before);

    await matchIn(owner.client, owner);
    expect(learnedIn(await read())).toBe(1);
  });

  it("does not learn a friend's misses when the owner gives a code on that screen", async () => {
    const { site, owner } = await startWithOwner();
    const [read, friend] = [await templateReader(site, owner), thief()];
    const before = await read();
    await miss(owner.client, owner, 3, friend);
    await owner.client.post('/verify', { code: owner.codes[0] }).expect(200);
    expect(await read()).toBe(before);
    expect(await miss(owner.client, owner, 3, friend)).toMatchObject({ next: 'code' });
  });

  it.each([
    ['learns the misses of a sign-in if all came close', 0, 1],
    ['learns none of them if one was far off', 1, 0],
  ])('%s', async (_, farOff, learned) => {
    const { site, owner } = await startWithOwner();
    // Nothing passes at this strictness, so the owner's own entry is a miss that came close.
    await updateAccount((await site.store()).db, owner.user.id, { threshold: 100 });
    await miss(owner.client, owner, 1, owner.type);
    if (farOff) await owner.client.post('/verify', { text: PASSWORD, sample: thief()(PASSWORD) }).expect(200);
    await owner.client.post('/verify', { code: owner.codes[0] }).expect(200);
    expect(learnedIn(await (await templateReader(site, owner))())).toBe(learned);
  });

  it('learns the misses that the owner says they typed, and only those of that sign-in', async () => {
    const { site, owner } = await startWithOwner();
    await miss(owner.client, owner, 1, thief(98));
    expect(await miss(owner.client, owner, 2)).toMatchObject({ canLearnMisses: true });
    await owner.client.post('/verify', { code: owner.codes[0], typedByMe: true }).expect(200);
    expect(learnedIn(await (await templateReader(site, owner))())).toBe(2);
  });

  it('learns 4 entries of a run of sign-ins in one day, and goes on the next', async () => {
    const { site, owner } = await startWithOwner();
    const read = await templateReader(site, owner);
    for (let n = 0; n < 12; n++) await matchIn(owner.client, owner);
    expect(learnedIn(await read())).toBe(4);
    site.skip(DAY);
    await matchIn(owner.client, owner);
    expect(learnedIn(await read())).toBe(5);
  });

  it('refuses an exact replay of an entry that got in, though it did not learn it', async () => {
    const { site, owner } = await startWithOwner();
    const sample = owner.type(PASSWORD);
    expect(await bodyOf(owner.signIn(browser(site), () => sample))).toMatchObject({ next: 'done' });
    expect(await bodyOf(owner.signIn(browser(site, FAR_AWAY), () => sample))).toMatchObject({ reason: 'no_match' });
  });
});

describe("a password manager's typing", () => {
  it('does not enrol', async () => {
    const client = browser(await startApp());
    await client.post('/register', { username: 'owner', password: PASSWORD }).expect(201);
    const entry = { consent: true, text: PASSWORD, sample: autoType(PASSWORD) };
    const { error } = await bodyOf(client.post('/enrol', entry));
    expect(error).toMatchObject({ code: 'unusable_entry', problem: 'not_typed' });
  });

  it('spends no try, as a filled-in password spends none', async () => {
    const { site, owner } = await startWithOwner();
    for (const client of [owner.client, browser(site)]) {
      const filledIn = await bodyOf(owner.signIn(client, null));
      for (let n = 0; n < 4; n++) expect(await bodyOf(owner.signIn(client, autoType))).toEqual(filledIn);
      await matchIn(client, owner);
    }
    expect((await accountOf(owner.client)).newBrowserTriesLeft).toBe(3);
  });
});

it('asks for more entries while they are unlike each other, and after 8 starts again', async () => {
  const client = browser(await startApp());
  await client.post('/register', { username: 'owner', password: PASSWORD }).expect(201);
  const steps = [];
  for (let n = 0; n < 8; n++) {
    const sample = typist(200 + n, n % 2 ? { hold: 50, gap: 100 } : { hold: 160, gap: 480 })(PASSWORD);
    steps.push(await bodyOf(client.post('/enrol', { consent: true, text: PASSWORD, sample }).expect(200)));
  }
  expect(steps.map(({ total }) => total)).toEqual([4, 4, 4, 5, 6, 7, 8, 4]);
  expect(steps.at(-1)).toMatchObject({ problem: 'unsteady', factors: expect.arrayContaining(['authenticator']) });
  expect(await enrolText(client, typist(1), PASSWORD)).toMatchObject({ next: 'done' });
});

it('gives each new site a phrase of its own, and keeps it', async () => {
  const phraseOf = async (site, username) =>
    (await bodyOf(browser(site).post('/register', { username, password: PASSWORD }))).phrase;
  const sites = [await startApp(), await startApp(), await startApp()];
  const phrases = await Promise.all(sites.map((site) => phraseOf(site, 'first')));
  expect(new Set(phrases).size).toBeGreaterThan(1);
  for (const phrase of phrases) expect(phrase).toMatch(/^[a-z]+( [a-z]+){5,}$/);

  const owner = await signUp(sites[0]);
  await enrolText(owner.client, owner.type, phrases[0]);
  expect(await phraseOf(await startApp({ database: sites[0].database }), 'second')).toBe(phrases[0]);
});
