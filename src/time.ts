export const MINUTE_MS = 60_000;
export const HOUR_MS: number = 60 * MINUTE_MS;
export const DAY_MS: number = 24 * HOUR_MS;

/** How far the clocks of two instances may differ. */
export const CLOCK_SKEW_MS: number = MINUTE_MS;

/** Whether `at` is less than `spanMs` ago. A time in the future was written by a wrong clock, and is not recent. */
export const isRecent = (at: number | null, spanMs: number, now: number): boolean =>
  at !== null && now - at < spanMs && at - now <= CLOCK_SKEW_MS;
