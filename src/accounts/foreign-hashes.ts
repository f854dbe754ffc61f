import { scrypt, timingSafeEqual } from 'node:crypto';
import { KeygaitError } from '../errors.js';

type Verifier = (password: string) => Promise<boolean>;

/** Anyone can make the server check a hash, by trying its account. These hold one check to a few seconds. */
const MAX_BCRYPT_COST = 15;
const MAX_MEMORY_BYTES = 256 * 2 ** 20;
const MAX_BYTES_FILLED = 2 * 2 ** 30;
const MAX_LANES = 16;
/** A shorter digest would match too many passwords. */
const MIN_DIGEST_BYTES = 16;

const BCRYPT = /^\$2[aby]\$(\d\d)\$[./A-Za-z0-9]{53}$/;
const ARGON2 = /^\$argon2(?:id|i|d)(?:\$v=(?:16|19))?\$((?:[mtp]=\d+,?){3})\$([A-Za-z0-9+/]{11,})\$([A-Za-z0-9+/]+)$/;
const PHC_SCRYPT = /^\$scrypt\$(ln|n)=(\d+),r=(\d+),p=(\d+)(,nfkc=1)?\$([\w+/-]+)=*\$([\w+/-]+)=*$/;
const WERKZEUG_SCRYPT = /^scrypt:(\d+):(\d+):(\d+)\$(\w+)\$((?:[\da-f]{2})+)$/;
const DJANGO_SCRYPT = /^scrypt\$(\d+)\$(\w+)\$(\d+)\$(\d+)\$([A-Za-z0-9+/]+)=*$/;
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

interface Scrypt {
  N: number;
  r: number;
  p: number;
  /** Whether the password was normalised to NFKC first. */
  nfkc?: boolean;
  salt: Buffer;
  key: Buffer;
}

function readScrypt(hash: string): Scrypt | undefined {
  const numbers = (N: unknown, r: unknown, p: unknown): Pick<Scrypt, 'N' | 'r' | 'p'> => ({
    N: Number(N),
    r: Number(r),
    p: Number(p),
  });
  const phc = PHC_SCRYPT.exec(hash);
  if (phc) {
    const [, scale, n, r, p, nfkc, salt, key] = phc;
    const bytes = { salt: Buffer.from(salt!, 'base64'), key: Buffer.from(key!, 'base64') };
    return { ...numbers(scale === 'ln' ? 2 ** Number(n) : n, r, p), nfkc: Boolean(nfkc), ...bytes };
  }
  const werkzeug = WERKZEUG_SCRYPT.exec(hash);
  if (werkzeug) {
    const [, n, r, p, salt, key] = werkzeug;
    return { ...numbers(n, r, p), salt: Buffer.from(salt!), key: Buffer.from(key!, 'hex') };
  }
  const django = DJANGO_SCRYPT.exec(hash);
  if (!django) return undefined;
  const [, n, salt, r, p, key] = django;
  return { ...numbers(n, r, p), salt: Buffer.from(salt!), key: Buffer.from(key!, 'base64') };
}

function verifyScrypt({ N, r, p, nfkc, salt, key }: Scrypt, password: string): Promise<boolean> {
  const text = nfkc ? password.normalize('NFKC') : password;
  return new Promise((resolve, reject) => {
    scrypt(text, salt, key.length, { N, r, p, maxmem: 2 * MAX_MEMORY_BYTES }, (error, derived) =>
      error ? reject(error) : resolve(timingSafeEqual(derived, key)),
    );
  });
}

/** A verifier for a hash that another library made, or `undefined` if it is the hasher's to check. */
export function foreignVerifier(hash: string): Verifier | undefined {
  // PHP's `$2y$` is the same algorithm as `$2b$`.
  if (BCRYPT.test(hash))
    return async (password) => (await import('bcrypt')).compare(password, hash.replace('$2y$', '$2b$'));
  const parts = readScrypt(hash);
  return parts && ((password) => verifyScrypt(parts, password));
}

/** No message quotes the hash: the column might hold passwords. */
function refuse(fault: string): never {
  throw new KeygaitError('invalid_file', `the password hash ${fault}`);
}

function checkCost(memoryBytes: number, passes: number, lanes: number, digestBytes: number): void {
  if (!(passes >= 1 && lanes >= 1)) refuse('has settings that its algorithm does not allow');
  if (digestBytes < MIN_DIGEST_BYTES) refuse('is cut short');
  if (memoryBytes > MAX_MEMORY_BYTES || memoryBytes * passes > MAX_BYTES_FILLED || lanes > MAX_LANES) {
    refuse('costs too much to check: the limits are 256 MiB, 2 GiB over all passes, and 16 lanes');
  }
}

function checkArgon2([, settings, , digest]: RegExpExecArray): void {
  const values = new URLSearchParams(settings!.replaceAll(',', '&'));
  const [kibibytes, passes, lanes] = ['m', 't', 'p'].map((name) => Number(values.get(name))) as [
    number,
    number,
    number,
  ];
  if (kibibytes < 8 * lanes) refuse('has settings that its algorithm does not allow');
  checkCost(1024 * kibibytes, passes, lanes, Buffer.byteLength(digest!, 'base64'));
}

function checkScrypt({ N, r, p, key }: Scrypt): void {
  const rounds = Math.log2(N);
  // RFC 7914 allows only a power of two below 2^(16 r).
  if (!Number.isInteger(rounds) || rounds < 1 || rounds >= 16 * r)
    refuse('has settings that its algorithm does not allow');
  checkCost(128 * r * Math.max(N, p + 2), p, p, key.length);
}

function spellOutBare({ salt, key }: Record<string, string>, maker: BareScryptMaker | undefined): string {
  if (!maker) refuse('does not name its algorithm. If it is scrypt, give --scrypt better-auth or --scrypt node');
  const { N, r, p, nfkc } = BARE_SCRYPT_MAKERS[maker];
  const bytes = [Buffer.from(salt!), Buffer.from(key!, 'hex')].map((each) => each.toString('base64'));
  return `$scrypt$n=${N},r=${r},p=${p}${nfkc ? ',nfkc=1' : ''}$${bytes.join('$')}`;
}

/** Gives an imported hash as it is to be stored, or says why it cannot be used. */
export function adoptHash(given: string, bareMaker?: BareScryptMaker): string {
  // Django puts its hasher's name before the standard form.
  const hash = given.replace(/^(argon2(?=\$argon2)|bcrypt\$(?=\$2))/, '');
  const bcrypt = BCRYPT.exec(hash);
  const argon2 = ARGON2.exec(hash);
  const parts = readScrypt(hash);
  if (bcrypt) {
    const cost = Number(bcrypt[1]);
    if (cost < 4 || cost > MAX_BCRYPT_COST)
      refuse(`has bcrypt cost ${cost}, and the limits are 4 to ${MAX_BCRYPT_COST}`);
  } else if (argon2) checkArgon2(argon2);
  else if (parts) checkScrypt(parts);
  else {
    const bare = BARE_SCRYPT.map((layout) => layout.exec(hash)?.groups).find(Boolean);
    if (bare) return spellOutBare(bare, bareMaker);
    refuse(/^\$(2[aby]\$|argon2|scrypt)/.test(hash) ? 'is damaged or cut short' : 'is not Argon2, bcrypt or scrypt');
  }
  return hash;
}
