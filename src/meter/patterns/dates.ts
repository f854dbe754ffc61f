import { KIND } from '../model/model.js';
import type { Lattice } from './lattice.js';

// Fixed, so that a verdict does not change with the clock.
const LIVING_YEARS = [1950, 2039] as const;
const HISTORIC_YEARS = [1700, 2099] as const;
const DAY_COST = Math.log10(2 * 366);
const SHORT_YEAR_COST = 2;

function priceYear(year: number): number {
  if (year >= LIVING_YEARS[0] && year <= LIVING_YEARS[1]) return 2.2;
  return year >= HISTORIC_YEARS[0] && year <= HISTORIC_YEARS[1] ? 2.9 : Infinity;
}

function isDay(first: number, second: number): boolean {
  return Math.min(first, second) >= 1 && Math.min(first, second) <= 12 && Math.max(first, second) <= 31;
}

/** The cost of a day and month in either order, written as a number of three or four digits. */
function priceDay(value: number, digits: number): number {
  if (isDay((value / 100) | 0, value % 100)) return digits === 4 ? DAY_COST : DAY_COST + 0.3;
  return digits === 3 && isDay((value / 10) | 0, value % 10) ? DAY_COST + 0.3 : Infinity;
}

/** The cost of four to eight digits as a year, a day, or a day with a year after it or before it. */
function priceDate(value: number, digits: number): number {
  if (digits === 4) return Math.min(priceYear(value), priceDay(value, 4) + 0.5);
  const hasShortYear = digits <= 6;
  const dayDigits = digits - (hasShortYear ? 2 : 4);
  const yearSpan = hasShortYear ? 100 : 10_000;
  const daySpan = dayDigits === 3 ? 1000 : 10_000;
  const yearLast =
    priceDay((value / yearSpan) | 0, dayDigits) + (hasShortYear ? SHORT_YEAR_COST : priceYear(value % yearSpan));
  const yearFirst =
    priceDay(value % daySpan, dayDigits) + (hasShortYear ? SHORT_YEAR_COST : priceYear((value / daySpan) | 0));
  return Math.min(yearLast, yearFirst + 0.2);
}

/** Finds English days of the month, such as 1st and 22nd. */
export function findOrdinals(lattice: Lattice, text: string): void {
  if (!/\d[snrt][tdh]/.test(text)) return;
  for (const { index, 0: day } of text.matchAll(/[1-3]?\d(?:st|nd|rd|th)/g)) {
    lattice.offer(KIND.date, index, index + day.length, Math.log10(31));
  }
}

/** Finds years and dates in digits. Separators are gone by now, and a month's name is a word. */
export function findDates(lattice: Lattice, codes: readonly number[]): void {
  for (let start = 0; start + 4 <= codes.length; start++) {
    let value = 0;
    for (let digits = 1; digits <= 8 && start + digits <= codes.length; digits++) {
      const digit = codes[start + digits - 1]! - 0x30;
      if (digit < 0 || digit > 9) break;
      value = 10 * value + digit;
      const cost = digits < 4 ? Infinity : priceDate(value, digits);
      if (cost < Infinity) lattice.offer(KIND.date, start, start + digits, cost);
    }
  }
}
