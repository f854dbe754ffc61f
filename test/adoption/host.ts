import { execFile } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import express5 from 'express';
import session from 'express-session';
import express4 from 'express4';
import { Passport } from 'passport';
import LocalStrategy from 'passport-local';
import { expect } from 'vitest';
import { startApp } from '../support/app.js';
import { browser, enrolText, PASSWORD, typist } from '../support/people.js';

export const EXPRESSES = [
  ['Express 4', express4],
  ['Express 5', express5],
];

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));

/** It has no comma, which would make a list of it in KEYGAIT_SECRET. */
export const SECRET = 'the secret of an app and its commands';

export const startForCli = (options = {}) => startApp({ secret: SECRET, ...options });

export const appSession = (options = {}) =>
  session({ name: 'app.sid', secret: 'the app’s own', resave: false, saveUninitialized: false, ...options });

/** Runs Node, and gives its exit code with its output. The environment holds a secret unless `env` says otherwise. */
export function runNode(args, { env, input = '', cwd = ROOT } = {}) {
  const own = { KEYGAIT_SECRET: SECRET, KEYGAIT_DATABASE: undefined, KEYGAIT_ORIGIN: undefined };
  return new Promise((resolve) => {
    const options = { cwd, env: { ...process.env, ...own, ...env }, maxBuffer: 2 ** 26 };
    const done = (error, stdout, stderr) => resolve({ code: error ? (error.code ?? error.signal) : 0, stdout, stderr });
    execFile(process.execPath, args, options, done)
      .stdin.on('error', () => {})
      .end(input);
  });
}

/** Gives a project only these packages, from the checkout. `dependencies` is as in a package.json. */
export function linkPackages(folder, dependencies) {
  mkdirSync(join(folder, 'node_modules'));
  for (const [name, range] of Object.entries(dependencies)) {
    const installed = name === 'express' && range.startsWith('^4') ? 'express4' : name;
    const source = name === 'keygait' ? ROOT : join(ROOT, 'node_modules', installed);
    symlinkSync(source, join(folder, 'node_modules', name), 'junction');
  }
}

/** The code in a guide that begins with a comment that names its file. */
export function fileInGuide(guide, name) {
  const blocks = readFileSync(join(ROOT, 'docs/guides', guide), 'utf8').split(/^```\w*\n/m);
  const found = blocks.find((block) => block.startsWith(`// ${name}\n`));
  expect(found, `${name} in ${guide}`).toBeDefined();
  return found;
}

export const runKeygait = (args, options = {}) => runNode([`${ROOT}dist/cli/main.js`, ...args], options);

/**
 * An app with its own users, session and Passport, which asks keygait for the second factor alone.
 * `/members` is guarded by the app's own check, and `/provider/ID` stands for the callback of a strategy such as Google's.
 */
export async function startOwnUsersApp(express, options = {}, { passportSession = false, passportLast = false } = {}) {
  const users = new Map([
    [7, { id: 7, name: 'ada', password: PASSWORD, email: 'ada@example.com' }],
    [8, { id: 8, name: 'grace', password: PASSWORD }],
  ]);
  const check = (name, password) =>
    [...users.values()].find((user) => user.name === name && user.password === password);
  const passport = new Passport();
  passport.use(new LocalStrategy((name, password, done) => done(null, check(name, password))));
  passport.use('provider', {
    authenticate(req) {
      this.success(users.get(Number(req.params.id)));
    },
  });
  passport.serializeUser((user, done) => done(null, user.id));
  passport.deserializeUser((id, done) => done(null, users.get(id) ?? false));
  const onSignIn = (req, { id }) => promisify(req.login).call(req, users.get(Number(id)));
  const describe = ({ id, name, email }) => ({ id, username: name, email, emailVerified: true });
  const by = (strategy) => passport.authenticate(strategy, { session: passportSession });

  const site = await startApp(
    { passport, secondFactor: { signInUrl: '/login', onSignIn }, ...options },
    {
      express,
      before: (app) =>
        app.use(
          express.json(),
          express.urlencoded({ extended: false }),
          appSession(),
          passportLast ? [] : passport.session(),
        ),
      after(app, auth) {
        if (passportLast) app.use(passport.session());
        app.post('/login', by('local'), (req, res) =>
          auth.secondFactor(req, res, { ...describe(req.user), password: req.body.password }),
        );
        app.get('/provider/:id/admit', by('provider'), (req, res) =>
          auth.secondFactor.admit(req, res, describe(req.user)),
        );
        app.get('/provider/:id/phrase', by('provider'), (req, res) => auth.secondFactor(req, res, describe(req.user)));
        app.get('/members', (req, res) => (req.isAuthenticated() ? res.json(req.user.name) : res.sendStatus(401)));
        app.post('/logout', (req, res, next) => req.logout((error) => (error ? next(error) : res.end())));
        app.post('/password/:id', auth.required, (req, res, next) => {
          users.get(Number(req.params.id)).password = req.body.password;
          auth.secondFactor.passwordChanged(req.params.id, { keep: req }).then(() => res.end(), next);
        });
        addCart(app);
      },
    },
  );

  const signIn = (client, type, username = 'ada', password = PASSWORD) =>
    client.agent.post('/login').send({ username, password, sample: type?.(password) });

  /** Takes a user through their first sign-in, and leaves them signed in on `client`. */
  async function enrol(username = 'ada', seed = 1) {
    const [client, type] = [browser(site), typist(seed)];
    expect((await signIn(client, type, username).expect(200)).body.next).toBe('enrol');
    return { client, type, codes: (await enrolText(client, type, PASSWORD)).recoveryCodes };
  }
  return { ...site, users, passport, signIn, enrol };
}

/** Some data of the app's own, in the session. */
export function addCart(app) {
  app.get('/cart', (req, res) => res.json(req.session.cart ?? []));
  app.post('/cart/:item', (req, res) => {
    req.session.cart = [...(req.session.cart ?? []), req.params.item];
    res.end();
  });
}

export const cookieOf = (reply, name) =>
  reply.headers['set-cookie']?.find((cookie) => cookie.startsWith(`${name}=`))?.split(';')[0];
