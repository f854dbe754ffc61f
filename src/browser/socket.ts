import type { EnrolStep } from '../flow/steps/types.js';
import { type Refusal, RequestError } from './request.js';

type Reply = ({ type: 'step' } & EnrolStep) | { type: 'error'; status: number; error: Refusal };

export interface Socket {
  /** Gives nothing when the connection is lost first; the message may or may not have arrived. */
  ask(message: object): Promise<EnrolStep | undefined>;
  close(): void;
}

/** Some proxies neither pass an upgrade on nor refuse it. */
const OPEN_WITHIN_MS = 3000;
const REPLY_WITHIN_MS = 15_000;

/** The socket's next event of one type, or nothing if it closes or takes too long. */
function next<Type extends 'open' | 'message'>(
  socket: WebSocket,
  type: Type,
  withinMs: number,
): Promise<WebSocketEventMap[Type] | undefined> {
  return new Promise((resolve) => {
    const listeners = new AbortController();
    const settle = (event?: WebSocketEventMap[Type]): void => {
      clearTimeout(timer);
      listeners.abort();
      if (!event) socket.close();
      resolve(event);
    };
    const timer = setTimeout(settle, withinMs);
    socket.addEventListener(type, settle, { signal: listeners.signal });
    socket.addEventListener('close', () => settle(), { signal: listeners.signal });
    socket.addEventListener('error', () => settle(), { signal: listeners.signal });
  });
}

/** Opens the enrolment socket with a ticket. Rejects, or gives nothing, where it cannot be had. */
export async function openSocket(baseUrl: string, ticket: string): Promise<Socket | undefined> {
  const socket = new WebSocket(new URL(`${baseUrl}/socket`, location.href).href.replace(/^http/, 'ws'));

  async function ask(message: object): Promise<EnrolStep | undefined> {
    if (socket.readyState !== WebSocket.OPEN) return undefined;
    socket.send(JSON.stringify(message));
    const event = await next(socket, 'message', REPLY_WITHIN_MS);
    if (!event) return undefined;
    const reply: Reply = JSON.parse(event.data);
    if (reply.type === 'error') throw new RequestError(reply.status, reply.error);
    const { type: _, ...step } = reply;
    return step;
  }

  await next(socket, 'open', OPEN_WITHIN_MS);
  return (await ask({ type: 'ticket', ticket })) && { ask, close: (): void => socket.close() };
}
