import type { Request } from 'express';
import type { LimitName } from '../../accounts/events.js';
import { KeygaitError } from '../../errors.js';
import type { Reason } from '../../meter/index.js';
import type { HttpContext } from '../context.js';
import { asError } from '../pages/failures.js';
import { identityOf } from '../session/identity.js';
import { networkOf } from '../session/visitor.js';

/** These are reported where they happen, with their cause. */
const REPORTED_ALREADY = ['mail_failed', 'insecure_connection'];

function report({ emit }: HttpContext, req: Request, failure: KeygaitError & { limit?: LimitName }): void {
  const { code, status, details } = failure;
  const user = identityOf(req)?.user;
  const who = { ...(user && { user }), address: networkOf(req) };
  const limit = code === 'busy' ? 'hashQueue' : failure.limit;
  if (limit) emit('throttled', { ...who, limit, retryAfter: Number(details.retryAfter) }, req);
  else if (code === 'weak_password')
    emit('passwordRefused', { ...who, reasons: (details.reasons as Reason[]).map((reason) => reason.code) }, req);
  else if (status < 500) emit('requestRefused', { ...who, code, status }, req);
  else if (!REPORTED_ALREADY.includes(code)) emit('error', failure, req);
}

/** Reports a failed request as one event, and gives what the client may see of it. */
export function explain(http: HttpContext, req: Request, error: unknown): KeygaitError {
  if (error instanceof KeygaitError) {
    report(http, req, error);
    return error;
  }
  http.emit('error', asError(error), req);
  return new KeygaitError('internal_error', 'Something went wrong on our side.');
}
