import { readdirSync, readFileSync } from 'node:fs';
import { join, parse as parsePath } from 'node:path';
import { CsvError, type Info, parse } from 'csv-parse/sync';
import { KeygaitError } from '../../errors.js';
import type { DataSet, RecordedAccount } from '../../rhythm/recordings.js';
import { quantile } from '../../rhythm/statistics.js';
import { timingsOf } from '../../rhythm/timings.js';
import type { Device, Sample } from '../../rhythm/types.js';
import { findLayout, type Layout, type Row } from './layouts.js';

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

/** Empty rows, rows of units and a spreadsheet's totals are no entries. */
function isEntry(cells: string[]): boolean {
  return cells.some((cell) => /\d/.test(cell)) && !/^(total|sum|average|mean)s?:?$/i.test(cells[0]!);
}

function readRows(bytes: Buffer): Row[] {
  const { layout, delimiter, index, header } = findHeader(bytes);
  const records = parse(bytes, { ...TIDY, delimiter, from: index + 2, info: true }) as unknown as {
    record: string[];
    info: Info;
  }[];
  const width = header.findLastIndex(Boolean) + 1;
  const lengths = new Map<string, number>();
  return records
    .filter(({ record }) => isEntry(record) && record.join() !== header.join())
    .map(({ record, info }) => {
      try {
        if (record.slice(width).some(Boolean))
          throw new KeygaitError('invalid_file', 'it has more cells than the header.');
        const row = layout(record);
        if (!lengths.has(row.text)) lengths.set(row.text, row.sample.hold.length);
        timingsOf(row.sample, lengths.get(row.text)!);
        return row;
      } catch (cause) {
        if (!(cause instanceof KeygaitError)) throw cause;
        throw new KeygaitError('invalid_file', `line ${info.lines}: ${cause.message}`, { cause });
      }
    });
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
    if (!groups.has(row[field])) groups.set(row[field], []);
    groups.get(row[field])!.push(row);
  }
  return [...groups.values()];
}

/** Every named typist of a text owns an account, if anyone else typed that text. */
function accountsOf(rows: Row[]): RecordedAccount[] {
  return groupRows(rows, 'text').flatMap((ofText) => {
    const typists = groupRows(ofText, 'typist');
    const samples = typists.map((ofTypist): Sample[] => ofTypist.map(({ sample }) => sample));
    const accounts = typists.map((ofTypist, i) => ({
      typist: ofTypist[0]!.typist,
      own: samples[i]!,
      sittings: ofTypist.map(({ sitting }) => sitting),
      others: samples.toSpliced(i, 1),
    }));
    return accounts.filter(({ typist, others }) => typist && others.length);
  });
}

/** Reads a file of recorded typing, in either layout of docs/reference/rhythm.md. */
export function readRecordings(file: string, device: Device): DataSet {
  try {
    const accounts = accountsOf(checkUnit(readRows(readFileSync(file))));
    if (!accounts.length)
      throw new KeygaitError('invalid_file', 'no text was typed by a named typist and by someone else.');
    return { name: parsePath(file).name, device, accounts };
  } catch (cause) {
    if (!(cause instanceof KeygaitError || cause instanceof CsvError)) throw cause;
    throw new KeygaitError('invalid_file', `${file}: ${cause.message}`, { cause });
  }
}

/**
 * Reads each CSV file of a folder as one data set. A file with "touch" in its name is from touch screens.
 * Of files that hold the same entries in two layouts, only the one with the shorter name is kept.
 */
export function readFolder(folder: string): DataSet[] {
  const sets = new Map<string, DataSet>();
  const names = readdirSync(folder).filter((name) => /\.csv$/i.test(name));
  for (const name of names.sort((a, b) => a.length - b.length || (a < b ? -1 : 1))) {
    const set = readRecordings(join(folder, name), /touch/i.test(name) ? 'touch' : 'keyboard');
    const first = set.accounts[0]!.own[0]!;
    const mark = timingsOf(first, first.hold.length).join();
    if (!sets.has(mark)) sets.set(mark, set);
  }
  if (!sets.size) throw new KeygaitError('invalid_file', `${folder} holds no CSV file.`);
  return [...sets.values()];
}
