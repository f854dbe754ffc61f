import type { NextFunction, Request, RequestHandler, Response } from 'express';

/** Waits for a middleware to call `next`. If it answers the request itself, this never settles. */
export function runMiddleware(middleware: RequestHandler, req: Request, res: Response): Promise<void> {
  return new Promise((resolve, reject) => {
    middleware(req, res, ((error?: unknown) => (error ? reject(error) : resolve())) as NextFunction);
  });
}
