import cors from 'cors';
import express from 'express';
import { keygait } from 'keygait';

/** The API, for pages that are served from `webOrigin`. */
export function createApi(webOrigin) {
  const auth = keygait({ pages: false, trustedOrigins: [webOrigin] });
  const app = express();
  app.use(auth);

  // trustedOrigins covers keygait's routes. The app's own need CORS of their own.
  app.use('/api', cors({ origin: webOrigin, credentials: true }));
  app.get('/api/greeting', auth.required, (req, res) => res.json({ greeting: `Hello, ${req.user.username}` }));
  return app;
}
