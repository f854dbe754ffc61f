import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { SHIPPED_MODEL } from '../../src/meter/model/file.js';
import { createSealer } from '../../src/store/sealer.js';
import { writeSetting } from '../../src/store/settings.js';
import { SECRET, startApp, tokenOf } from '../support/app.js';
import { tempFolder } from '../support/database.js';
import { browser, enrolText, NEW_PASSWORD, PASSWORD, signUp, thief } from '../support/people.js';

const TEMPLATE = 'template:password:keyboard';

/** Reads and writes one of an account's sealed values, as it is stored. */
function sealedValue({ db }, { user }, name) {
  const only = (query) => query.where('accountId', '=', user.id).where('name', '=', name);
  return {
    read: async () => (await only(db.selectFrom('keygait_secrets').select('sealed')).executeTakeFirstOrThrow()).sealed,
    write: (sealed) => only(db.updateTable('keygait_secrets').set({ sealed })).execute(),
  };
}

function flipped(bytes, at) {
  const copy = Buffer.from(bytes);
  copy[at] ^= 1;
  return copy;
}

async function expectRefusal(site, status, code) {
  await expect(site.auth.ready).rejects.toMatchObject({ code });
  const client = browser(site);
  for (const path of ['/login', '/register']) {
    const { body } = await client.post(path, { username: 'owner', password: PASSWORD }).expect(status);
    expect(body.error.code).toBe(code);
  }
  await client.agent.get('/private').expect(status);
  expect(site.errors[0].code).toBe(code);
}

describe('a damaged template', () => {
  it.for([
    ['has a bit flipped', ({ sound }) => flipped(sound, 100)],
    ['is cut short', ({ sound }) => sound.subarray(0, 20)],
    ['is empty', () => Buffer.alloc(0)],
    ["is the thief's own, copied in", ({ other }) => other],
    ['is well sealed junk', ({ seal }) => seal(Buffer.alloc(8000, 1))],
  ])('that %s matches nobody, is reported and kept, and works once restored', async ([, spoil]) => {
    const site = await startApp();
    const [store, owner] = [await site.store(), await signUp(site)];
    const other = await signUp(site, { username: 'other', seed: 2 });
    const value = sealedValue(store, owner, TEMPLATE);
    const sound = await value.read();
    const seal = (plain) => store.sealer.seal(`${owner.user.id}\n${TEMPLATE}`, plain);
    const spoilt = spoil({ sound, seal, other: await sealedValue(store, other, TEMPLATE).read() });
    await value.write(spoilt);

    const client = browser(site);
    for (const type of [other.type, thief(), owner.type])
      expect((await owner.signIn(client, type)).body.next).toBe('code');
    expect(site.errors[0]).toMatchObject({ code: 'damaged_template', message: expect.stringContaining(owner.user.id) });
    expect((await client.post('/verify', { code: owner.codes[0] })).body.next).toBe('done');
    expect(spoilt.equals(await value.read())).toBe(true);

    await value.write(sound);
    expect((await owner.signIn(browser(site))).body.next).toBe('done');
  });
});

it("takes no code while an account's codes are damaged, and an admin's link mends it", async () => {
  const site = await startApp();
  const owner = await signUp(site);
  const value = sealedValue(await site.store(), owner, 'codes');
  const client = browser(site);
  await owner.signIn(client, null).expect(200);
  const spoilt = flipped(await value.read(), 30);
  await value.write(spoilt);

  expect((await client.post('/verify', { code: owner.codes[0] }).expect(500)).body.error.code).toBe('damaged_template');
  expect(await client.isSignedIn()).toBe(false);
  expect(spoilt.equals(await value.read())).toBe(true);

  const token = tokenOf(await site.auth.accounts.reset('owner'));
  await client.post('/reset', { token, password: NEW_PASSWORD }).expect(200);
  expect((await enrolText(client, owner.type, NEW_PASSWORD)).recoveryCodes).toHaveLength(10);
});

it('opens no sealed value that was altered, cut or moved', async () => {
  const sealer = createSealer([SECRET]);
  const refusal = expect.objectContaining({ code: expect.stringMatching(/^(damaged_template|wrong_secret)$/) });
  const property = fc.property(fc.uint8Array(), fc.nat(), (plain, n) => {
    const sealed = sealer.seal('here', plain);
    expect(sealer.open('here', sealed).equals(plain)).toBe(true);
    expect(() => sealer.open('there', sealed)).toThrow(refusal);
    expect(() => sealer.open('here', flipped(sealed, n % sealed.length))).toThrow(refusal);
    expect(() => sealer.open('here', sealed.subarray(0, n % sealed.length))).toThrow(refusal);
  });
  await fc.assert(property, { seed: 1, numRuns: 500 });
});

it('lets nobody in with a damaged model file, and serves once it is replaced', async () => {
  const [model, sound] = [join(tempFolder(), 'meter.bin'), readFileSync(SHIPPED_MODEL)];
  writeFileSync(model, flipped(sound, sound.length >> 1));
  const site = await startApp({ password: { model } }, { ready: false });
  await expectRefusal(site, 500, 'damaged_model');

  writeFileSync(model, sound);
  expect(await (await signUp(site)).client.isSignedIn()).toBe(true);
});

it('leaves alone a file that is no database, and serves once it is restored', async () => {
  const first = await startApp();
  const owner = await signUp(first);
  await first.close();
  const { database } = first;
  const sound = readFileSync(database);
  const spoilt = Buffer.from(sound).fill('x', 0, 100);
  writeFileSync(database, spoilt);

  const site = await startApp({ database }, { ready: false });
  await expectRefusal(site, 503, 'database_unavailable');
  expect(spoilt.equals(readFileSync(database))).toBe(true);

  writeFileSync(database, sound);
  expect((await owner.signIn(browser(site))).body.next).toBe('done');
});

it('refuses a wrong secret, and changes not a byte', async () => {
  const first = await startApp();
  const owner = await signUp(first);
  await first.close();
  const { database } = first;
  const before = readFileSync(database);

  const wrong = await startApp({ database, secret: 'another secret that is long enough to pass' }, { ready: false });
  await expectRefusal(wrong, 500, 'wrong_secret');
  await wrong.close();
  expect(before.equals(readFileSync(database))).toBe(true);
  expect((await owner.signIn(browser(await startApp({ database })))).body.next).toBe('done');
});

it('refuses a database that a later release has migrated', async () => {
  const first = await startApp();
  await writeSetting((await first.store()).db, 'format', '999');
  await expectRefusal(await startApp({ database: first.database }, { ready: false }), 500, 'newer_database');
});
