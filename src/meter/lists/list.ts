import type { Format } from './formats.js';
import { findLayout, isBlank, type Layout } from './layout.js';
import { type Batch, describeGarbled, isGarbled, readLines, refuseFile, type Source } from './lines.js';

export interface ListSource extends Source {
  readonly format?: Format | undefined;
}

export interface Row {
  readonly password: string;
  /** How many accounts use it, if the list says. */
  readonly count: number | undefined;
  /** A reference attack's guess number, if the list has that column. */
  readonly guesses: number | undefined;
}

const LINES_TO_JUDGE_BY = 200;
const MAX_PASSWORD_LENGTH = 256;

/** Reads `1234`, `1,234`, `1 234`, `1234.0` or `1.2E+15`. Counts are whole, so `1.234` is grouped too. */
function readNumber(cell: string): number {
  const text = cell.trim();
  if (/^\d{1,3}([,.\s'’]\d{3})+$/.test(text)) return Number(text.replace(/\D/g, ''));
  return /^\+?\d+([.,]\d+)?(e\+?\d+)?$/i.test(text) ? Number(text.replace(',', '.')) : Number.NaN;
}

/** Undoes the `$HEX[...]` in which password tools write awkward characters. */
function decodeHex(password: string): string {
  const hex = password.startsWith('$HEX[') ? /^\$HEX\[((?:[0-9a-f]{2})*)\]$/i.exec(password)?.[1] : undefined;
  return hex === undefined ? password : Buffer.from(hex, 'hex').toString();
}

/** Joins the first batches, so that there is enough to judge the layout by. */
async function* gatherHead(batches: AsyncGenerator<Batch>): AsyncGenerator<Batch> {
  let head: string[] | undefined = [];
  for await (const batch of batches) {
    if (!head) {
      yield batch;
      continue;
    }
    head = head.concat(batch.lines);
    if (head.length < LINES_TO_JUDGE_BY) continue;
    yield { lines: head, firstNumber: 1 };
    head = undefined;
  }
  if (head) yield { lines: head, firstNumber: 1 };
}

/** Hands each password of a list to `take`. Gives notes for the operator: how it was read, and what was left out. */
export async function readList(source: ListSource, take: (row: Row) => void): Promise<string[]> {
  let layout: Layout | undefined;
  const tally = { taken: 0, garbled: 0, long: 0, accounts: 0 };

  function readRow(line: string, number: number, { read, description }: Layout): void {
    const refuse = (fault: string): never => refuseFile(source, `line ${number} ${fault}`);
    const fields = read(line) ?? refuse(`does not fit the rest, which is ${description}. Mend it, or give --format.`);
    const password = decodeHex(fields.password);
    if (password === '') return;
    const [count, guesses] = [fields.count, fields.guesses].map((cell) =>
      cell === undefined ? cell : readNumber(cell),
    );
    if (Number.isNaN(count) || count === Infinity) refuse('has a count that is not a number.');
    if (Number.isNaN(guesses)) refuse('has a guess number that is not a number.');
    // A spreadsheet's row of totals.
    if (count === tally.accounts && /^(grand )?(total|sum):?$/i.test(password)) return;
    tally.accounts += count ?? 0;
    if (isGarbled(password)) tally.garbled++;
    else if (password.length > MAX_PASSWORD_LENGTH) tally.long++;
    else if (count !== 0) {
      tally.taken++;
      take({ password, count, guesses });
    }
  }

  for await (const { lines, firstNumber } of gatherHead(readLines(source))) {
    layout ??= findLayout(lines.slice(0, LINES_TO_JUDGE_BY), source.format ?? 'auto', source);
    for (let i = Math.max(0, layout.skip + 1 - firstNumber); i < lines.length; i++) {
      if (!isBlank(lines[i]!)) readRow(lines[i]!, firstNumber + i, layout);
    }
  }
  // Large leaks mix encodings, and lose a few lines in a million. More than that is the wrong encoding.
  if (tally.garbled > tally.taken / 100) refuseFile(source, describeGarbled(source, tally.garbled));
  if (tally.taken === 0) refuseFile(source, 'it holds no passwords.');
  return [
    `Read ${tally.taken} passwords, as ${layout?.description}.`,
    ...(tally.garbled ? [`Left out: ${describeGarbled(source, tally.garbled)}`] : []),
    ...(tally.long ? [`Left out: ${tally.long} of the lines are over ${MAX_PASSWORD_LENGTH} characters long.`] : []),
  ];
}
