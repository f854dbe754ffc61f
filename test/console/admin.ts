import { parse } from 'csv-parse/sync';
import { templateName, toBytes } from '../../src/factors/rhythm/templates.js';
import { enrol, simulateTypist } from '../../src/rhythm/index.js';
import { blankAccount, insertAccount } from '../../src/store/accounts.js';
import { saveAttempt } from '../../src/store/attempts.js';
import { loadSecrets } from '../../src/store/secrets.js';
import { startApp } from '../support/app.js';
import { browser, signUp, thief } from '../support/people.js';

/** An app, and a client that is signed in as its admin, and fresh for 10 minutes. */
export async function startConsole(options = {}, fields = {}) {
  const site = await startApp(options);
  const { client, codes, user } = await signUp(site, { username: 'admin', seed: 50, ...fields });
  await site.auth.accounts.grant('admin', 'admin');
  const read = async (path) => (await client.get(path).expect(200)).body;
  const csv = async (path) => parse((await client.get(path).expect(200)).text, { columns: true, bom: true });
  return { site, admin: client, codes, adminId: user.id, read, csv };
}

/** Someone who has the password fails all three tries. Gives their browser, which is at the code. */
export async function failThrice(site, owner, client = browser(site), typing = thief()) {
  await owner.signIn(client, typing).expect(200);
  for (let i = 0; i < 2; i++) await client.post('/verify', { text: owner.password, sample: typing(owner.password) });
  return client;
}

export function addAccount(db, id, fields = {}) {
  const names = { id, username: id, usernameKey: id.toLowerCase() };
  return insertAccount(db, blankAccount({ ...names, source: 'register', createdAt: 1, ...fields }));
}

export const attempt = (accountId, at, fields = {}) => ({
  accountId,
  at,
  outcome: 'match',
  monitor: 0,
  device: 'keyboard',
  text: 'password',
  sampled: 1,
  tries: 1,
  score: 2,
  matched: 1,
  label: null,
  ip: '192.0.2.1',
  agent: '',
  browser: 'known',
  browserId: null,
  strictness: 0,
  newAccount: 0,
  ...fields,
});

export const REJECTED = { outcome: 'code', tries: 3, matched: 0, score: -9 };

/** Adds accounts, each with the sign-ins that `history` gives for its number. */
export async function addHistories(site, prefix, count, history) {
  const [{ db }, now] = [await site.store(), site.now()];
  await db.transaction().execute(async (tx) => {
    for (let n = 0; n < count; n++) {
      await addAccount(tx, prefix + n, { enrolled: 1, consentedAt: 1 });
      for (const [i, fields] of history(n).entries()) await saveAttempt(tx, attempt(prefix + n, now - i, fields));
    }
  });
}

/** Adds accounts with the password templates of simulated typists, whom some modelled impostors resemble. */
export async function addTemplates(site, prefix, count, fields = {}) {
  const { db, sealer } = await site.store();
  for (let seed = 0; seed < count; seed++) {
    const template = await enrol(Array.from({ length: 8 }, simulateTypist(8, { seed })));
    await addAccount(db, prefix + seed, { enrolled: 1, consentedAt: 1, ...fields });
    const secrets = await loadSecrets(db, sealer, prefix + seed);
    await secrets.write(templateName('password', 'keyboard'), toBytes({ template, cohort: 0 }), 1);
  }
}

/** A page's words, as a reader sees them. */
export async function wordsOf(client, path) {
  const { text } = await client.page(path).expect(200);
  return text.replace(/<[^>]*>/g, ' ').replace(/\s+/g, ' ');
}
