import { readFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { CsvError, parse } from 'csv-parse/sync';
import type { ImportedUser, RowFault } from '../../accounts/import.js';
import { KeygaitError } from '../../errors.js';
import { type Cell, type Column, columnsOf, fieldOf, type RowOptions, readUser } from './import-columns.js';
import { refuse } from './import-values.js';

const SEPARATORS = [',', ';', '\t', '|'];
const MAX_TITLE_LINES = 20;

export interface FileOptions extends RowOptions {
  encoding: string;
}

export interface UserFile {
  users: ImportedUser[];
  faults: RowFault[];
  /** Headings that name no field. */
  ignored: Set<string>;
}

/** Takes one row. `cells` may refuse it. */
type TakeRow = (line: number, cells: () => Cell[]) => void;

async function decodeFile(file: string, encoding: string): Promise<string> {
  const bytes = file === '-' ? await buffer(process.stdin) : await readFile(file);
  let text: string | undefined;
  try {
    text = new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch (error) {
    if (error instanceof RangeError) refuse(`there is no encoding "${encoding}"`);
    if ((error as NodeJS.ErrnoException).code === 'ERR_STRING_TOO_LONG') refuse('it is over 500 MB. Split it');
  }
  if (text !== undefined && !text.includes('\0')) return text.replace(/\r\n?/g, '\n');
  return refuse(`it is not ${encoding} text. Save it as CSV in UTF-8, or give --encoding windows-1252 or utf-16le`);
}

function readHeadings(headings: string[], ignored: Set<string>): (Column | undefined)[] {
  const columns = columnsOf(headings);
  for (const [index, heading] of headings.entries()) if (heading && !columns[index]) ignored.add(heading);
  return columns;
}

function cellsOf(columns: (Column | undefined)[], values: unknown[]): Cell[] {
  const cells: Cell[] = [];
  for (const [index, column] of columns.entries())
    if (column) cells.push({ heading: column.heading, field: column.field, value: values[index] });
  return cells;
}

/** CSV has no null, so databases write these. Someone may be called Null. */
const orNull = (text: string): string | null => (/^(NULL|null|\\N)$/.test(text) ? null : text);

function readJsonLines(text: string, take: TakeRow, ignored: Set<string>): void {
  const layouts = new Map<string, (Column | undefined)[]>();
  for (const [index, line] of text.split('\n').entries()) {
    if (!line.trim()) continue;
    take(index + 1, () => {
      let row: object;
      try {
        row = JSON.parse(line);
      } catch {
        // The parser's own message would quote the line.
        refuse('it is not JSON. Put one whole user on each line');
      }
      if (row?.constructor !== Object) refuse('it is not a JSON object');
      const keys = Object.keys(row);
      const layout = layouts.getOrInsertComputed(JSON.stringify(keys), () => readHeadings(keys, ignored));
      return cellsOf(layout, Object.values(row));
    });
  }
}

/** The first line that names an id and a hash, under any separator. A title may stand above it. */
function findHeader(text: string): { index: number; offset: number; delimiter: string } {
  let offset = 0;
  for (const [index, line] of text.split('\n', MAX_TITLE_LINES).entries()) {
    const delimiter = SEPARATORS.find((separator) => {
      const found = line.split(separator).map(fieldOf);
      return found.includes('id') && found.includes('hash');
    });
    if (delimiter) return { index, offset, delimiter };
    offset += line.length + 1;
  }
  return refuse('it begins with neither a JSON object nor a CSV header that has "id" and "password_hash"');
}

function parseCsv(text: string, delimiter: string, linesAbove: number): string[][] {
  try {
    return parse(text, { delimiter, record_delimiter: '\n', relax_column_count: true, relax_quotes: true, trim: true });
  } catch (error) {
    if (!(error instanceof CsvError)) throw error;
    return refuse(`a quotation mark is out of place after line ${linesAbove + Number(error.records)}`);
  }
}

const linesIn = (record: string[]): number => record.join('').split('\n').length;

function readCsv(text: string, take: TakeRow, ignored: Set<string>): void {
  const { index, offset, delimiter } = findHeader(text);
  const records = parseCsv(text.slice(offset), delimiter, index);
  const headings = records.shift()!;
  const columns = readHeadings(headings, ignored);
  const needed = columns.findLastIndex(Boolean) + 1;
  let line = index + 1 + linesIn(headings);
  for (const record of records) {
    if (record.some(Boolean)) {
      take(line, () => {
        if (record.length >= needed && !record.slice(headings.length).some(Boolean))
          return cellsOf(columns, record.map(orNull));
        const advice = record.length > headings.length ? `. Put any value that holds "${delimiter}" in quotes` : '';
        return refuse(`the header has ${headings.length} columns, and this row has ${record.length}${advice}`);
      });
    }
    line += linesIn(record);
  }
}

/** Reads CSV or JSON Lines. A bad row is listed in `faults`; a file that cannot be read at all throws. */
export async function readUserFile(file: string, options: FileOptions): Promise<UserFile> {
  const result: UserFile = { users: [], faults: [], ignored: new Set() };
  const take: TakeRow = (line, cells) => {
    try {
      result.users.push(readUser(line, cells(), options));
    } catch (error) {
      if (!(error instanceof KeygaitError)) throw error;
      result.faults.push({ line, message: error.message });
    }
  };
  try {
    const text = await decodeFile(file, options.encoding);
    if (/^\s*\[\s*[{\]]/.test(text)) refuse(`it is one JSON array. Make JSON Lines of it, as with: jq -c '.[]'`);
    if (text.trim()) (/^\s*\{/.test(text) ? readJsonLines : readCsv)(text, take, result.ignored);
    if (!result.users.length && !result.faults.length) refuse('it holds no users');
    return result;
  } catch (error) {
    if (!(error instanceof KeygaitError)) throw error;
    throw new KeygaitError(error.code, `${file === '-' ? 'standard input' : file}: ${error.message}.`);
  }
}
