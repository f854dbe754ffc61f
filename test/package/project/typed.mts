import express from 'express';
import { keygait, passwordPolicy } from 'keygait';
import type { Client } from 'keygait/browser';
import { loadMeter } from 'keygait/meter';
import type { Sample } from 'keygait/rhythm';
import { serveJob } from './job.cjs';

const auth = keygait({ database: 'typed.sqlite' });
const app = express().use(auth);
app.post('/signup', passwordPolicy());
app.get('/account', auth.required, (req, res) => {
  const username: string | undefined = req.user?.username;
  // @ts-expect-error: req.user has a type, and no such field.
  res.json({ username, hash: req.user?.passwordHash });
});

// @ts-expect-error: options have types too.
export const mistyped = (): unknown => keygait({ rhythm: { mode: 'observe' } });
export const score: number = (await loadMeter()).check('password123').score;
export const retype = (client: Client, sample: Sample): unknown =>
  client.verify({ text: '', sample, device: 'keyboard' });
await serveJob(app, auth);
