import { on, once } from 'node:events';
import { expect, it, onTestFinished } from 'vitest';
import WebSocket from 'ws';
import { startApp } from '../support/app.js';
import { browser, PASSWORD, typist } from '../support/people.js';

async function connect(site, options) {
  const socket = new WebSocket(`${site.url.replace('http', 'ws')}/auth/socket`, options);
  const closed = new Promise((resolve) => socket.on('close', resolve));
  const messages = on(socket, 'message');
  await once(socket, 'open');
  onTestFinished(() => socket.terminate());
  const ask = async (message) => {
    socket.send(typeof message === 'string' ? message : JSON.stringify(message));
    return JSON.parse((await messages.next()).value[0]);
  };
  return { socket, ask, closed };
}

async function enrolling(options) {
  const site = await startApp(options);
  const client = browser(site);
  const { ticket } = (await client.post('/register', { username: 'owner', password: PASSWORD })).body;
  const type = typist(1);
  const entry = (text = PASSWORD) => ({ type: 'entry', consent: true, text, sample: type(text) });
  return { site, client, entry, hello: { type: 'ticket', ticket } };
}

it('takes the entries and reports the evolution, and only HTTP signs in', async () => {
  const { site, client, entry, hello } = await enrolling();
  const { ask } = await connect(site);
  expect(await ask(hello)).toMatchObject({ type: 'step', remaining: 4 });
  expect(await ask(entry('a typo'))).toMatchObject({ type: 'error', status: 422, error: { code: 'wrong_text' } });
  for (let remaining = 3; remaining > 0; remaining--) expect((await ask(entry())).remaining).toBe(remaining);
  const last = await ask(entry());
  expect(last.remaining).toBe(0);
  expect(last.fitness.length).toBeGreaterThan(1);
  expect(await client.isSignedIn()).toBe(false);

  await client.post('/enrol', {}).expect(400);
  expect((await client.post('/enrol', { consent: true })).body.recoveryCodes).toHaveLength(10);
  expect((await ask(entry())).error.code).toBe('step_expired');
});

it('takes a ticket once, for two minutes', async () => {
  const { site, client, hello } = await enrolling();
  await (await connect(site)).ask(hello);
  expect((await (await connect(site)).ask(hello)).error.code).toBe('step_expired');
  const { ticket } = (await client.get('/state')).body;
  site.skip(120_001);
  expect((await (await connect(site)).ask({ type: 'ticket', ticket })).error.code).toBe('step_expired');
});

it.each(['junk', 'null', '[]', '{"type":"entry"}'])('answers %s with an error, and closes', async (message) => {
  const { site, client } = await enrolling();
  const { ask, closed } = await connect(site);
  expect(await ask(message)).toMatchObject({ type: 'error', status: 400, error: { code: 'invalid_request' } });
  expect(await closed).toBe(1008);
  expect((await client.get('/state')).body.remaining).toBe(4);
});

it('limits the size of a message, its fragments and the number of messages', async () => {
  const { site, entry, hello } = await enrolling();
  const large = await connect(site);
  large.socket.send('x'.repeat(40_000));
  expect(await large.closed).toBe(1009);

  const fragmented = await connect(site);
  for (let n = 0; n < 20; n++) fragmented.socket.send('x', { fin: false });
  expect(await fragmented.closed).toBe(1008);

  const talkative = await connect(site);
  await talkative.ask(hello);
  for (let n = 0; n < 120; n++) talkative.socket.send(JSON.stringify(entry('a typo')));
  expect(await talkative.closed).toBe(1008);
});

it('refuses another origin, and too many sockets from one address', async () => {
  const { site } = await enrolling({ trustedOrigins: ['https://app.example.org'], limits: { socketsPerAddress: 2 } });
  await expect(connect(site, { origin: 'https://other.example.org' })).rejects.toThrow('403');
  await connect(site, { origin: site.url });
  await connect(site, { origin: 'https://app.example.org' });
  await expect(connect(site)).rejects.toThrow('429');
});
