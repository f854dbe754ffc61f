import express from 'express';
import { keygait } from 'keygait';
import { DATABASE, SECRET, serve } from './common.js';

const hasher = process.env.BENCH_HASHER ? await import('@node-rs/argon2') : undefined;
const auth = keygait({ secret: SECRET, database: DATABASE, hasher, limits: { registrationsPerAddress: 10_000 } });
const app = express();
app.use(auth);
app.get('/private', auth.required, (req, res) => res.json(req.user));
serve(app);
