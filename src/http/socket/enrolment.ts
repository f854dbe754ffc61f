import type { Request } from 'express';
import type { RawData, WebSocket } from 'ws';
import * as z from 'zod';
import type { Visitor } from '../../accounts/visitor.js';
import { KeygaitError } from '../../errors.js';
import { addEntry } from '../../flow/sign-up/enrolment.js';
import { redeemTicket } from '../../flow/sign-up/tickets.js';
import { currentStep } from '../../flow/steps/current-step.js';
import { stepExpired } from '../../flow/steps/pending.js';
import type { Step } from '../../flow/steps/types.js';
import type { HttpContext } from '../context.js';
import { errorBody } from '../pages/failures.js';
import { parseInput } from '../request/body.js';
import { explain } from '../request/explain.js';
import { device, flag, fromJson, line, password, sample, sampleFits } from '../routes/fields.js';
import { sessionlessVisitorOf } from '../session/visitor.js';

const TICKET_WAIT_MS = 10_000;
const IDLE_MS = 120_000;
const MAX_MESSAGES = 100;
/** A client may send a whole enrolment without waiting for the answers. */
const MAX_WAITING = 12;
const POLICY_VIOLATION = 1008;

export const ticketMessage = z.object({ type: z.literal('ticket'), ticket: line(512) });
export const entryMessage = z
  .object({ type: z.literal('entry'), consent: flag, text: password, sample, device })
  .check(sampleFits('text'));

/** Errors that the next entry can put right. Any other ends the connection. */
const RECOVERABLE = ['wrong_text', 'unusable_entry', 'invalid_sample', 'consent_required', 'busy'];

/** One enrolment over one socket: a ticket, then entries, each answered in turn. */
export function serveSocket(http: HttpContext, socket: WebSocket, req: Request): void {
  let visitor: Visitor | undefined;
  let turn = Promise.resolve();
  let [received, waiting] = [0, 0];
  let timer = setTimeout(() => socket.terminate(), TICKET_WAIT_MS).unref();

  async function take(data: RawData): Promise<Step> {
    const services = await http.started();
    const message = fromJson(data.toString());
    if (visitor) {
      return addEntry(services, visitor, parseInput(entryMessage, message));
    }
    const facts = await redeemTicket(services, parseInput(ticketMessage, message).ticket);
    visitor = { ...sessionlessVisitorOf(req), ...facts };
    clearTimeout(timer);
    timer = setTimeout(() => socket.terminate(), IDLE_MS).unref();
    const step = await currentStep(services, visitor);
    if (step.next !== 'enrol') throw stepExpired();
    return step;
  }

  function report(error: unknown): void {
    const failure = explain(http, req, error);
    const wording = http.languages.wordingIn(visitor?.language ?? http.languages.askedBy(req), req);
    socket.send(JSON.stringify({ type: 'error', status: failure.status, error: errorBody(wording, failure) }));
    if (!RECOVERABLE.includes(failure.code)) socket.close(POLICY_VIOLATION, failure.code);
  }

  async function answer(data: RawData): Promise<void> {
    if (socket.readyState !== socket.OPEN) return;
    await take(data).then((step) => socket.send(JSON.stringify({ type: 'step', ...step })), report);
    waiting -= 1;
  }

  socket.on('message', (data) => {
    if (socket.readyState !== socket.OPEN) return;
    if (++received > MAX_MESSAGES || ++waiting > MAX_WAITING) {
      return report(
        new KeygaitError('too_many_requests', 'Too many messages on this socket.', { details: { retryAfter: 2 } }),
      );
    }
    if (visitor) timer.refresh();
    turn = turn.then(() => answer(data)).catch(() => socket.terminate());
  });
  socket.on('ping', (data) => (++received > MAX_MESSAGES ? socket.terminate() : socket.pong(data)));
  socket.on('error', () => {}).on('close', () => clearTimeout(timer));
}
