// Password hashes that other libraries made. Each is checked until its owner's first sign-in replaces it.
import { createHash, pbkdf2, type ScryptOptions, scrypt, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createRequire } from 'node:module';
import { promisify } from 'node:util';
import { Worker } from 'node:worker_threads';
import { KeygaitError } from '../../errors.js';

type Verifier = (password: string) => Promise<boolean>;

interface ParsedHash {
  /** Throws if the hash is unsound, or costs too much to check. */
  checkLimits(): void;
  /** Absent for Argon2, which is the hasher's to check. None runs on the event loop. */
  verify?: Verifier;
}

/** Anyone can make the server check a hash, by trying its account. These hold one check to a few seconds. */
const MAX_BCRYPT_COST = 15;
const MAX_PBKDF2_ROUNDS = 5_000_000;
const MAX_MEMORY_BYTES = 256 * 2 ** 20;
const MAX_BYTES_FILLED = 2 * 2 ** 30;
const MAX_LANES = 16;
/** A shorter key would match too many passwords. */
const MIN_KEY_BYTES = 16;
const DIGEST_BYTES = { sha1: 20, sha256: 32, sha512: 64 };

/** No message quotes the hash: the column might hold passwords. */
function refuse(fault: string): never {
  throw new KeygaitError('invalid_file', `the password hash ${fault}`);
}

const refuseSettings = (): never => refuse('has settings that its algorithm does not allow');

function checkKeyLength(key: Buffer): void {
  if (key.length < MIN_KEY_BYTES) refuse('is cut short');
}

function checkMemoryCost(memoryBytes: number, passes: number, lanes: number): void {
  if (!(passes >= 1 && lanes >= 1)) refuseSettings();
  if (memoryBytes > MAX_MEMORY_BYTES || memoryBytes * passes > MAX_BYTES_FILLED || lanes > MAX_LANES) {
    refuse('costs too much to check: the limits are 256 MiB, 2 GiB over all passes, and 16 lanes');
  }
}

const BCRYPT_WORKER = `
  const { parentPort, workerData: { library, password, hash } } = require('node:worker_threads');
  parentPort.postMessage(require(library).compareSync(password, hash));`;

/** bcryptjs needs no native module, but even its asynchronous calls hold their thread for 100 ms at a time. */
async function compareBcrypt(password: string, hash: string): Promise<boolean> {
  const library = createRequire(import.meta.filename).resolve('bcryptjs');
  const worker = new Worker(BCRYPT_WORKER, { eval: true, execArgv: [], workerData: { library, password, hash } });
  const [matches] = await once(worker, 'message');
  return matches;
}

function bcryptHash(hash: string, cost: number, prehash: boolean): ParsedHash {
  return {
    checkLimits() {
      if (cost < 4 || cost > MAX_BCRYPT_COST)
        refuse(`has bcrypt cost ${cost}, and the limits are 4 to ${MAX_BCRYPT_COST}`);
    },
    verify: (password) => compareBcrypt(prehash ? createHash('sha256').update(password).digest('hex') : password, hash),
  };
}

function argon2Hash(settings: string, key: Buffer): ParsedHash {
  return {
    checkLimits() {
      const values = new URLSearchParams(settings.replaceAll(',', '&'));
      const setting = (name: string): number => Number(values.get(name));
      if (setting('m') < 8 * setting('p')) refuseSettings();
      checkMemoryCost(1024 * setting('m'), setting('t'), setting('p'));
      checkKeyLength(key);
    },
  };
}

interface ScryptSettings {
  N: number;
  r: number;
  p: number;
  /** Whether the password was normalised to NFKC first. */
  nfkc?: boolean;
}

function scryptHash({ N, r, p, nfkc }: ScryptSettings, salt: Buffer | string, key: Buffer): ParsedHash {
  const derive = promisify<string, Buffer | string, number, ScryptOptions, Buffer>(scrypt);
  return {
    checkLimits() {
      const rounds = Math.log2(N);
      // RFC 7914 allows only a power of two below 2^(16 r).
      if (!Number.isInteger(rounds) || rounds < 1 || rounds >= 16 * r) refuseSettings();
      checkMemoryCost(128 * r * Math.max(N, p + 2), p, p);
      checkKeyLength(key);
    },
    async verify(password) {
      const text = nfkc ? password.normalize('NFKC') : password;
      return timingSafeEqual(await derive(text, salt, key.length, { N, r, p, maxmem: 2 * MAX_MEMORY_BYTES }), key);
    },
  };
}

function pbkdf2Hash(digest: string, iterations: number, salt: string, key: Buffer): ParsedHash {
  return {
    checkLimits() {
      if (iterations < 1) refuseSettings();
      // Every iteration is run once for each digest's length of the key.
      const rounds = iterations * Math.ceil(key.length / DIGEST_BYTES[digest as keyof typeof DIGEST_BYTES]);
      if (rounds > MAX_PBKDF2_ROUNDS) refuse('costs too much to check: the limit is 5 million rounds');
      checkKeyLength(key);
    },
    verify: async (password) =>
      timingSafeEqual(await promisify(pbkdf2)(password, salt, iterations, key.length, digest), key),
  };
}

const fromBase64 = (text: string): Buffer => Buffer.from(text, 'base64');
const fromHex = (text: string): Buffer => Buffer.from(text, 'hex');

/** The named groups of the patterns below. */
type Parts = Record<
  'hash' | 'cost' | 'prehash' | 'settings' | 'scale' | 'n' | 'r' | 'p' | 'nfkc' | 'digest' | 'salt' | 'key',
  string
>;

const LAYOUTS: [RegExp, (parts: Parts) => ParsedHash][] = [
  // bcrypt, and Django's bcrypt of a SHA-256
  [
    /^(?<prehash>bcrypt_sha256\$)?(?<hash>\$2[aby]\$(?<cost>\d\d)\$[./A-Za-z0-9]{53})$/,
    ({ hash, cost, prehash }) => bcryptHash(hash, Number(cost), Boolean(prehash)),
  ],
  // Argon2
  [
    /^\$argon2(?:id|i|d)(?:\$v=(?:16|19))?\$(?<settings>(?:[mtp]=\d+,?){3})\$[A-Za-z0-9+/]{11,}\$(?<key>[A-Za-z0-9+/]+)$/,
    ({ settings, key }) => argon2Hash(settings, fromBase64(key)),
  ],
  // scrypt as a PHC string
  [
    /^\$scrypt\$(?<scale>ln|n)=(?<n>\d+),r=(?<r>\d+),p=(?<p>\d+)(?<nfkc>,nfkc=1)?\$(?<salt>[\w+/-]+)=*\$(?<key>[\w+/-]+)=*$/,
    ({ scale, n, r, p, nfkc, salt, key }) =>
      scryptHash(
        { N: scale === 'ln' ? 2 ** +n : +n, r: +r, p: +p, nfkc: Boolean(nfkc) },
        fromBase64(salt),
        fromBase64(key),
      ),
  ],
  // Werkzeug's scrypt
  [
    /^scrypt:(?<n>\d+):(?<r>\d+):(?<p>\d+)\$(?<salt>\w+)\$(?<key>(?:[\da-f]{2})+)$/,
    ({ n, r, p, salt, key }) => scryptHash({ N: +n, r: +r, p: +p }, salt, fromHex(key)),
  ],
  // Django's scrypt
  [
    /^scrypt\$(?<n>\d+)\$(?<salt>\w+)\$(?<r>\d+)\$(?<p>\d+)\$(?<key>[A-Za-z0-9+/]+)=*$/,
    ({ n, r, p, salt, key }) => scryptHash({ N: +n, r: +r, p: +p }, salt, fromBase64(key)),
  ],
  // Werkzeug's PBKDF2
  [
    /^pbkdf2:(?<digest>sha1|sha256|sha512):(?<n>\d+)\$(?<salt>[!-#%-~]+)\$(?<key>(?:[\da-f]{2})+)$/,
    ({ digest, n, salt, key }) => pbkdf2Hash(digest, +n, salt, fromHex(key)),
  ],
  // Django's PBKDF2
  [
    /^pbkdf2_(?<digest>sha1|sha256|sha512)\$(?<n>\d+)\$(?<salt>[!-#%-~]+)\$(?<key>[A-Za-z0-9+/]+)=*$/,
    ({ digest, n, salt, key }) => pbkdf2Hash(digest, +n, salt, fromBase64(key)),
  ],
];

function parseHash(hash: string): ParsedHash | undefined {
  for (const [pattern, parse] of LAYOUTS) {
    const parts = pattern.exec(hash)?.groups;
    if (parts) return parse(parts as Parts);
  }
  return undefined;
}

/** A verifier for a hash that another library made, or `undefined` if it is the hasher's to check. */
export const foreignVerifier = (hash: string): Verifier | undefined => parseHash(hash)?.verify;

const BARE_SCRYPT = [
  /^(?<salt>[\da-f]{16,64}):(?<key>[\da-f]{128})$/,
  /^(?<key>[\da-f]{128})\.(?<salt>[\da-f]{16,64})$/,
];

/** What made a hash that is only a salt and a key in hex. Both of these use the salt's hex digits as the salt. */
export const BARE_SCRYPT_MAKERS = {
  'better-auth': { N: 16_384, r: 16, p: 1, nfkc: true },
  node: { N: 16_384, r: 8, p: 1, nfkc: false },
};
export type BareScryptMaker = keyof typeof BARE_SCRYPT_MAKERS;

function spellOutBareScrypt({ salt, key }: Record<string, string>, maker: BareScryptMaker | undefined): string {
  if (!maker) refuse('does not name its algorithm. If it is scrypt, give --scrypt better-auth or --scrypt node');
  const { N, r, p, nfkc } = BARE_SCRYPT_MAKERS[maker];
  const bytes = [Buffer.from(salt!), fromHex(key!)].map((each) => each.toString('base64'));
  return `$scrypt$n=${N},r=${r},p=${p}${nfkc ? ',nfkc=1' : ''}$${bytes.join('$')}`;
}

/** Gives one string for a hash whose salt has a column of its own. */
export function joinSalt(hash: string, salt: string): string {
  if (hash.includes(salt)) return hash;
  // These lengths are passport-local-mongoose's defaults, and so are the digest and the iterations.
  if (/^[\da-f]{1024}$/.test(hash) && /^[\da-f]{64}$/.test(salt)) return `pbkdf2:sha256:25000$${salt}$${hash}`;
  return refuse('has a separate salt, and does not say how that is used. If it is not used, remove its column');
}

/** Django and Spring Security put their hasher's name before the standard form. */
const HASHER_NAME = /^(argon2(?=\$argon2)|bcrypt\$(?=\$2)|\{(bcrypt|argon2)(@\w+)?\})/;

/** Gives an imported hash as it is to be stored, or says why it cannot be used. */
export function adoptHash(given: string, bareMaker?: BareScryptMaker): string {
  const bare = BARE_SCRYPT.map((layout) => layout.exec(given)?.groups).find(Boolean);
  const hash = bare ? spellOutBareScrypt(bare, bareMaker) : given.replace(HASHER_NAME, '');
  const parsed = parseHash(hash);
  if (!parsed) {
    const knownStart = /^(\$(2[aby]\$|argon2|scrypt)|bcrypt_sha256\$|pbkdf2[_:]sha(1|256|512)[$:])/.test(hash);
    refuse(knownStart ? 'is damaged or cut short' : 'is not Argon2, bcrypt, scrypt or PBKDF2 in a known layout');
  }
  parsed.checkLimits();
  return hash;
}
