import pLimit from 'p-limit';
import { KeygaitError } from '../../errors.js';
import { randomId } from '../../store/tokens.js';
import type { Limits } from '../settings.js';
import { foreignVerifier } from './foreign-hashes.js';

/** `argon2` and `@node-rs/argon2` both fit. */
export interface Hasher {
  hash(password: string): Promise<string>;
  verify(hash: string, password: string): Promise<boolean>;
}

export interface Slot {
  hash(password: string): Promise<string>;
  /** With no hash it does the same work and says no, so that an unknown name takes as long as a known one. */
  verify(hash: string | null | undefined, password: string): Promise<boolean>;
}

export interface Hashing {
  /** Runs `work` when a place is free. Hashes fill libuv's threads, which the app's file reads need too. */
  run<T>(work: (slot: Slot) => Promise<T>): Promise<T>;
  /** Whether a hash is weaker than those made today. */
  isOutdated(hash: string): Promise<boolean>;
}

/** OWASP's minimum for Argon2id. */
const ARGON2_COST = { memoryCost: 19 * 1024, timeCost: 2, parallelism: 1 };

async function loadArgon2(): Promise<Hasher> {
  const { hash, verify, argon2id } = await import('argon2');
  return { hash: (password) => hash(password, { type: argon2id, ...ARGON2_COST }), verify };
}

function argon2idCost(hash: string): { memory: number; passes: number } | undefined {
  const settings = /^\$argon2id\$v=19\$([^$]+)\$/.exec(hash)?.[1];
  if (!settings) return undefined;
  const values = new URLSearchParams(settings.replaceAll(',', '&'));
  return { memory: Number(values.get('m')), passes: Number(values.get('t')) };
}

export async function createHashing(own: Hasher | undefined, limits: Limits): Promise<Hashing> {
  const hasher = own ?? (await loadArgon2());
  const hashing = pLimit(limits.hashesAtOnce);
  // Twice as many requests as hashes, so that a core does not idle while a guess is being counted in the database.
  const limit = pLimit(2 * limits.hashesAtOnce);

  // A hash of nothing in particular, at today's settings. Every check waits for it, so none is quicker for lacking it.
  let reference: Promise<string> | undefined;
  const referenceHash = (): Promise<string> => {
    reference ??= hasher.hash(randomId()).catch((error) => {
      reference = undefined;
      throw error;
    });
    return reference;
  };

  const slot: Slot = {
    hash: (password) => hashing(() => hasher.hash(password.normalize('NFC'))),
    async verify(hash, password) {
      const standIn = await referenceHash();
      const stored = hash ?? standIn;
      const verify = foreignVerifier(stored) ?? ((text: string): Promise<boolean> => hasher.verify(stored, text));
      // An imported hash may be of the password as it was typed, before normalisation.
      for (const form of new Set([password.normalize('NFC'), password])) {
        if ((await hashing(verify, form)) === true) return stored === hash;
      }
      return false;
    },
  };

  return {
    async isOutdated(hash) {
      const [had, wanted] = [argon2idCost(hash), argon2idCost(await referenceHash())];
      if (!wanted) return false;
      return !had || had.memory < wanted.memory || had.passes < wanted.passes;
    },
    async run(work) {
      if (limit.activeCount + limit.pendingCount >= limits.hashesAtOnce + limits.hashQueue) {
        throw new KeygaitError('busy', 'Too many people are signing in just now. Try again in a few seconds.', {
          details: { retryAfter: 5 },
        });
      }
      return limit(work, slot);
    },
  };
}
