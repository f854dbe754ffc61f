import { TOTP } from 'otpauth';
import request from 'supertest';
import { expect } from 'vitest';

export const PASSWORD = 'vexing-Quartz 71 lamp';
export const NEW_PASSWORD = 'orbit-Walrus 58 thimble';

function seeded(seed) {
  let state = Math.imul(seed, 2654435761) >>> 0 || 1;
  return () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
}

/**
 * A simulated typist who is steady enough that no test hangs on luck. Gives a function from a text to its sample.
 * Owners and thieves differ in pace as well as in pattern.
 */
export function typist(seed, { hold = 85, gap = 150 } = {}) {
  const noise = seeded(seed + 1e6);
  return (text) => {
    const habit = seeded(seed);
    const timing = (ms, range) => Math.round(ms * range ** (2 * habit() - 1) * (0.86 + 0.28 * noise()));
    const keys = [...text].map(() => [timing(hold, 1.5), timing(gap, 2)]);
    return { hold: keys.map(([ms]) => ms), gap: keys.slice(1).map(([, ms]) => ms) };
  };
}

/** Options for a test that needs a match in a new browser or on a phone, and is not about the matcher. */
export const FORGIVING = { rhythm: { strictness: -5 } };

export const thief = (seed = 99) => typist(seed, { hold: 150, gap: 380 });

/** One browser's cookies, at one address. Paths are under the app's `base`; `agent` reaches any other. */
export function browser(site, address = '192.0.2.1') {
  const agent = request.agent(site.url).set('X-Forwarded-For', address);
  return {
    agent,
    get: (path) => agent.get(site.base + path).accept('json'),
    post: (path, body = {}) => agent.post(site.base + path).send(body),
    page: (path) => agent.get(site.base + path).accept('html'),
    form: (path, body = {}) =>
      agent
        .post(site.base + path)
        .accept('html')
        .type('form')
        .send(body),
    isSignedIn: async () => (await agent.get('/private')).status === 200,
  };
}

/** Gives entries until the enrolment under way is over, and gives the last reply's body. */
export async function enrolText(client, type, text, device = 'keyboard') {
  for (;;) {
    const reply = await client.post('/enrol', { consent: true, text, sample: type(text), device });
    expect(reply.status, reply.text).toBe(200);
    if (reply.body.next !== 'enrol') return reply.body;
  }
}

/** Sets up an authenticator at the enrolment or offer under way. Each call of `code` moves the clock to a new code. */
export async function enrolAuthenticator(site, client) {
  const { secret } = (await client.post('/enrol/start', { factor: 'authenticator' }).expect(200)).body.authenticator;
  const code = () => {
    site.skip(30_000);
    return new TOTP({ secret }).generate({ timestamp: site.now() });
  };
  const { body } = await client.post('/enrol', { code: code() }).expect(200);
  return { code, secret, done: body };
}

/** Registers and enrols an owner, who is left signed in on `client` with the recovery codes still on show. */
export async function signUp(site, { username = 'owner', password = PASSWORD, seed = 1, ...fields } = {}) {
  const [client, type] = [browser(site), typist(seed)];
  await client.post('/register', { username, password, ...fields }).expect(201);
  const { recoveryCodes, user } = await enrolText(client, type, password);
  /** Signs in with the right password, as the owner unless `typing` is someone else's, or null for autofill. */
  const signIn = (from, typing = type, more = {}) =>
    from.post('/login', { username, password, sample: typing?.(password), ...more });
  return { client, type, username, password, user, codes: recoveryCodes, signIn };
}
