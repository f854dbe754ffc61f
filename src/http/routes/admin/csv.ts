import { pipeline } from 'node:stream/promises';
import { stringify } from 'csv-stringify';
import type { Response } from 'express';
import type { Sheet } from '../../../admin/rates/sheets.js';

/** How many rows an export reads at a time. */
export const CSV_PAGE = 1000;

export const isoTime = (at: number | null | undefined): string | null => (at ? new Date(at).toISOString() : null);

/** Follows `next` from page to page, for an export of any size. */
export async function* allPages<Row, Cursor>(
  read: (cursor: Cursor | undefined) => Promise<{ rows: Row[]; next: Cursor | null }>,
): AsyncGenerator<Row> {
  for (let cursor: Cursor | undefined | null; cursor !== null;) {
    const { rows, next }: { rows: Row[]; next: Cursor | null } = await read(cursor);
    yield* rows;
    cursor = next;
  }
}

/** Text that a spreadsheet would run as a formula gets an apostrophe in front. A negative number stays a number. */
export async function sendCsv(res: Response, name: string, { columns, rows }: Sheet): Promise<undefined> {
  const csv = stringify({
    columns,
    header: true,
    bom: true,
    escape_formulas: true,
    // Where a spreadsheet splits on these, unquoted text after one would start a cell of its own.
    quoted_match: /[;\t]/,
    cast: { boolean: String, number: (value) => ({ value: String(value), escape_formulas: false }) },
  });
  const fileName = `keygait-${name.replace(/[^\p{L}\p{N}]+/gu, '-')}.csv`;
  await pipeline(rows, csv, res.attachment(fileName)).catch((error) => {
    if (error.code !== 'ERR_STREAM_PREMATURE_CLOSE') throw error;
  });
}
