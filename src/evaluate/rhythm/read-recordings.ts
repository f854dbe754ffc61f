import { readFileSync } from 'node:fs';
import { parse as parsePath } from 'node:path';
import { CsvError, type Info, parse } from 'csv-parse/sync';
import { KeygaitError } from '../../errors.js';
import { quantile } from '../../rhythm/statistics.js';
import { timingsOf } from '../../rhythm/timings.js';
import type { Device, Sample } from '../../rhythm/types.js';
import { keysOf } from '../../rhythm/typical.js';
import { findLayout, type Layout } from './layouts.js';
import type { DataSet, RecordedAccount, Row } from './recordings.js';

const SEPARATORS = [',', ';', '\t', '|'];
/** How many lines of titles and notes may stand above the header. */
const MOST_TITLE_LINES = 20;
const TIDY = {
  relax_column_count: true,
  relax_quotes: true,
  trim: true,
  record_delimiter: ['\r\n', '\n', '\r'],
  bom: true,
};

function findHeader(bytes: Buffer): { layout: Layout; delimiter: string; index: number; header: string[] } {
  for (const delimiter of SEPARATORS) {
    const top: string[][] = parse(bytes, { ...TIDY, delimiter, to: MOST_TITLE_LINES, skip_records_with_error: true });
    for (const [index, header] of top.entries()) {
      const layout = findLayout(header);
      if (layout) return { layout, delimiter, index, header };
    }
  }
  throw new KeygaitError(
    'invalid_file',
    'no header found. It needs the columns typist, hold and gap, or subject with H.* and DD.* columns.',
  );
}

/** What a spreadsheet calls its row of totals. A typist or a text may be called the same. */
const TOTALS = /^(total|sum|average|mean)s?:?$/i;

/** Names that differ only in case, spacing or Unicode form are one name. */
function foldName(name: string): string {
  return name.normalize('NFC').replace(/\s+/g, ' ').toLowerCase();
}

/**
 * Leaves out a spreadsheet's totals. They stand below the last entry and each has a name of its own, while a typist or
 * a text that is called "Mean" has several rows.
 */
function withoutTotals<T extends { record: string[] }>(lines: T[]): T[] {
  const isTotal = ({ record }: T): boolean =>
    TOTALS.test(record[0]!) && lines.filter((line) => foldName(line.record[0]!) === foldName(record[0]!)).length === 1;
  return lines.slice(0, lines.findLastIndex((line) => !isTotal(line)) + 1);
}

export function readRows(bytes: Buffer): Row[] {
  const { layout, delimiter, index, header } = findHeader(bytes);
  const records = parse(bytes, { ...TIDY, delimiter, from: index + 2, info: true }) as unknown as {
    record: string[];
    info: Info;
  }[];
  const width = header.findLastIndex(Boolean) + 1;
  const lengths = new Map<string, number>();
  // Empty rows and rows of units hold no digit.
  return withoutTotals(records.filter(({ record }) => /\d/.test(record.join()) && record.join() !== header.join())).map(
    ({ record, info }) => {
      try {
        if (record.slice(width).some(Boolean))
          throw new KeygaitError('invalid_file', 'it has more cells than the header.');
        const row = layout(record);
        const text = foldName(row.text);
        if (!lengths.has(text)) lengths.set(text, row.sample.hold.length);
        timingsOf(row.sample, lengths.get(text)!);
        return row;
      } catch (cause) {
        if (!(cause instanceof KeygaitError)) throw cause;
        throw new KeygaitError('invalid_file', `line ${info.lines}: ${cause.message}`, { cause });
      }
    },
  );
}

/** A file in the wrong unit would give figures that look right and are not. */
function checkUnit(rows: Row[]): Row[] {
  const gaps = rows.flatMap(({ sample }) => sample.gap).filter((ms) => ms !== null);
  const usual = quantile(gaps, 0.5);
  if (usual < 10 || usual > 10_000) {
    const units = 'The hold and gap columns are in milliseconds; H.* and DD.* columns are in seconds.';
    throw new KeygaitError('invalid_file', `the usual gap would be ${usual} ms. ${units}`);
  }
  return rows;
}

function groupRows(rows: Row[], field: 'text' | 'typist'): Row[][] {
  const groups = new Map<string, Row[]>();
  for (const row of rows) {
    const name = foldName(row[field]);
    if (!groups.has(name)) groups.set(name, []);
    groups.get(name)!.push(row);
  }
  return [...groups.values()];
}

/** Every named typist of a text owns an account, if anyone else typed that text. */
function accountsOf(rows: Row[], texts: Record<string, string>): RecordedAccount[] {
  return groupRows(rows, 'text').flatMap((ofText) => {
    const { text: label, sample } = ofText[0]!;
    const given = Object.entries(texts).find(([name]) => foldName(name) === foldName(label))?.[1];
    // A label with one character for each key is the text itself.
    const text = given ?? (keysOf(label, sample.hold.length) && label);
    const typists = groupRows(ofText, 'typist');
    const samples = typists.map((ofTypist): Sample[] => ofTypist.map(({ sample }) => sample));
    const accounts = typists.map((ofTypist, i) => ({
      typist: ofTypist[0]!.typist,
      label,
      text,
      own: samples[i]!,
      sittings: ofTypist.map(({ sitting }) => sitting),
      others: samples.toSpliced(i, 1),
    }));
    return accounts.filter(({ typist, others }) => typist && others.length);
  });
}

/** Reads a file of recorded typing, in either layout of docs/reference/rhythm.md. `texts` are by label. */
export function readRecordings(file: string, device: Device, texts: Record<string, string> = {}): DataSet {
  try {
    const accounts = accountsOf(checkUnit(readRows(readFileSync(file))), texts);
    if (!accounts.length)
      throw new KeygaitError('invalid_file', 'no text was typed by a named typist and by someone else.');
    return { name: parsePath(file).name, device, accounts };
  } catch (cause) {
    if (!(cause instanceof KeygaitError || cause instanceof CsvError)) throw cause;
    throw new KeygaitError('invalid_file', `${file}: ${cause.message}`, { cause });
  }
}
