import { once } from 'node:events';
import { createServer } from 'node:http';
import argon2 from 'argon2';
import express from 'express';
import { onTestFinished, vi } from 'vitest';
import { keygait } from '../../src/index.js';
import { openStore } from '../../src/store/index.js';
import { freshDatabase } from './database.js';

export const SECRET = 'a secret for tests, and for nothing else';

/** Real Argon2id at its lowest cost. Pass `hasher: undefined` for the default. */
export const quickHasher = {
  hash: (password) => argon2.hash(password, { memoryCost: 1024, timeCost: 1, parallelism: 1 }),
  verify: argon2.verify,
};

/**
 * A real app on a free port, stopped when the test ends. `/private` needs a sign-in, and `/` does not.
 * `options` go to keygait, but for `mail: true`, which collects mail in `mails`.
 * `before` and `after` get the app on either side of `app.use(auth)`.
 */
export async function startApp({ mail, ...options } = {}, setup = {}) {
  const app = (setup.express ?? express)();
  app.set('trust proxy', 'loopback');
  const server = createServer(app).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const url = `http://localhost:${server.address().port}`;

  const [mails, errors] = [[], []];
  let skipped = 0;
  const now = () => Date.now() + skipped;
  const settings = {
    secret: SECRET,
    hasher: quickHasher,
    clock: now,
    ...(mail && { origin: url, sendMail: (each) => void mails.push(each) }),
    ...options,
    database: options.database ?? (await freshDatabase()),
  };
  const auth = keygait(settings);
  auth.on('error', (error) => errors.push(error));

  async function close() {
    server.closeAllConnections();
    await auth.close();
    await new Promise((resolve) => server.close(resolve));
  }
  onTestFinished(close);

  await setup.before?.(app, auth, server);
  app.use(setup.mount ?? '/', auth);
  await setup.after?.(app, auth, server);
  app.get('/private', auth.required, (req, res) => res.json(req.user));
  app.get('/', (_req, res) => res.type('html').send('<!doctype html><title>Home</title><h1>Home</h1>'));
  if (setup.ready !== false) await auth.ready;

  return {
    app,
    auth,
    server,
    url,
    base: `${setup.mount ?? ''}${options.basePath ?? '/auth'}`,
    database: settings.database,
    mails,
    errors,
    now,
    close,
    /** Moves keygait's clock forward. */
    skip(ms) {
      skipped += ms;
    },
    /** Takes the oldest mail of a kind out of `mails`, waiting for it if need be. */
    takeMail: (kind) =>
      vi.waitFor(() => {
        const index = mails.findIndex((each) => each.kind === kind);
        if (index < 0) throw new Error(`no "${kind}" mail has been sent`);
        return mails.splice(index, 1)[0];
      }, 5000),
    /** A second connection to the app's database. */
    async store() {
      const store = await openStore(settings.database, [settings.secret].flat());
      onTestFinished(store.close);
      return store;
    },
  };
}

export const tokenOf = (link) => [...new URL(link, 'http://localhost').searchParams.values()][0];
