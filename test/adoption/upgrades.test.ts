import { once } from 'node:events';
import { request as httpRequest } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { Server } from 'socket.io';
import { io } from 'socket.io-client';
import { describe, expect, it, onTestFinished } from 'vitest';
import { WebSocket, WebSocketServer } from 'ws';
import { startApp } from '../support/app.js';
import { browser, PASSWORD, typist } from '../support/people.js';
import { appSession, EXPRESSES } from './host.js';

async function open(site, path, options = {}) {
  const socket = new WebSocket(site.url.replace('http', 'ws') + path, options);
  onTestFinished(() => socket.terminate());
  await once(socket, 'open');
  return socket;
}

async function ask(socket, message) {
  socket.send(JSON.stringify(message));
  return JSON.parse((await once(socket, 'message'))[0]);
}

/** Registers, and enrols over the socket. `meanwhile` runs while the socket is open. */
async function enrolBySocket(site, meanwhile = () => {}) {
  const [client, type] = [browser(site), typist(1)];
  const { ticket } = (await client.post('/register', { username: 'owner', password: PASSWORD }).expect(201)).body;
  const socket = await open(site, `${site.base}/socket`);
  let step = await ask(socket, { type: 'ticket', ticket });
  await meanwhile();
  while (step.remaining)
    step = await ask(socket, { type: 'entry', consent: true, text: PASSWORD, sample: type(PASSWORD) });
  expect(step).toMatchObject({ type: 'step', next: 'enrol', remaining: 0 });
  await client.get('/me').expect(401);
  expect((await client.post('/enrol', { consent: true })).body.next).toBe('done');
  await client.get('/me').expect(200);
  return ticket;
}

describe.each(EXPRESSES)('upgrades on %s', (_name, express) => {
  it("enrols under a mount point and the app's session, with a ticket that works once", async () => {
    const site = await startApp({}, { express, mount: '/shop', before: (app) => app.use(appSession()) });
    const ticket = await enrolBySocket(site);
    expect(await ask(await open(site, '/shop/auth/socket'), { type: 'ticket', ticket })).toMatchObject({
      type: 'error',
    });
  });

  it('opens for its own origin and trusted ones only', async () => {
    const site = await startApp({ trustedOrigins: ['https://app.example.com'] }, { express });
    await browser(site).get('/state');
    await open(site, '/auth/socket', { origin: site.url });
    await open(site, '/auth/socket', { origin: 'https://app.example.com' });
    await expect(open(site, '/auth/socket', { origin: 'https://other.example.com' })).rejects.toThrow('403');
  });

  it('shares the server with socket.io, past the second after which that ends other upgrades', async () => {
    const before = (_app, _auth, server) =>
      new Server(server).on('connection', (socket) => socket.on('double', (n, answer) => answer(2 * n)));
    const site = await startApp({}, { express, before });
    await enrolBySocket(site, async () => {
      const chat = io(site.url, { transports: ['websocket'], reconnection: false });
      expect(await chat.emitWithAck('double', 21)).toBe(42);
      await sleep(1200);
      chat.close();
    });
  });

  it.each([
    ['with a path', { path: '/chat' }],
    ['that takes every path', {}],
  ])('shares the server with a ws server %s', async (_which, options) => {
    const before = (_app, _auth, server) =>
      new WebSocketServer({ server, ...options }).on('connection', (socket) =>
        socket.on('message', (data) => socket.send(data)),
      );
    const site = await startApp({}, { express, before });
    await enrolBySocket(site, async () => expect(await ask(await open(site, '/chat'), 'echo')).toBe('echo'));
  });

  it('leaves a stray upgrade to the routes, or to a listener that comes later', async () => {
    const site = await startApp({}, { express });
    await browser(site).get('/state');
    await expect(open(site, '/chat')).rejects.toThrow('404');
    new WebSocketServer({ server: site.server, path: '/chat' });
    expect((await open(site, '/chat')).readyState).toBe(WebSocket.OPEN);
  });

  it('still serves a request that merely offers to upgrade', async () => {
    const site = await startApp({}, { express });
    site.app.post('/echo', (req, res) => req.pipe(res));
    await browser(site).get('/state');
    await open(site, '/auth/socket');
    const headers = { connection: 'Upgrade, HTTP2-Settings', upgrade: 'h2c', 'http2-settings': '' };
    const [reply] = await once(httpRequest(`${site.url}/echo`, { method: 'POST', headers }).end('a body'), 'response');
    expect(await text(reply)).toBe('a body');
  });

  it('closes its sockets, and opens no more, when it is closed', async () => {
    const site = await startApp({}, { express });
    await browser(site).get('/state');
    const closed = once(await open(site, '/auth/socket'), 'close');
    await site.auth.close();
    await closed;
    await expect(open(site, '/auth/socket')).rejects.toThrow('Unexpected server response');
  });

  it('serves the socket again when the server is closed and listens anew', async () => {
    const site = await startApp({}, { express });
    await browser(site).get('/state');
    const { emit } = site.server;
    site.server.closeAllConnections();
    await once(site.server.close(), 'close');
    await once(site.server.listen(0, '127.0.0.1'), 'listening');
    await enrolBySocket({ ...site, url: `http://localhost:${site.server.address().port}` });
    expect(site.server.emit).toBe(emit);
  });
});
