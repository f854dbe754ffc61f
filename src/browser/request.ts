import type { ErrorCode } from '../errors.js';

/** Why the meter marks a password down, and what to do about it. */
export interface Reason {
  code: string;
  message: string;
  advice: string;
}

/** The answer of `POST /strength`. */
export interface Strength {
  acceptable: boolean;
  /** From 0 to 10. */
  score: number;
  level: string;
  /** The level, in the site's words. */
  label?: string;
  guessesLog10: number;
  reasons: Reason[];
}

/** The `error` of a refusal. `network_error` stands for no answer, or one that did not come from keygait. */
export interface Refusal {
  code: ErrorCode | 'network_error';
  message: string;
  reasons?: Reason[];
  /** Which case of the code it is, such as `not_typed`. */
  problem?: string;
  /** The field that could not be used. */
  field?: string;
  /** Seconds. */
  retryAfter?: number;
  /** For the developer: what in the site's set-up may have caused it. */
  hint?: string;
}

/**
 * What the client's promises reject with.
 *
 * @example
 * try {
 *   await client.register({ username, password });
 * } catch (error) {
 *   if (error instanceof RequestError && error.code === 'weak_password') show(error.reasons);
 * }
 */
export class RequestError extends Error {
  override readonly name = 'RequestError';
  readonly code: Refusal['code'];
  /** The HTTP status, or 0 when there was no answer. */
  readonly status: number;
  readonly reasons: Reason[];
  readonly problem: string | undefined;
  readonly field: string | undefined;
  readonly retryAfter: number | undefined;
  readonly hint: string | undefined;

  constructor(status: number, refusal: Refusal, options?: ErrorOptions) {
    super(refusal.message, options);
    this.code = refusal.code;
    this.status = status;
    this.reasons = refusal.reasons ?? [];
    this.problem = refusal.problem;
    this.field = refusal.field;
    this.retryAfter = refusal.retryAfter;
    this.hint = refusal.hint;
  }
}

const NO_ANSWER: Refusal = { code: 'network_error', message: 'The server did not answer. Please try again.' };

/** Asks for replies in the language of the page that will show them, which need not be the browser's. */
function pageLanguage(): Record<string, string> {
  const tag = globalThis.document?.documentElement.lang ?? '';
  return /^[a-z]{2,3}(-[a-z\d]+)*$/i.test(tag) ? { 'accept-language': tag } : {};
}

/** Posts `body` as JSON, or makes a GET without one. */
export async function request<Reply>(url: string, body?: object, headers: Record<string, string> = {}): Promise<Reply> {
  let response: Response | undefined;
  let reply: Reply & { error?: Refusal };
  try {
    response = await fetch(url, {
      method: body ? 'POST' : 'GET',
      credentials: 'include',
      headers: {
        ...pageLanguage(),
        ...headers,
        accept: 'application/json',
        ...(body && { 'content-type': 'application/json' }),
      },
      body: body && JSON.stringify(body),
    });
    reply = response.status === 204 ? {} : await response.json();
  } catch (cause) {
    throw new RequestError(response?.status ?? 0, NO_ANSWER, { cause });
  }
  if (reply?.error?.hint) console.warn(`keygait: ${reply.error.hint}`);
  if (!response.ok) throw new RequestError(response.status, reply?.error?.code ? reply.error : NO_ANSWER);
  return reply;
}
