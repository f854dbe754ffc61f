// An app that had users, a session, Passport and socket.io before keygait. The comments mark what keygait changed.
const { randomUUID } = require('node:crypto');
const { promisify } = require('node:util');
const express = require('express');
const session = require('express-session');
const { keygait, passwordPolicy } = require('keygait');
const passport = require('passport');
const LocalStrategy = require('passport-local');
const { Server } = require('socket.io');
const pages = require('./pages.js');
const users = require('./users.js');

passport.use(
  new LocalStrategy((name, password, done) => users.check(name, password).then((user) => done(null, user), done)),
);
passport.serializeUser((user, done) => done(null, user.id));
passport.deserializeUser((id, done) => done(null, users.find(id) ?? false));

const app = express();
app.use(express.urlencoded({ extended: false }));
app.use(session({ secret: randomUUID(), resave: false, saveUninitialized: false, cookie: { sameSite: 'lax' } }));
app.use(passport.session());

// Added: keygait calls onSignIn once the second factor has passed, and the app logs its user in as it always did.
const auth = keygait({
  passport,
  secondFactor: {
    signInUrl: '/login',
    onSignIn: (req, { id }) => promisify(req.login).call(req, users.find(id)),
  },
});
app.use(auth);

// Changed: the password alone no longer makes a session.
const checkPassword = passport.authenticate('local', { session: false, failureRedirect: '/login?failed' });
app.get('/login', (req, res) => res.send(pages.signIn('failed' in req.query ? ['Wrong name or password.'] : [])));
app.post('/login', checkPassword, (req, res) =>
  auth.secondFactor(req, res, { id: req.user.id, username: req.user.name, password: req.body.password }),
);

// Added: the meter guards the app's own forms, and gives live feedback from /meter.
const adviceOf = ({ reasons }) => reasons.map(({ message, advice }) => `${message} ${advice}`);
const strongPassword = passwordPolicy({
  onRefusal(req, res, verdict) {
    res.send(
      req.path === '/signup' ? pages.signUp(adviceOf(verdict), req.body) : pages.changePassword(adviceOf(verdict)),
    );
  },
});
app.use('/meter', strongPassword.widget);

/** Express 4 does not catch a rejection by itself. */
const caught = (handler) => (req, res, next) => handler(req, res).catch(next);

app.get('/signup', (_req, res) => res.send(pages.signUp()));
app.post(
  '/signup',
  strongPassword,
  caught(async (req, res) => {
    const { username, password } = req.body;
    const user = username && (await users.create(String(username), password));
    if (!user) return res.status(409).send(pages.signUp(['Choose another name.'], req.body));
    // Changed: this was req.login.
    await auth.secondFactor(req, res, { id: user.id, username: user.name, password });
  }),
);

app.get('/', auth.required, (req, res) => res.send(pages.home(req.user)));
app.post('/logout', (req, res, next) => req.logout((error) => (error ? next(error) : res.redirect('/login'))));

// Added: rhythm alone must not be enough for these, so keygait asks for a code first.
app.use(['/password', '/leave'], auth.requireFresh);

app.get('/password', (_req, res) => res.send(pages.changePassword()));
app.post(
  '/password',
  strongPassword,
  caught(async (req, res) => {
    const { user, body } = req;
    if (!(await users.check(user.name, body.current)))
      return res.status(401).send(pages.changePassword(['Wrong password.']));
    await users.setPassword(user, body.password);
    // Added: the old password's rhythm goes, and so do the user's other sessions.
    await auth.secondFactor.passwordChanged(user.id, { keep: req });
    res.redirect('/');
  }),
);

app.post(
  '/leave',
  caught(async ({ user }, res) => {
    users.remove(user.id);
    // Added.
    await auth.secondFactor.userRemoved(user.id);
    res.redirect('/signup');
  }),
);

const port = process.env.PORT ?? 3000;
const io = new Server(app.listen(port, 'localhost', () => console.log(`Open http://localhost:${port}`)));
const countVisitors = () => io.emit('visitors', io.sockets.sockets.size);
io.on('connection', (socket) => {
  countVisitors();
  socket.on('disconnect', countVisitors);
});
