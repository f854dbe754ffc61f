import type { Parameters } from '../model/model.js';
import { countCodePoints } from '../text.js';

/** Whether a password is too short for the classes that it draws on. */
export function fallsToBruteForce(password: string, { safeLengths }: Parameters): boolean {
  let digit = 0;
  let lower = 0;
  let upper = 0;
  let other = 0;
  for (let i = 0; i < password.length; i++) {
    const code = password.charCodeAt(i);
    if (code >= 0x30 && code <= 0x39) digit = 1;
    else if (code >= 0x61 && code <= 0x7a) lower = 1;
    else if (code >= 0x41 && code <= 0x5a) upper = 1;
    else other = 1;
  }
  const classes = digit + lower + upper + other;
  return countCodePoints(password) < safeLengths[classes === digit ? 0 : Math.min(classes, 3)]!;
}
