import express, { type Request, type Response } from 'express';
import type { z } from 'zod';
import { KeygaitError } from '../../errors.js';
import { bodyFailure, unreadableBody } from '../pages/failures.js';
import { runMiddleware } from './run-middleware.js';

/** The largest real body, a 256-character password with its sample in a form, is under half of this. */
export const MAX_BODY_BYTES: number = 32 * 1024;

const limits = { limit: MAX_BODY_BYTES, inflate: false };
const parseJson = express.json(limits);
const parseForm = express.urlencoded({ ...limits, extended: false, parameterLimit: 100 });

const tooLarge = (): KeygaitError =>
  new KeygaitError('body_too_large', `A request may have ${MAX_BODY_BYTES} bytes at most.`);

/** Reads JSON or a form, unless a parser of the app's already has. */
export async function readBody(req: Request, res: Response): Promise<unknown> {
  if (Number(req.headers['content-length']) > MAX_BODY_BYTES) throw tooLarge();
  const type = req.headers['content-length'] === '0' ? null : req.is(['json', 'urlencoded']);
  if (type === false) throw new KeygaitError('unsupported_media_type', 'Send JSON or a form.');
  if (type && !req.readableEnded) {
    const parsed = runMiddleware(type === 'json' ? parseJson : parseForm, req, res).catch((error) => {
      throw bodyFailure(error) ?? unreadableBody();
    });
    // The parser would read an endless body to its end before refusing it.
    const overflow = new Promise((_, reject) => {
      let bytes = 0;
      req.on('data', (chunk: Buffer) => {
        bytes += chunk.length;
        if (bytes > MAX_BODY_BYTES) reject(tooLarge());
      });
    });
    await Promise.race([parsed, overflow]);
  }
  return req.body ?? {};
}

/** The message is for programmers, and names the field, never its value. People are shown one chosen by `field`. */
export function parseInput<T>(schema: z.ZodType<T>, input: unknown): T {
  const result = schema.safeParse(input);
  if (result.success) return result.data;
  const { path, message } = result.error.issues[0]!;
  const code = path[0] === 'sample' ? 'invalid_sample' : 'invalid_request';
  throw new KeygaitError(code, `${path.join('.') || 'body'}: ${message}`, {
    details: { field: String(path[0] ?? 'body') },
  });
}
