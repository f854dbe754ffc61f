/** Every error code, with the HTTP status that it is answered with. Codes are stable; messages are not. */
export const ERROR_STATUS = {
  invalid_request: 400,
  invalid_sample: 400,
  invalid_link: 400,
  consent_required: 400,
  invalid_credentials: 401,
  invalid_code: 401,
  invalid_passkey: 401,
  not_signed_in: 401,
  step_expired: 401,
  forbidden: 403,
  cross_site_request: 403,
  account_disabled: 403,
  registration_closed: 403,
  registration_refused: 403,
  link_required: 403,
  password_required: 403,
  proof_required: 403,
  not_found: 404,
  wrong_step: 409,
  username_taken: 409,
  mail_unavailable: 409,
  passkey_unavailable: 409,
  confirmation_required: 409,
  body_too_large: 413,
  unsupported_media_type: 415,
  weak_password: 422,
  same_password: 422,
  wrong_text: 422,
  unusable_entry: 422,
  passkey_not_added: 422,
  too_many_requests: 429,
  invalid_option: 500,
  invalid_file: 500,
  unsupported_session: 500,
  insecure_connection: 500,
  damaged_model: 500,
  damaged_template: 500,
  wrong_secret: 500,
  newer_database: 500,
  internal_error: 500,
  mail_failed: 502,
  busy: 503,
  database_unavailable: 503,
} as const;

export type ErrorCode = keyof typeof ERROR_STATUS;

/**
 * The one error class that keygait throws on purpose.
 *
 * @example
 * try {
 *   await auth.accounts.grant('nobody', 'admin');
 * } catch (error) {
 *   if (error instanceof KeygaitError && error.code === 'not_found') console.log(error.message);
 * }
 */
export class KeygaitError extends Error {
  override readonly name = 'KeygaitError';
  readonly code: ErrorCode;
  readonly status: number;
  /** Facts that are safe to show to the client, such as `reasons` or `retryAfter` (seconds). */
  readonly details: Readonly<Record<string, unknown>>;

  constructor(code: ErrorCode, message: string, options: { cause?: unknown; details?: Record<string, unknown> } = {}) {
    super(message, 'cause' in options ? { cause: options.cause } : undefined);
    this.code = code;
    this.status = ERROR_STATUS[code];
    this.details = options.details ?? {};
  }
}
