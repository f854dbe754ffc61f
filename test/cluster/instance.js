// One instance of a site, set up as docs/guides/deploying.md says. Its mail and its errors go to standard output.
import { RedisStore } from 'connect-redis';
import express from 'express';
import session from 'express-session';
import { keygait } from 'keygait';
import { createClient } from 'redis';

const { PORT, REDIS_URL } = process.env;
const app = express().set('trust proxy', 1);
app.use((_req, res, next) => {
  res.set('X-Instance', PORT);
  next();
});

if (REDIS_URL) {
  const client = await createClient({ url: REDIS_URL }).on('error', console.error).connect();
  const cookie = { secure: true, sameSite: 'lax' };
  const store = new RedisStore({ client });
  app.use(session({ store, secret: 'the app’s own', resave: false, saveUninitialized: false, cookie }));
}

// Both instances have loaded their modules by the time that the test gives this word, so they migrate together.
console.log('waiting');
await new Promise((resolve) => process.once('message', resolve));

const auth = keygait({ sendMail: (mail) => console.log(`mail ${JSON.stringify(mail)}`) });
auth.on('error', (error) => console.log(`error ${error.message}`));
app.use(auth);
app.get('/private', auth.required, (req, res) => res.json(req.user));
await auth.ready;
app.listen(PORT, '127.0.0.1');
