// A server on the built package, for tests that kill it or limit its files. Arguments: port, database, secret.
import argon2 from 'argon2';
import express from 'express';
import { keygait } from '../../dist/index.js';
import { addResetLinkRoute } from './reset-link-route.js';

const [port, database, secret] = process.argv.slice(2);
const hash = (password) => argon2.hash(password, { memoryCost: 1024, timeCost: 1, parallelism: 1 });
const auth = keygait({ database, secret, hasher: { hash, verify: argon2.verify } });

const app = express().set('trust proxy', 'loopback');
addResetLinkRoute(app, auth);
app.use(auth);
app.get('/private', auth.required, (req, res) => res.json(req.user));
auth.ready.then(() => app.listen(Number(port), '127.0.0.1', () => console.log('listening')));
