import argon2 from 'argon2';
import express from 'express';
import session from 'express-session';
import passport from 'passport';
import { Strategy } from 'passport-local';
import { SECRET, serve } from './common.js';

const hashes = new Map<string, string>();
const userOf = (username: string): Express.User => ({ id: username, username, email: null, roles: [] });

passport.use(
  new Strategy((username, password, done) => {
    argon2.verify(hashes.get(username)!, password).then((right) => done(null, right && userOf(username)), done);
  }),
);
passport.serializeUser((user, done) => done(null, user.id));
passport.deserializeUser((id: string, done) => done(null, userOf(id)));

const app = express();
app.use(session({ secret: SECRET, resave: false, saveUninitialized: false }), passport.session());
app.post('/register', express.json(), async (req, res) => {
  hashes.set(
    req.body.username,
    await argon2.hash(req.body.password, { memoryCost: 19_456, timeCost: 2, parallelism: 1 }),
  );
  res.json({});
});
app.post('/login', express.json(), passport.authenticate('local'), (req, res) => res.json(req.user));
app.get('/private', (req, res) => (req.user ? res.json(req.user) : res.sendStatus(401)));
serve(app);
