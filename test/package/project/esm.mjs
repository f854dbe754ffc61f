import express from 'express';
import { keygait } from 'keygait';
import { serveJob } from './job.cjs';

const auth = keygait({ database: 'esm.sqlite' });
const app = express().use(auth);
app.get('/account', auth.required, (req, res) => res.json(req.user));
await serveJob(app, auth);
