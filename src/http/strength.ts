import type { Request } from 'express';
import * as z from 'zod';
import type { Verdict } from '../meter/index.js';
import { translateReasons } from './failures.js';
import { optional, password } from './fields.js';
import { messageOf } from './pages.js';
import type { Site } from './site.js';

/** The name and the address are still being typed, so any text will do. */
const draft = optional(z.string().max(512));

export const strengthInput = z.object({ password, username: draft, email: draft });

export function describeVerdict(
  site: Pick<Site, 'wording'>,
  req: Request,
  verdict: Verdict,
): Verdict & { label: string } {
  const label = messageOf(site, req, `level.${verdict.level}`) ?? verdict.level;
  return { ...verdict, label, reasons: translateReasons(site, req, verdict.reasons) };
}
