import type { Request } from 'express';
import * as z from 'zod';
import type { Verdict } from '../meter/index.js';
import type { HttpContext } from './context.js';
import { translateReasons } from './pages/failures.js';
import { messageOf } from './pages/messages.js';
import { optional, password } from './routes/fields.js';

/** The name and the address are still being typed, so any text will do. */
const draft = optional(z.string().max(512));

export const strengthInput = z.object({ password, username: draft, email: draft });

export function describeVerdict(
  http: Pick<HttpContext, 'wording'>,
  req: Request,
  verdict: Verdict,
): Verdict & { label: string } {
  const label = messageOf(http, req, `level.${verdict.level}`) ?? verdict.level;
  return { ...verdict, label, reasons: translateReasons(http, req, verdict.reasons) };
}
