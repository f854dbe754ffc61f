import express from 'express';
import { keygait } from 'keygait';
import { DATABASE, SECRET, serve } from './common.js';

// Each sign-in moves the clock on by an hour. A few accounts then stand for many that sign in about once a day: their
// templates learn every entry, which keygait would stop doing after the first few of one day.
const HOUR_MS = 3_600_000;
let skippedMs = 0;
const clock = (): number => Date.now() + skippedMs;

const hasher = process.env.BENCH_HASHER ? await import('@node-rs/argon2') : undefined;
const auth = keygait({
  secret: SECRET,
  database: DATABASE,
  hasher,
  clock,
  limits: { registrationsPerAddress: 10_000 },
});
auth.on('signIn', ({ by }) => {
  if (process.env.BENCH_DAILY && by === 'match') skippedMs += HOUR_MS;
});
const app = express();
app.use(auth);
app.get('/private', auth.required, (req, res) => res.json(req.user));
serve(app);
