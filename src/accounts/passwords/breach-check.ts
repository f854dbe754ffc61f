// Asks Have I Been Pwned's range API, or a mirror of it: https://haveibeenpwned.com/API/v3#PwnedPasswords
import { createHash } from 'node:crypto';
import { z } from 'zod';
import { KeygaitError } from '../../errors.js';

/** The `password.breachCheck` option as an app gives it. */
export type BreachCheckOption = boolean | { url?: string | undefined; timeoutMs?: number | undefined };

export interface BreachOptions {
  /** The range endpoint, to which the start of the hash is added as the last part of the path. */
  readonly url: string;
  /** For the whole exchange, the reply's body included. */
  readonly timeoutMs: number;
}

const PREFIX_LENGTH = 5;
/** A padded reply is under a tenth of this. */
const MAX_REPLY_BYTES = 1_000_000;
/** The rest of a hash, and how often its password was seen. */
const ROW = /^([0-9A-F]{35}):(\d+)$/;

const schema = z.strictObject({
  url: z
    .url({ protocol: /^https?$/, abort: true })
    // fetch refuses these, and would quote them in its error.
    .refine((url) => new URL(url).username === '' && new URL(url).password === '')
    .default('https://api.pwnedpasswords.com/range/'),
  timeoutMs: z.int().min(1).max(30_000).default(1500),
});

/** Checks `password.breachCheck` and fills in its defaults. Gives `undefined` when the check is off. */
export function checkBreachOptions(value: unknown): BreachOptions | undefined {
  if (value === undefined || value === false) return undefined;
  const { data } = schema.safeParse(value === true ? {} : value);
  if (data) return data;
  throw new KeygaitError(
    'invalid_option',
    'The password option "breachCheck" must be true, false or { url, timeoutMs }. The url is an http or https URL ' +
      "with no username or password, such as 'https://mirror.example/range/', and timeoutMs is a whole number " +
      'from 1 to 30000.',
  );
}

async function fetchRange(prefix: string, options: BreachOptions): Promise<string> {
  const url = new URL(options.url);
  url.pathname = url.pathname.replace(/\/?$/, `/${prefix}`);
  const response = await fetch(url, {
    // Padding hides from an eavesdropper which range was asked for. The service refuses a request with no user agent.
    headers: { 'Add-Padding': 'true', 'User-Agent': 'keygait' },
    redirect: 'error',
    signal: AbortSignal.timeout(options.timeoutMs),
  });
  if (response.status !== 200) {
    await response.body?.cancel();
    throw new Error(`it answered with status ${response.status}`);
  }
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    size += chunk.length;
    if (size > MAX_REPLY_BYTES) throw new Error(`its reply is over ${MAX_REPLY_BYTES} bytes`);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString('utf8');
}

/** The rest of each breached hash in a reply. Rows of padding have a count of 0. */
function readBreachedSuffixes(reply: string): string[] {
  return reply
    .trim()
    .toUpperCase()
    .split(/\s+/)
    .flatMap((row) => {
      const [, suffix, count] = ROW.exec(row) ?? [];
      if (!suffix) throw new Error('its reply is not a list of hashes');
      return Number(count) > 0 ? [suffix] : [];
    });
}

/**
 * Whether a password is in a known breach. Only the first five characters of its SHA-1 leave the process.
 * Throws if there is no sound answer in time, with an error that holds no part of the hash.
 */
export async function isBreached(password: string, options: BreachOptions): Promise<boolean> {
  const hash = createHash('sha1').update(password.normalize('NFC')).digest('hex').toUpperCase();
  try {
    const reply = await fetchRange(hash.slice(0, PREFIX_LENGTH), options);
    return readBreachedSuffixes(reply).includes(hash.slice(PREFIX_LENGTH));
  } catch (cause) {
    const { name, message } = cause as Error;
    const fault = name === 'TimeoutError' ? `it did not answer within ${options.timeoutMs} ms` : message;
    throw new Error(`The breach check at ${new URL(options.url).origin} failed: ${fault}.`, { cause });
  }
}
