import { makePiece, type Piece } from './piece.js';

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

/** The cost of a day and month in either order, written as a number of two to four digits. */
function priceDay(value: number, digits: number): number {
  const padded = digits >= 3 && isDay(Math.floor(value / 100), value % 100);
  const bare = digits <= 3 && isDay(Math.floor(value / 10), value % 10);
  return padded || bare ? DAY_COST + (digits < 4 ? 0.3 : 0) : Infinity;
}

/** The cost of a day with a year of two or four digits after it or before it. */
function priceDate(value: number, digits: number): number {
  let cheapest = digits === 4 ? Math.min(priceYear(value), priceDay(value, 4) + 0.5) : Infinity;
  for (let yearDigits = 2; yearDigits <= 4; yearDigits += 2) {
    const dayDigits = digits - yearDigits;
    if (dayDigits < 2 || dayDigits > 4) continue;
    const [yearSpan, daySpan] = [10 ** yearDigits, 10 ** dayDigits];
    const year = (number: number): number => (yearDigits === 4 ? priceYear(number) : SHORT_YEAR_COST);
    const yearLast = priceDay(Math.floor(value / yearSpan), dayDigits) + year(value % yearSpan);
    const yearFirst = year(Math.floor(value / daySpan)) + priceDay(value % daySpan, dayDigits);
    cheapest = Math.min(cheapest, yearLast, yearFirst + 0.2);
  }
  return cheapest;
}

/** Finds years and dates in digits. Separators are gone by now, and a month's name is a word. */
export function findDates(pieces: Piece[], text: string): void {
  for (let start = 0; start + 4 <= text.length; start++) {
    let value = 0;
    for (let digits = 1; digits <= 8 && start + digits <= text.length; digits++) {
      const digit = text.charCodeAt(start + digits - 1) - 0x30;
      if (digit < 0 || digit > 9) break;
      value = 10 * value + digit;
      const cost = digits < 4 ? Infinity : priceDate(value, digits);
      if (cost < Infinity) pieces.push(makePiece('date', start, start + digits, cost));
    }
  }
}
