import { on, once } from 'node:events';
import { connect } from 'node:net';
import * as fc from 'fast-check';
import { expect, it, onTestFinished } from 'vitest';
import WebSocket from 'ws';
import { ERROR_STATUS } from '../../src/errors.js';
import { ROUTES } from '../../src/http/routes/index.js';
import { entryProblem } from '../../src/rhythm/index.js';
import { testUsers } from '../../src/testing/index.js';
import { startApp } from '../support/app.js';
import { browser, PASSWORD, signUp } from '../support/people.js';

const SLOW = { timeout: 600_000 };
const ODD = ['', '\0', '\ud800', '__proto__', 'constructor', "' or 1=1 --", '<b>', '%', '-1', '1e999', 'ﷺ'.repeat(254)];
const text = fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom(...ODD));
const junk = fc.oneof(text, fc.jsonValue({ maxDepth: 2 }));

const timings = (length, timing) => fc.array(timing, { minLength: length, maxLength: length });
const sampleOf = (timing) =>
  fc.record({ hold: timings(PASSWORD.length, timing), gap: timings(PASSWORD.length - 1, timing) });
const edge = fc.constantFrom(0, null, 5e-324, 1, 30_000);
/** Samples that the schema takes, from the plausible to the absurd. */
const lawfulSample = fc.oneof(
  sampleOf(fc.double({ min: 0, max: 30_000, noNaN: true })),
  sampleOf(fc.option(fc.nat(400), { freq: 3 })),
  sampleOf(edge),
  edge.chain((timing) => sampleOf(fc.constant(timing))),
);

/** What gets a field past its schema, so that the junk in the other fields goes deep. */
const FITTING = {
  username: fc.constantFrom('owner', 'new'),
  password: fc.constant(PASSWORD),
  newPassword: text,
  text: fc.constant(PASSWORD),
  sample: lawfulSample,
  code: fc.constant('a guess'),
  email: fc.constant('a@example.org'),
  factor: fc.constantFrom('password', 'phrase', 'authenticator', 'passkey', 'mail'),
  device: fc.constantFrom('keyboard', 'touch'),
  consent: fc.boolean(),
  at: fc.maxSafeNat(),
};

const fieldOf = (name) => fc.oneof({ arbitrary: FITTING[name] ?? text, weight: 4 }, { arbitrary: junk, weight: 1 });
const bodyOf = (names) =>
  fc.record(Object.fromEntries(names.map((name) => [name, fieldOf(name)])), { requiredKeys: [] });

const UNLIMITED = Object.fromEntries(
  [
    'failuresPerAddress',
    'failuresPerAccountAndAddress',
    'failuresPerAccount',
    'entriesPerAccount',
    'signInsPerAccount',
  ].map((name) => [name, 1e6]),
);

async function startBusyApp() {
  const site = await startApp({ mail: true, limits: UNLIMITED, rhythm: { touch: true } });
  return { site, owner: await signUp(site) };
}

it('answers no body, query or header with a 5xx, on any route at any step', SLOW, async () => {
  const { site, owner } = await startBusyApp();
  await browser(site).post('/register', { username: 'new', password: PASSWORD }).expect(201);
  const client = browser(site);
  const users = testUsers(site.auth);
  const arrivals = {
    nobody: () => client.post('/logout'),
    enrolling: () => client.post('/login', { username: 'new', password: PASSWORD }),
    verifying: () => owner.signIn(client, null),
    async signedIn() {
      // A new one for each route, since a fresh session can change the password or delete the account.
      await users.signIn(client.agent, await users.create({ password: PASSWORD, roles: ['admin'] }), { fresh: true });
    },
  };
  const header = fc.string({ unit: fc.integer({ min: 32, max: 126 }).map((n) => String.fromCharCode(n)) });
  let requests = 0;

  for (const [seed, { method, path, input, access }] of ROUTES.entries()) {
    const names = Object.keys(input?.shape ?? {});
    const body = fc.oneof({ arbitrary: bodyOf(names), weight: 9 }, { arbitrary: junk, weight: 1 });
    const property = fc.property(body, fc.boolean(), fc.boolean(), header, async (given, asForm, asPage, agent) => {
      const fields = Object.entries(Object(given)).map(([name, value]) => [
        name,
        typeof value === 'string' ? value : JSON.stringify(value),
      ]);
      const form = String(new URLSearchParams(fields));
      const post = () =>
        client.agent
          .post(site.base + path)
          .type(asForm ? 'form' : 'json')
          .send(asForm ? form : JSON.stringify(given));
      const request = method === 'GET' ? client.get(`${path}?${form}`) : post();
      const reply = await request.accept(asPage ? 'html' : 'json').set('User-Agent', agent);
      requests += 1;
      expect(reply.status, `${method} ${path}: ${site.errors[0]?.stack}`).toBeLessThan(500);
      if (reply.status >= 400 && !asPage && reply.body.error)
        expect(ERROR_STATUS[reply.body.error.code]).toBe(reply.status);
    });
    for (const arrive of access ? [arrivals.signedIn] : Object.values(arrivals)) {
      await arrive();
      await fc.assert(property, { seed, numRuns: names.length ? 20 : 2 });
    }
  }
  expect(site.errors).toEqual([]);
  console.info(`${requests} arbitrary requests to ${ROUTES.length} routes`);
});

it('enrols, scores and learns any timings that it takes, without a 5xx', SLOW, async () => {
  const site = await startApp({ rhythm: { touch: true } });
  let [people, enrolled] = [0, 0];
  const entries = fc.array(lawfulSample, { minLength: 14, maxLength: 14 });
  const property = fc.property(entries, FITTING.device, async (arbitrary, device) => {
    // Entries that are unlike each other never enrol, so the last to be given are one of them with a little noise.
    const wobble = (ms, n) => ms && Math.min(30_000, ms * (1 + 0.12 * Math.sin(n)));
    const alike = ({ hold, gap }, n) => ({
      hold: hold.map((ms, i) => wobble(ms, n * 7 + i * i * n)),
      gap: gap.map((ms, i) => wobble(ms, n * 3 + i * n)),
    });
    const habit = arbitrary.find((sample) => !entryProblem(sample, [], { device })) ?? arbitrary[0];
    const samples = [
      ...arbitrary.slice(0, 3),
      ...Array.from({ length: 12 }, (_, n) => alike(habit, n + 1)),
      ...arbitrary.slice(3),
    ];
    const [client, username] = [browser(site, `10.0.0.${++people % 256}`), `user${people}`];
    let reply = await client.post('/register', { username, password: PASSWORD }).expect(201);
    while (samples.length > 3 && reply.body.next !== 'done') {
      reply = await client.post('/enrol', { consent: true, text: PASSWORD, sample: samples.pop(), device });
      expect([200, 422]).toContain(reply.status);
    }
    const codes = reply.body.recoveryCodes;
    if (!codes) return;
    enrolled += 1;
    for (const sample of samples.slice(0, 3)) {
      const { body } = await client.post('/login', { username, password: PASSWORD, sample, device }).expect(200);
      if (body.next !== 'done') await client.post('/verify', { code: codes.pop(), typedByMe: true }).expect(200);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 25 });
  expect(enrolled).toBeGreaterThan(10);
  expect(site.errors).toEqual([]);
});

it('answers any socket message with a step or a 4xx, or closes', SLOW, async () => {
  const { site } = await startBusyApp();
  const client = browser(site);
  await client.post('/register', { username: 'new', password: PASSWORD }).expect(201);
  const entry = bodyOf(['consent', 'text', 'sample', 'device']).map((fields) => ({
    type: 'entry',
    text: PASSWORD,
    ...fields,
  }));
  const json = fc
    .oneof({ arbitrary: entry, weight: 6 }, { arbitrary: junk, weight: 1 })
    .map((each) => JSON.stringify(each));
  const message = fc.oneof({ arbitrary: json, weight: 8 }, { arbitrary: fc.uint8Array(), weight: 1 });

  const property = fc.property(fc.array(message), fc.nat(4), fc.boolean(), async (messages, roll, binary) => {
    const { ticket } = (await client.post('/enrol/start', { factor: 'password' }).expect(200)).body;
    const socket = new WebSocket(`${site.url.replace('http', 'ws')}/auth/socket`);
    const replies = on(socket, 'message', { close: ['close'] });
    const closed = once(socket, 'close');
    await once(socket, 'open');
    for (const each of [...(roll ? [JSON.stringify({ type: 'ticket', ticket })] : []), ...messages]) {
      socket.send(each, { binary });
      const { done, value } = await replies.next();
      if (done) break;
      const { next, status } = JSON.parse(value[0]);
      expect(next === 'enrol' || (status >= 400 && status < 500), String(value[0])).toBe(true);
    }
    socket.close();
    await closed;
  });
  await fc.assert(property, { seed: 1, numRuns: 150 });
  expect(site.errors).toEqual([]);
  expect(await client.isSignedIn()).toBe(false);
});

/** Sends `start` and never the rest, and gives all that came back before the server hung up. */
async function leaveUnfinished(site, start) {
  const socket = connect(site.server.address().port, '127.0.0.1');
  onTestFinished(() => socket.destroy());
  let reply = '';
  socket.on('data', (bytes) => (reply += bytes.toString('latin1')));
  socket.write(start, 'latin1');
  await new Promise((resolve) => socket.on('error', () => {}).on('close', resolve));
  return reply;
}

const POST = 'POST /auth/login HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n';

it.for([
  ['announced', `${POST}Content-Length: 1000000000\r\n\r\n{`],
  ['chunked', `${POST}Transfer-Encoding: chunked\r\n\r\n3b9aca00\r\n${' '.repeat(32 * 1024 + 1)}`],
])('refuses a body of a gigabyte, %s, without waiting for it', async ([, start]) => {
  expect(await leaveUnfinished(await startApp(), start)).toMatch(/^HTTP\/1.1 413 .*Connection: close.*body_too_large/s);
});

it('refuses a compressed body, which could unpack to any size', async () => {
  await browser(await startApp())
    .post('/login', {})
    .set('Content-Encoding', 'gzip')
    .expect(415);
});

it('refuses a socket message of a gigabyte at its header', async () => {
  const site = await startApp();
  await browser(site).get('/state');
  const upgrade = `Connection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: ${'A'.repeat(22)}==`;
  const frameHead = '\x81\xff\0\0\0\0\x40\0\0\0mask';
  const reply = await leaveUnfinished(
    site,
    `GET /auth/socket HTTP/1.1\r\nHost: localhost\r\n${upgrade}\r\n\r\n${frameHead}`,
  );
  const closeWith1009 = '\x88\x02\x03\xf1';
  expect(reply.endsWith(closeWith1009)).toBe(true);
});
