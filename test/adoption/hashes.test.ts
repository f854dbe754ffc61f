import { pbkdf2Sync, randomBytes, scryptSync } from 'node:crypto';
import { hash as rustArgon2 } from '@node-rs/argon2';
import argon2 from 'argon2';
import bcrypt from 'bcrypt';
import { hashPassword as betterAuthHash } from 'better-auth/crypto';
import { describe, expect, it } from 'vitest';
import { importUsers } from '../../src/accounts/import.js';
import { adoptHash, foreignVerifier, joinSalt } from '../../src/accounts/passwords/foreign-hashes.js';
import { startApp } from '../support/app.js';
import { browser } from '../support/people.js';

const PASSWORD = 'vexing-Quartz 71 lamp';

/** Each was made from PASSWORD by the library that it names. */
const RECORDED = {
  Werkzeug:
    'scrypt:32768:8:1$jxHyGor51VIT93HW$f0b03449fa69b29807b3bd54b19b26716ef79841334d3dcc5e1f1d44c379abf2465cd3b6ff1a19dcc9f3e1d5ce0b6176638e4acea81ccc91c865b1aa40c2d0cc',
  "Werkzeug's PBKDF2":
    'pbkdf2:sha256:20000$p5Pqwz4WgQg9SP5S$04f6872beaa1d1d7c8505692b65b34da228baa36e7dbcd3d6d44f8c1cce2cd36',
  "Django's PBKDF2": 'pbkdf2_sha256$20000$KxDkqOW096XorObsqbmQz7$es4tPK0P1xT28C690edvhmnOWQgdonVdL+ZINgJfIcY=',
  "Django's bcrypt_sha256": 'bcrypt_sha256$$2b$04$KGbwFjmAtAmylPI/fq7O1eBUT./iTl.e69nXipCBUqQLQbhr5yxwG',
  passlib: '$scrypt$ln=12,r=8,p=1$sxbifM8ZI2Ssdc5Z611LCQ$mj9XTCErvk3vsbeZuHuMCTj/4XK/ktqS0n1dcr6Mdks',
  AdonisJS:
    '$scrypt$n=16384,r=8,p=1$Mp6eQ07Nukn1REMPNbZq6Q$FADURSXRhvpjpVCC9Wmp0xi32YNxvveT3H0vf4LPCozTRiUuBc9zyHP3QsPE1rQPMroaoQGIRUnKJ+t5LDHUCQ',
  "Django's scrypt":
    'scrypt$16384$Rcsc7H2j9FzO5BKBm3hdAk$8$5$xVzxzwfuy/gmH5+38arIyAIxGNZA0aF43Rx92WQ08XhwS1X9n1432HwWrunECnNxdWezyQVBvPZndOHxCsxtNw==',
  "Django's Argon2":
    'argon2$argon2id$v=19$m=102400,t=2,p=8$dmlUOE93akhvaDNzakhTZDZFa0xtMQ$g9T2mi8CfyJetaNewqK5E/g2Dg81WlZbzysNr7mtX6o',
};

const salt = randomBytes(32).toString('hex');
const nodeKey = (password) => scryptSync(password, salt, 64).toString('hex');
const pbkdf2Key = (password, digest, bytes, iterations = 1000) => pbkdf2Sync(password, salt, iterations, bytes, digest);
const cheap = { memoryCost: 1024, timeCost: 2, parallelism: 1 };

/** Decomposed, and with a ligature: each normal form of it is another string. */
const UNNORMALISED = 'cafe\u0301 \ufb01ne lamp 71';

const MAKERS = [
  ...Object.entries(RECORDED).map(([name, hash]) => ({ name, make: () => hash })),
  { name: 'bcrypt', make: (password) => bcrypt.hash(password, 4), password: UNNORMALISED },
  { name: 'bcrypt $2a$', make: async (password) => bcrypt.hash(password, await bcrypt.genSalt(4, 'a')) },
  { name: 'bcrypt $2y$', make: async (password) => (await bcrypt.hash(password, 4)).replace('$2b$', '$2y$') },
  { name: "Spring's bcrypt", make: async (password) => `{bcrypt}${await bcrypt.hash(password, 4)}` },
  {
    name: 'PBKDF2 with SHA-512',
    make: (password) => `pbkdf2:sha512:1000$${salt}$${pbkdf2Key(password, 'sha512', 64).toString('hex')}`,
  },
  {
    name: 'passport-local-mongoose',
    make: (password) => joinSalt(pbkdf2Key(password, 'sha256', 512, 25_000).toString('hex'), salt),
  },
  { name: 'Argon2i', make: (password) => argon2.hash(password, { ...cheap, type: argon2.argon2i }) },
  { name: 'a weak Argon2id', make: (password) => rustArgon2(password, cheap), password: UNNORMALISED },
  { name: 'better-auth', make: betterAuthHash, maker: 'better-auth', password: UNNORMALISED },
  { name: 'salt:key', make: (password) => `${salt}:${nodeKey(password)}`, maker: 'node' },
  { name: 'key.salt', make: (password) => `${nodeKey(password)}.${salt}`, maker: 'node' },
];

describe('an imported hash', () => {
  it.each(MAKERS)('from $name takes its own password alone, and is Argon2id after', async (row) => {
    const { make, maker, password = PASSWORD } = row;
    const site = await startApp({ hasher: undefined });
    const { db } = await site.store();
    const passwordHash = adoptHash(await make(password), maker);
    const user = { line: 1, id: '1', username: 'ada', email: null, passwordHash, roles: [] };
    expect(await importUsers(db, [user], { now: site.now(), dryRun: false })).toEqual([]);
    const stored = async () => (await db.selectFrom('keygait_accounts').selectAll().executeTakeFirst()).passwordHash;
    const signIn = (text) => browser(site).post('/login', { username: 'ada', password: text });

    await signIn(`${password}!`).expect(401);
    expect(await stored()).toBe(passwordHash);
    await signIn(password).expect(200);
    // One that is stronger than keygait's own stays.
    expect(await stored()).toMatch(/^\$argon2id\$v=19\$m=(19456,t=2,p=1|102400,t=2,p=8)\$/);
    await signIn(password).expect(200);
  });

  it.each([
    ['bcrypt', `$2b$12$${'a'.repeat(53)}`],
    ['PBKDF2', `pbkdf2:sha256:1000000$salt$${'ab'.repeat(32)}`],
    ['scrypt', `scrypt:65536:8:2$salt$${'ab'.repeat(32)}`],
  ])('of %s is checked while the event loop is idle', async (_name, hash) => {
    const before = performance.eventLoopUtilization();
    expect(await foreignVerifier(hash)(PASSWORD)).toBe(false);
    // On the loop, even in slices, it would be close to 1.
    expect(performance.eventLoopUtilization(before).utilization).toBeLessThan(0.5);
  });

  const bytes = `$${'A'.repeat(22)}$${'B'.repeat(43)}`;
  it.each([
    [`$2b$16$${'a'.repeat(53)}`, 'cost 16'],
    [`$2b$10$${'a'.repeat(43)}`, 'cut short'],
    [`$argon2id$v=19$m=1048576,t=1,p=1${bytes}`, 'costs too much'],
    [`$argon2id$v=19$m=65536,t=1000,p=1${bytes}`, 'costs too much'],
    [`$argon2id$v=19$m=65536,t=1,p=255${bytes}`, 'costs too much'],
    [`$argon2id$v=19$m=65536,t=0,p=1${bytes}`, 'does not allow'],
    [`$argon2id$v=19$t=1,t=1,p=1${bytes}`, 'does not allow'],
    [`$scrypt$ln=20,r=8,p=1${bytes}`, 'costs too much'],
    [`$scrypt$ln=14,r=8,p=4096${bytes}`, 'costs too much'],
    [`$scrypt$n=1000,r=8,p=1${bytes}`, 'does not allow'],
    ['$scrypt$ln=14,r=8,p=1$AAAA$B', 'cut short'],
    [`pbkdf2_sha256$6000000${bytes}`, 'costs too much'],
    [`pbkdf2:sha1:1000000$salt$${'ab'.repeat(512)}`, 'costs too much'],
    [`pbkdf2_sha256$0${bytes}`, 'does not allow'],
    ['pbkdf2:sha256:1000$salt$abcd', 'cut short'],
    [`${salt}:${'0'.repeat(128)}`, '--scrypt'],
    ['5f4dcc3b5aa765d61d8327deb882cf99', 'not Argon2, bcrypt, scrypt or PBKDF2 in a known layout'],
  ])('such as %s is refused: %s', (hash, fault) => {
    expect(() => adoptHash(hash)).toThrow(fault);
  });
});
