// Only compiled: a CommonJS app whose users are not shaped like keygait's.
import { promisify } from 'node:util';
import express from 'express';
import { keygait } from 'keygait';
import passport from 'passport';

interface Member {
  id: number;
  nick: string;
}

declare module 'keygait' {
  interface Register {
    user: Member;
  }
}

const findMember = (id: string): Member => ({ id: Number(id), nick: 'ada' });

const auth = keygait({
  passport,
  secondFactor: {
    signInUrl: '/login',
    onSignIn: (req, { id }) => promisify<Member>(req.login).call(req, findMember(id)),
  },
});
const app = express().use(auth);
app.post('/login', (req, res) => auth.secondFactor(req, res, { id: req.user!.id, username: req.user!.nick }));
app.get('/id', auth.required, (req, res) => res.json(req.user?.id.toFixed()));
