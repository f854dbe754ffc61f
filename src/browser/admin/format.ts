const { lang } = document.documentElement;

export function percent(rate: number): string {
  const digits = rate > 0 && rate < 0.01 ? 2 : 1;
  return rate.toLocaleString(lang, { style: 'percent', minimumFractionDigits: digits, maximumFractionDigits: digits });
}

export const roundPercent = (rate: number): string =>
  rate.toLocaleString(lang, { style: 'percent', maximumSignificantDigits: 3 });

export const decimal = (value: number): string => value.toLocaleString(lang, { maximumFractionDigits: 3 });

export const day = (seconds: number): string =>
  new Date(1000 * seconds).toLocaleDateString(lang, { month: 'short', day: 'numeric', timeZone: 'UTC' });
