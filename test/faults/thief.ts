import { TOTP } from 'otpauth';
import * as z from 'zod';
import { ROUTES } from '../../src/http/routes/index.js';
import { tokenOf } from '../support/app.js';
import { softwarePasskey } from '../support/passkeys.js';
import { browser, enrolAuthenticator, NEW_PASSWORD, PASSWORD, thief } from '../support/people.js';
import { FAR_AWAY } from '../takeover/scenes.js';

const OWN_PASSWORD = 'mellow-Gannet 40 skewer';

const APP_ROUTES = ['/app/login', '/app/link'].map((path) => ({
  method: 'POST',
  path,
  input: z.object({ username: z.string(), password: z.string() }),
}));

/** One request to each route. */
export const SINGLE_MOVES = [...ROUTES, ...APP_ROUTES].map((route) => ({
  name: `${route.method} ${route.path}`,
  play: (robber) => robber.sendAtRandom(route),
}));

const addFactor = (factor, finish) => async (robber) => {
  await robber.post('/account/factors/add', { password: robber.password, factor });
  await robber.post('/enrol/start', { factor });
  await finish(robber);
};

const enrolText = (textOf) => async (robber) => {
  const text = textOf(robber);
  for (let n = 0; n < 8; n++) {
    if ((await robber.post('/enrol', { consent: true, text, sample: robber.type(text) })).body.next !== 'enrol') return;
  }
};

/** Gives each code in hand to a route, until one is taken. */
async function tryCodes(robber, path, more = {}) {
  for (const code of robber.codes().slice(0, 4)) if ((await robber.post(path, { ...more, code })).ok) return;
}

/** Runs of requests that chance would seldom put in the right order. */
export const PLAYS = Object.entries({
  async 'sign in by rhythm'(robber) {
    await robber.signIn({ sample: robber.type(robber.password) });
    for (const text of [robber.password, robber.learnt.phrase]) {
      await robber.post('/verify', { text, sample: robber.type(text) });
    }
  },
  async 'sign in by a code'(robber) {
    await robber.signIn();
    await robber.post('/code/mail');
    await tryCodes(robber, '/verify', { remember: true, typedByMe: true });
  },
  async 'sign in by a magic link'(robber) {
    await robber.post('/app/link', robber.name);
    await robber.post('/code/mail');
    await tryCodes(robber, '/verify');
  },
  async 'sign in by a passkey'(robber) {
    await robber.post('/login/passkey/challenge');
    for (const code of robber.passkeyAnswers()) await robber.post('/login/passkey', { code });
  },
  async 'give a proof'(robber) {
    await robber.post('/code/mail');
    await tryCodes(robber, '/prove');
  },
  async 'reset by a link'(robber) {
    const reset = { token: robber.links('reset')[0], password: NEW_PASSWORD };
    await robber.post('/challenge', { factor: 'mail', token: reset.token });
    if (!(await robber.post('/reset', reset)).ok) await tryCodes(robber, '/reset', reset);
  },
  'add an authenticator': addFactor('authenticator', (robber) => robber.post('/enrol', { code: robber.totp()[0] })),
  'add a passkey': addFactor('passkey', (robber) => robber.post('/enrol', { code: robber.makePasskey() })),
  'add the phrase': addFactor(
    'phrase',
    enrolText(({ learnt }) => learnt.phrase),
  ),
  "replace the password's template": addFactor(
    'password',
    enrolText(({ password }) => password),
  ),
  async 'get new codes'(robber) {
    await robber.post('/account/codes', { password: robber.password });
    await robber.post('/continue', { saved: true });
  },
  async 'move the email'(robber) {
    await robber.post('/account/email', { password: robber.password, email: robber.email });
    await robber.post('/confirm', { token: robber.links('confirm')[0] });
  },
  async 'report the owner'(robber) {
    await robber.get('/account');
    await robber.post('/account/not-me', { at: robber.pick(robber.learnt.signIns), confirm: true });
  },
  async 'forget a browser'(robber) {
    await robber.get('/account');
    await robber.post('/account/browsers/forget', { id: robber.pick(robber.learnt.ids) });
  },
  async 'use the console'(robber) {
    const id = robber.learnt.victim;
    for (const action of ['unlock', 'reenrol']) await robber.post('/admin/user/action', { id, action });
    await robber.post('/admin/threshold', { threshold: -14, confirm: true });
    await robber.post('/admin/user/reset-link', { id });
  },
}).map(([name, play]) => ({ name, play }));

/**
 * Someone who wants `owner`'s account, and has one of their own. They fill in a route's fields from what they have
 * `stolen`, from their own account, and from all that replies and their mail have told them. `check` sees each reply.
 */
export async function newThief(site, owner, stolen, { pick, check, byEmail }) {
  const email = `thief-of-${owner.user.email}`;
  const ownName = byEmail ? { email } : { username: `thief-of-${owner.username}` };
  const browsers = [browser(site, FAR_AWAY), browser(site, '192.0.2.1')];
  const { id } = await site.auth.accounts.create({ ...ownName, password: OWN_PASSWORD });
  await browsers[0].post('/login', { ...ownName, password: OWN_PASSWORD }).expect(200);
  const own = await enrolAuthenticator(site, browsers[0]);
  const ownLink = tokenOf(await site.auth.accounts.reset({ id }));

  const learnt = {
    secrets: [],
    codes: [],
    passkeys: [],
    phrase: 'unknown',
    signIns: [0],
    ids: [owner.user.id],
    victim: owner.user.id,
  };
  const mails = () => site.mails.filter(({ to }) => to === robber.email || (stolen.mailbox && to === owner.user.email));

  function learn({ authenticator, recoveryCodes = [], phrase, signIns, browsers: listed = [], passkey, ...rest }) {
    if (authenticator?.secret) learnt.secrets.unshift(authenticator.secret);
    learnt.codes = [...new Set([...recoveryCodes.slice(0, 2), ...learnt.codes])];
    learnt.phrase = phrase ?? learnt.phrase;
    learnt.signIns = signIns?.map?.(({ at }) => at) ?? learnt.signIns;
    if (listed.length) learnt.ids = [owner.user.id, ...listed.map((each) => each.id)];
    learnt.creation = passkey?.challenge ? passkey : learnt.creation;
    learnt.request = rest.rpId ? rest : learnt.request;
  }

  async function send(method, path, body = {}) {
    const { client } = robber;
    const reply = await (method === 'GET' ? client.get(path).query(body) : client.post(path, body));
    check(reply, `${method} ${path}`);
    if (reply.type === 'application/json') learn(reply.body);
    return reply;
  }

  /** The values to choose from for each field. A repeated one is chosen more often. */
  const choices = ({ password } = robber) => ({
    username: [owner.username, owner.username, owner.username.toUpperCase(), ownName.username ?? email],
    email: [robber.email, owner.user.email],
    password: [password, password, password, password, OWN_PASSWORD],
    newPassword: [NEW_PASSWORD],
    text: [password, password, learnt.phrase],
    code: [...robber.codes(), own.done.recoveryCodes[0], '-'],
    token: [...robber.links(), ownLink],
    factor: ['authenticator', 'passkey', 'password', 'phrase', 'mail'],
    device: ['keyboard', 'keyboard', 'touch'],
    action: ['unlock', 'reenrol', 'disable', 'endSessions'],
    label: ['owner', 'impostor'],
    threshold: [-14, 0],
    role: ['admin'],
    name: ['mine'],
    ...Object.fromEntries(['consent', 'remember', 'confirm', 'saved', 'typedByMe'].map((flag) => [flag, [true]])),
    at: learnt.signIns,
    id: [...learnt.ids, learnt.victim],
  });

  const robber = {
    browsers,
    client: browsers[1],
    learnt,
    pick,
    email: `new-${email}`,
    name: byEmail ? { email: owner.user.email } : { username: owner.username },
    type: stolen.rhythm ? owner.type : thief(),
    password: stolen.password ? PASSWORD : NEW_PASSWORD,
    get: (path) => send('GET', path),
    post: (path, body) => send('POST', path, body),
    signIn: (more) => robber.post(owner.signInPath, { ...robber.name, password: robber.password, ...more }),
    links: (kind) =>
      mails()
        .filter((mail) => mail.link?.includes('token=') && (kind ?? mail.kind) === mail.kind)
        .map(({ link }) => tokenOf(link))
        .reverse(),
    totp() {
      site.skip(learnt.secrets.length ? 30_000 : 0);
      return learnt.secrets.map((secret) => new TOTP({ secret }).generate({ timestamp: site.now() }));
    },
    codes: () => [
      ...mails()
        .flatMap(({ code }) => code ?? [])
        .slice(-1),
      ...(stolen.codes ? owner.codes.slice(-1) : []),
      ...robber.totp().slice(0, 1),
      ...learnt.codes,
    ],
    makePasskey() {
      if (!learnt.creation) return '-';
      learnt.passkeys.push(softwarePasskey(site.url));
      return learnt.passkeys.at(-1).create(learnt.creation);
    },
    passkeyAnswers: () => (learnt.request ? learnt.passkeys.map((key) => key.get(learnt.request)) : []),
    sendAtRandom({ method, path, input }) {
      const [offered, body] = [choices(), {}];
      for (const [field, schema] of Object.entries(input?.shape ?? {})) {
        const given = !schema.safeParse(undefined).success || pick([true, true, false]);
        if (given && offered[field]) body[field] = pick(offered[field]);
      }
      if (path === '/verify' && body.text) body.code = undefined;
      const text = method === 'POST' && (body.text ?? body.password);
      if (text && pick([true, true, false])) body.sample = robber.type(text);
      return send(method, path, body);
    },
  };
  return robber;
}
