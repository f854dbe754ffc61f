import * as z from 'zod';
import type { Wording } from '../languages/wording.js';
import type { Verdict } from '../meter/index.js';
import { translateReasons } from './pages/failures.js';
import { optional, password } from './routes/fields.js';

/** The name and the address are still being typed, so any text will do. */
const draft = optional(z.string().max(512));

export const strengthInput = z.object({ password, username: draft, email: draft });

export function describeVerdict(wording: Wording, verdict: Verdict): Verdict & { label: string } {
  const label = wording.text(`level.${verdict.level}`);
  return { ...verdict, label, reasons: translateReasons(wording, verdict.reasons) };
}
