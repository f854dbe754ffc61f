import * as z from 'zod';
import { cleanEmail } from '../../accounts/mail/email-address.js';
import { MAX_NAME_LENGTH } from '../../accounts/user.js';
import { PROOF_FACTORS, SECOND_FACTORS } from '../../factors/index.js';
import { MAX_SAMPLE_LENGTH, MAX_TIMING_MS } from '../../factors/rhythm/packing.js';
import type { Sample } from '../../rhythm/index.js';

/** Room for the longest password that a policy may allow. */
const MAX_PASSWORD_UNITS = 8192;

/** A form sends an empty string for a field that was left out. */
export function optional<T extends z.ZodType>(schema: T): z.ZodOptional<z.ZodType<z.output<T> | undefined>> {
  return z.preprocess((value) => (value === '' || value === null ? undefined : value), schema.optional()).optional();
}

/** Text that is not JSON stays text, for a schema to refuse. */
export function fromJson(value: unknown): unknown {
  try {
    return typeof value === 'string' ? JSON.parse(value) : value;
  } catch {
    return value;
  }
}

const FLAGS = new Map<unknown, boolean>([
  ['on', true],
  ['true', true],
  ['false', false],
]);
const timings = z.array(z.number().min(0).max(MAX_TIMING_MS).nullable()).max(MAX_SAMPLE_LENGTH);

export const line = (max: number): z.ZodString =>
  z
    .string()
    .min(1)
    .max(max)
    .refine((text) => !/[\p{Cc}\p{Cs}]/u.test(text), 'must be one line of text');

/** An id of the app's own. */
export const accountId = z.union([line(255), z.int(), z.bigint()]).transform(String);
export const username = line(MAX_NAME_LENGTH);
/** A name that a page is shown again with. One that cannot be used must not keep the page from showing. */
export const typedName = optional(username).catch(undefined);
/** Half of a surrogate pair would be hashed as U+FFFD, making different passwords the same. */
export const password = z
  .string()
  .max(MAX_PASSWORD_UNITS)
  .refine((text) => !/\p{Cs}/u.test(text), 'must be valid Unicode');
export const email = z
  .string()
  .refine((text) => cleanEmail(text) !== undefined, 'must be a mail address')
  .transform((text) => cleanEmail(text)!);
/** A strong proof, as text. Most are short codes, but one that a device signs is long. */
export const code = line(16_384);
export const proofCode = optional(code).describe('A strong proof, which is used only if the session is not fresh.');
/** What an owner calls one of their passkeys. */
export const credentialName = z.string().trim().pipe(line(64));
export const token = line(128);
export const flag = optional(z.preprocess((value) => FLAGS.get(value) ?? value, z.boolean()));
export const device = optional(z.enum(['keyboard', 'touch']));
export const factor = z.enum(SECOND_FACTORS.map(({ name }) => name));
export const proofName = z.enum(PROOF_FACTORS.map(({ name }) => name));
/** One that cannot be used is ignored, never refused: the visitor must still be able to sign in. */
export const returnTo = optional(z.string()).catch(undefined);

/** The page that a form is on: a path under `basePath`, with its query. */
export const back = optional(z.string().regex(/^(\/[a-z-]+)+(\?[!-~]*)?$/));

/** A query or a form gives a number as text. Unlike coercion, this takes neither `true` nor a blank for one. */
export const numeric = <T extends z.ZodType>(schema: T): z.ZodType<z.output<T>> =>
  z.preprocess((value) => (typeof value === 'string' && value.trim() ? Number(value) : value), schema);

/** Milliseconds since 1970. */
export const moment = numeric(z.int().min(0));

export const sample = optional(
  z
    .preprocess(fromJson, z.object({ hold: timings, gap: timings }).nullable())
    .transform((value) => value ?? undefined)
    .describe('Milliseconds: a hold for each code point of the text, and a gap between each two. In a form, as JSON.'),
);

/** A check for a body whose `sample` must fit the text in the field `name`. */
export function sampleFits<Name extends string>(
  name: Name,
): z.core.$ZodCheck<{ sample?: Sample | undefined } & { [K in Name]?: string | undefined }> {
  return z.refine(
    (body) => {
      const length = [...String(body[name] ?? '')].length;
      return !body.sample || (body.sample.hold.length === length && body.sample.gap.length === length - 1);
    },
    { path: ['sample'], error: `must have one hold for each character of ${name}, and one gap fewer` },
  );
}
