import { DatabaseSync } from 'node:sqlite';
import { betterAuth } from 'better-auth';
import { fromNodeHeaders, toNodeHandler } from 'better-auth/node';
import express from 'express';
import { DATABASE, SECRET, serve } from './common.js';

const database = new DatabaseSync(DATABASE);
database.exec('pragma journal_mode = wal');
const options = {
  database,
  secret: SECRET,
  baseURL: 'http://127.0.0.1',
  trustedOrigins: ['http://127.0.0.1:*'],
  emailAndPassword: { enabled: true },
  rateLimit: { enabled: false },
  telemetry: { enabled: false },
};
if (!database.prepare("select 1 from sqlite_master where name = 'user'").get()) {
  const { getMigrations } = await import('better-auth/db/migration');
  await (await getMigrations(options)).runMigrations();
}
const auth = betterAuth(options);

const app = express();
app.all('/api/auth/*path', toNodeHandler(auth));
app.get('/private', async (req, res) => {
  const found = await auth.api.getSession({ headers: fromNodeHeaders(req.headers) });
  if (found) res.json(found.user);
  else res.sendStatus(401);
});
serve(app);
