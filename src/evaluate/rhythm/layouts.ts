import { KeygaitError } from '../../errors.js';
import type { Row } from './recordings.js';

/** Reads the cells of one line. */
export type Layout = (cells: string[]) => Row;

const NO_TIMING = /^(|-|null|n\/?a|#n\/a|nan)$/i;
const NUMBER = /^[+-]?(\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?$/i;
/** In milliseconds this could be a thousands separator or a decimal comma. */
const AMBIGUOUS = /^[1-9]\d{0,2},\d{3}$/;

function timingOf(cell: string, msPerUnit: number): number | null {
  if (NO_TIMING.test(cell)) return null;
  if (!NUMBER.test(cell) || (msPerUnit === 1 && AMBIGUOUS.test(cell))) {
    throw new KeygaitError(
      'invalid_file',
      `${JSON.stringify(cell.slice(0, 40))} is not a timing. Write a plain number.`,
    );
  }
  const ms = Math.round(Number(cell.replace(',', '.')) * msPerUnit * 1000) / 1000;
  // Recorders give a negative time when events arrive out of order.
  return ms < 0 ? null : ms;
}

/** `text, typist, sitting, hold, gap`, with a list of milliseconds in each of the last two. */
function listLayout(names: string[]): Layout | undefined {
  if (!['typist', 'hold', 'gap'].every((name) => names.includes(name))) return undefined;
  return (cells: string[]): Row => {
    const cell = (name: string): string => cells[names.indexOf(name)] ?? '';
    const list = (name: string): (number | null)[] => (cell(name).match(/\S+/g) ?? []).map((item) => timingOf(item, 1));
    const sample = { hold: list('hold'), gap: list('gap') };
    return { text: cell('text'), typist: cell('typist'), sitting: cell('sitting'), sample };
  };
}

/** The keys in typing order. Each `DD.a.b` says that b follows a, so the columns may stand in any order. */
function orderKeys(names: string[]): string[] {
  const keys = names.filter((name) => name.startsWith('h.')).map((name) => name.slice(2));
  const follows = (a: string, b: string): boolean => names.includes(`dd.${a}.${b}`);
  const isChain = (order: string[]): boolean => order.slice(1).every((key, i) => follows(order[i]!, key));
  const order = keys.filter((key) => !keys.some((other) => follows(other, key))).slice(0, 1);
  while (order.length && order.length < keys.length) order.push(keys.find((key) => follows(order.at(-1)!, key)) ?? '');
  const gapCount = names.filter((name) => name.startsWith('dd.')).length;
  if (new Set(order).size === keys.length && isChain(order) && gapCount === keys.length - 1) return order;
  throw new KeygaitError(
    'invalid_file',
    'each key needs its own H.key column, and DD.key.next to give the typing order.',
  );
}

/** Killourhy and Maxion's: `subject, sessionIndex`, then an `H.*` and a `DD.*` column of seconds for each key. */
function columnLayout(names: string[]): Layout | undefined {
  if (!names.includes('subject') || !names.some((name) => name.startsWith('h.'))) return undefined;
  const keys = orderKeys(names);
  const holds = keys.map((key) => names.indexOf(`h.${key}`));
  const gaps = keys.slice(1).map((key, i) => names.indexOf(`dd.${keys[i]}.${key}`));
  return (cells: string[]): Row => {
    if (cells.length <= Math.max(...holds, ...gaps))
      throw new KeygaitError('invalid_file', 'it has fewer cells than the header.');
    const read = (column: number): number | null => timingOf(cells[column]!, 1000);
    const sample = { hold: holds.map(read), gap: gaps.map(read) };
    return {
      text: '',
      typist: cells[names.indexOf('subject')]!,
      sitting: cells[names.indexOf('sessionindex')] ?? '',
      sample,
    };
  };
}

/** The layout that these cells are the header of, if any. */
export function findLayout(header: string[]): Layout | undefined {
  const names = header.map((name) => name.toLowerCase());
  return listLayout(names) ?? columnLayout(names);
}
