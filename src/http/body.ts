import express, { type Request, type Response } from 'express';
import type { z } from 'zod';
import { KeygaitError } from '../errors.js';
import { bodyFailure } from './failures.js';
import { pass } from './middleware-call.js';

/** The largest real body, a 256-character password with its sample in a form, is under half of this. */
export const MAX_BODY_BYTES: number = 32 * 1024;

const limits = { limit: MAX_BODY_BYTES, inflate: false };
const parsers = [express.json(limits), express.urlencoded({ ...limits, extended: false, parameterLimit: 100 })];

/** Reads JSON or a form, unless a parser of the app's already has. */
export async function readBody(req: Request, res: Response): Promise<unknown> {
  if (Number(req.headers['content-length']) > MAX_BODY_BYTES) {
    throw new KeygaitError('body_too_large', `A request may have ${MAX_BODY_BYTES} bytes at most.`);
  }
  if (req.is(['json', 'urlencoded']) === false && req.headers['content-length'] !== '0') {
    throw new KeygaitError('unsupported_media_type', 'Send JSON or a form.');
  }
  for (const parser of parsers) {
    if (req.readableEnded) break;
    await pass(parser, req, res).catch((error) => {
      throw bodyFailure(error) ?? new KeygaitError('invalid_request', 'The body of the request could not be read.');
    });
  }
  return req.body ?? {};
}

/** The message names the field, never its value. */
export function parseInput<T>(schema: z.ZodType<T>, input: unknown): T {
  const result = schema.safeParse(input);
  if (result.success) return result.data;
  const { path, message } = result.error.issues[0]!;
  const code = path[0] === 'sample' ? 'invalid_sample' : 'invalid_request';
  throw new KeygaitError(code, `${path.join('.') || 'body'}: ${message}`);
}
