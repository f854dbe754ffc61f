import { parse } from 'csv-parse/sync';
import type { Format } from './formats.js';
import { refuseFile, type Source } from './lines.js';

/** A line's fields, as written. */
export interface Fields {
  readonly password: string;
  readonly count?: string | undefined;
  readonly guesses?: string | undefined;
}

/** How a list is written. */
export interface Layout {
  readonly description: string;
  /** How many lines of titles and headings come before the first password. */
  readonly skip: number;
  /** Gives nothing for a line that does not fit. */
  read(line: string): Fields | undefined;
}

const MAX_TITLE_LINES = 10;
const HEADINGS = {
  password: /^(pass(word|wd|wort)?s?|pwd?|plain(text)?)$/,
  count: /^(counts?|weight|freq(uency)?|occurrences|accounts|users|uses|total|n)$/,
  guesses: /^(guesses|guessnumber)$/,
};
const SEPARATORS = ['\t', ',', ';', '|'];
const HASH = /^([0-9a-f]{32,}(:\d+)?|\$(2[aby]|argon2i?d?|scrypt|pbkdf2[\w-]*|[156y])\$\S+)$/i;

/** A line of nothing, or a spreadsheet's empty row. */
export function isBlank(line: string): boolean {
  return /^[\s,;"]*$/.test(line);
}

/** Whether nearly all lines pass a test. A title or a stray line may fail it. */
function mostly(lines: string[], holds: (line: string) => boolean): boolean {
  const passed = lines.filter(holds).length;
  return passed > lines.length / 2 && lines.length - passed <= Math.max(3, lines.length / 20);
}

function unquote(cell: string): string {
  return /^".*"$/s.test(cell) ? cell.slice(1, -1).replaceAll('""', '"') : cell;
}

function splitCells(line: string, delimiter: string): string[] | undefined {
  const cells = line.split(delimiter);
  // Tab-separated lists are written without quoting, so there a lone quote is part of the password.
  const isSimple = delimiter === '\t' || cells.every((cell) => /^([^"].*|"[^"]*"|)$/s.test(cell));
  if (isSimple) return cells.map(unquote);
  return parse(line, { delimiter, relax_quotes: true, skip_records_with_error: true })[0];
}

function findTable(lines: string[], source: Source): Layout | undefined {
  for (const [index, line] of lines.slice(0, MAX_TITLE_LINES).entries()) {
    for (const delimiter of SEPARATORS.filter((candidate) => line.includes(candidate))) {
      const cells = splitCells(line, delimiter) ?? [];
      const headings = cells.map((cell) => cell.toLowerCase().replace(/[\s_"#-]/g, ''));
      const [password, count, guesses] = Object.values(HEADINGS).map((name) =>
        headings.findIndex((cell) => name.test(cell)),
      );
      const body = lines.slice(index + 1).filter((row) => !isBlank(row));
      const isHeader = password! >= 0 && !headings.some((cell) => /^[\d.,]+$/.test(cell));
      if (!isHeader || (body.length > 0 && !mostly(body, (row) => row.includes(delimiter)))) continue;
      if (headings.filter((cell) => HEADINGS.password.test(cell)).length > 1) {
        refuseFile(source, `line ${index + 1} names more than one password column. Keep one.`);
      }
      const read = (row: string): Fields | undefined => {
        if (row === line) return { password: '' };
        const values = splitCells(row, delimiter);
        if (!values || values.length <= Math.max(password!, count!, guesses!)) return undefined;
        if (values.slice(cells.length).some((extra) => extra !== '')) return undefined;
        // Spaces belong to a password, unless the table pads its other cells too.
        const isPadded = [...cells, values[count!] ?? ''].some((cell) => cell !== cell.trim());
        return {
          password: isPadded ? values[password!]!.trim() : values[password!]!,
          count: values[count!],
          guesses: values[guesses!],
        };
      };
      return { description: `a table ${count! < 0 ? 'without' : 'with'} counts`, skip: index + 1, read };
    }
  }
  return undefined;
}

/** The layout of lines that match a pattern, whose groups are named as the fields are. */
function matchLayout(description: string, pattern: RegExp, lines: string[]): Layout {
  const first = lines.slice(0, MAX_TITLE_LINES).findIndex((line) => pattern.test(line));
  const read = (line: string): Fields | undefined => {
    const groups = pattern.exec(line)?.groups;
    if (!groups) return undefined;
    const { password = '', count, separator = '' } = groups;
    return { password: SEPARATORS.includes(separator) ? unquote(password) : password, count };
  };
  return { description, skip: Math.max(first, 0), read };
}

const PATTERNS = {
  'count-first': /^ *"?(?<count>\d+)"?(?<separator>[ \t,;:|]|$)(?<password>.*)$/s,
  'count-last': /^(?<password>.*)(?<separator>[ \t,;:|]) ?"?(?<count>\d+)"?\s?$/s,
  accounts: /^[^\s@:;]+@[^\s@:;]+\.\w+(?<separator>[:;])(?<password>.*)$/s,
};
const PLAIN: Layout = { description: 'one password a line', skip: 0, read: (password) => ({ password }) };

/** Works out a list's layout from its first lines, or says why it cannot. */
export function findLayout(lines: string[], format: Format, source: Source): Layout {
  if (format === 'plain') return PLAIN;
  const layouts = {
    'count-first': matchLayout('a count, then a password', PATTERNS['count-first'], lines),
    'count-last': matchLayout('a password, then a count', PATTERNS['count-last'], lines),
  };
  if (format !== 'auto') return layouts[format];
  const table = findTable(lines, source);
  if (table) return table;

  const filled = lines.filter((line) => !isBlank(line));
  if (mostly(filled, (line) => HASH.test(line))) {
    refuseFile(source, 'it holds hashes, and the meter needs passwords. If these are passwords, give --format plain.');
  }
  if (mostly(filled, (line) => PATTERNS.accounts.test(line))) {
    return matchLayout('an address, then a password', PATTERNS.accounts, lines);
  }
  const fitting = Object.values(layouts).filter((layout) =>
    mostly(filled, (line) => Boolean(layout.read(line)?.password)),
  );
  if (fitting.length > 1) {
    refuseFile(
      source,
      'its lines both begin and end with a number. Give --format count-first or count-last, or add a header.',
    );
  }
  return fitting[0] ?? PLAIN;
}
