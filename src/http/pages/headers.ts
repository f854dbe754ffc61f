import cors from 'cors';
import express, { type Request, type RequestHandler, type Response } from 'express';
import helmet from 'helmet';
import { packageFile } from '../../package-file.js';
import type { ResolvedOptions } from '../context.js';
import { runMiddleware } from '../request/run-middleware.js';

/** Serves public/ to a request whose path is the file's own. */
export const assets: RequestHandler = express.static(packageFile('public'), { index: false, redirect: false });

/** Headers for keygait's own routes only. It answers a CORS preflight itself. */
export function createHeaders({
  trustedOrigins,
  pages,
}: ResolvedOptions): (req: Request, res: Response) => Promise<void> {
  const originOf = (url: string | undefined): string[] => (url && URL.canParse(url) ? [new URL(url).origin] : []);
  const look = ["'self'", ...originOf(pages ? pages.stylesheet : undefined)];
  const secure = helmet({
    contentSecurityPolicy: {
      useDefaults: false,
      directives: {
        defaultSrc: ["'self'"],
        baseUri: ["'none'"],
        objectSrc: ["'none'"],
        frameAncestors: ["'none'"],
        // There is no form-action. Browsers apply it to every redirect after a form, and the app's may lead anywhere.
        styleSrc: look,
        fontSrc: look,
        imgSrc: [...look, 'data:'],
      },
    },
    // With `no-referrer`, a form's Origin header would be `null`.
    referrerPolicy: { policy: 'same-origin' },
    crossOriginResourcePolicy: { policy: 'same-site' },
    // HSTS binds the whole host, which is the app's to decide.
    strictTransportSecurity: false,
    xFrameOptions: { action: 'deny' },
  });
  const share = cors({
    origin: trustedOrigins,
    credentials: true,
    methods: ['GET', 'POST'],
    exposedHeaders: ['Retry-After'],
  });

  return async (req, res) => {
    await runMiddleware(secure, req, res);
    if (trustedOrigins.length) await runMiddleware(share, req, res);
  };
}
