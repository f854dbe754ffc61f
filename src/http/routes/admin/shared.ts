import { pipeline } from 'node:stream/promises';
import { stringify } from 'csv-stringify';
import type { Response } from 'express';
import * as z from 'zod';
import type { User } from '../../../accounts/user.js';
import type { Admin } from '../../../admin/actions.js';
import { describeProof } from '../../../flow/fresh-proof.js';
import { SCORE_RANGE } from '../../../rhythm/index.js';
import { sendPage, wantsPage } from '../../pages/render.js';
import { identityOf } from '../../session/identity.js';
import { fromJson, numeric, optional } from '../fields.js';
import type { Answer, Call } from '../route.js';

export const VIEW = { method: 'GET', access: 'admin' } as const;
export const ACTION = { method: 'POST', access: 'admin', takesProof: true } as const;
export const CSV_PAGE = 1000;

/** Where the app decides who is an admin, it has just been asked: its answer cannot be had inside a transaction. */
export function adminOf({ http, services, req, visitor }: Call): Admin {
  const hasRole = ({ roles }: User): boolean => http.options.isAdmin !== undefined || roles.includes('admin');
  return { services, visitor, user: identityOf(req)!.user, hasRole };
}

/** The strong proofs that the admin can give. */
export const adminCodesOf = async ({ services, visitor }: Call): Promise<string[]> =>
  (await describeProof(services, visitor)).codes;

/** Null must be said, so that a misspelt field clears nothing. */
export const threshold = z
  .union([z.preprocess(fromJson, z.null()), numeric(z.number().gt(SCORE_RANGE.min).max(SCORE_RANGE.max))], {
    error: `give a number above ${SCORE_RANGE.min} and up to ${SCORE_RANGE.max}, or null`,
  })
  .describe('The lowest score that passes. Null removes it.');

export const days = optional(numeric(z.int().min(1))).describe('Days to look back, today included. Default: all.');

/** A link is given once, so it is on the page that answers the form, and never in a URL. `id` is its account. */
export async function showLink(call: Call, link: string, id: string): Promise<Answer | undefined> {
  if (!wantsPage(call.http, call.req)) return { body: { ok: true, link } };
  await sendPage(call.http, call.req, call.res, 'admin/issued', { path: '/admin/user', data: { link, id } });
  return undefined;
}

export const isoTime = (at: number | null | undefined): string | null => (at ? new Date(at).toISOString() : null);

/** Follows `next` from page to page, for an export of any size. */
export async function* allPages<Row, Cursor>(
  read: (cursor: Cursor | undefined) => Promise<{ rows: Row[]; next: Cursor | null }>,
): AsyncGenerator<Row> {
  for (let cursor: Cursor | undefined | null; cursor !== null; ) {
    const { rows, next }: { rows: Row[]; next: Cursor | null } = await read(cursor);
    yield* rows;
    cursor = next;
  }
}

/** Text that a spreadsheet would run as a formula gets an apostrophe in front. A negative number stays a number. */
export async function sendCsv(
  res: Response,
  name: string,
  rows: Iterable<object> | AsyncIterable<object>,
): Promise<undefined> {
  const csv = stringify({
    header: true,
    bom: true,
    escape_formulas: true,
    // Where a spreadsheet splits on these, unquoted text after one would start a cell of its own.
    quoted_match: /[;\t]/,
    cast: { boolean: String, number: (value) => ({ value: String(value), escape_formulas: false }) },
  });
  await pipeline(rows, csv, res.attachment(`keygait-${name}.csv`)).catch((error) => {
    if (error.code !== 'ERR_STREAM_PREMATURE_CLOSE') throw error;
  });
}
