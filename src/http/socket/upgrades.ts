import { type IncomingMessage, type Server, STATUS_CODES } from 'node:http';
import type { Duplex } from 'node:stream';
import type { Express, Request } from 'express';
import type { HttpContext } from '../context.js';
import { asError } from '../pages/failures.js';
import { createSockets } from './server.js';

export interface Upgrades {
  /** Starts taking the socket's upgrades on the server that this request came to. */
  listen(req: Request): void;
  close(): void;
}

function refuse(socket: Duplex, status: number): void {
  socket
    .on('error', () => {})
    .end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nConnection: close\r\n\r\n`, () => socket.destroy());
}

/**
 * With no upgrade listener, Node serves an offer such as Java's `Upgrade: h2c` as an ordinary request. Adding a
 * listener must not end that, so the request is handed back to the server without the offer.
 */
function serveAsRequest(server: Server, req: IncomingMessage, socket: Duplex, head: Buffer): void {
  const headers = req.rawHeaders.flatMap((name, i, all) =>
    i % 2 || /^upgrade$/i.test(name) ? [] : `${name}: ${all[i + 1]}\r\n`,
  );
  const start = `${req.method} ${req.url} HTTP/${req.httpVersion}\r\n${headers.join('')}\r\n`;
  socket.unshift(Buffer.concat([Buffer.from(start, 'latin1'), head]));
  server.emit('encrypted' in socket ? 'secureConnection' : 'connection', socket);
}

/** The listeners that keygait added, of which a server has one for each keygait on it. */
const strayListeners = new WeakSet<object>();

/**
 * Without a listener Node emits no upgrades; with one, an upgrade that nobody answers hangs. So this one answers them,
 * unless the app has a listener of its own. Gives a function that removes it.
 */
function answerStrays(server: Server): () => void {
  const listener = (req: IncomingMessage, socket: Duplex, head: Buffer): void => {
    const all = server.listeners('upgrade');
    if (all[0] !== listener || all.some((other) => !strayListeners.has(other))) return;
    if (req.headers.upgrade?.toLowerCase() === 'websocket') refuse(socket, 404);
    else serveAsRequest(server, req, socket, head);
  };
  strayListeners.add(listener);
  server.on('upgrade', listener);
  return () => void server.off('upgrade', listener);
}

export function createUpgrades(http: HttpContext): Upgrades {
  const { options } = http;
  const servers = new Map<Server, () => void>();
  const intercepted = new WeakSet<Server>();
  const sockets = createSockets(http);
  let closed = false;

  function accept(req: Request, socket: Duplex, head: Buffer): void {
    socket.on('error', () => {});
    try {
      const refusal = sockets.accept(req, socket, head);
      if (refusal) refuse(socket, refusal);
    } catch (error) {
      socket.destroy();
      http.emit('error', asError(error));
    }
  }

  /** Ours never reach the other listeners: a `ws` server would answer them 400, or throw at the second handshake. */
  function intercept(server: Server, app: Express): void {
    const emit = server.emit.bind(server) as (event: string, ...args: unknown[]) => boolean;
    server.emit = (event: string, ...args: unknown[]): boolean => {
      const [req, socket, head] = args as [IncomingMessage, Duplex, Buffer];
      const ours =
        event === 'upgrade' && !closed && req.url?.split('?')[0] === `${http.mountPath}${options.basePath}/socket`;
      if (!ours) return emit(event, ...args);
      accept(Object.setPrototypeOf(req, app.request), socket, head);
      return true;
    };
  }

  return {
    listen(req) {
      const server = req.socket.server as Server | null;
      if (!server || closed || servers.has(server)) return;
      // A server may be closed and listen again any number of times, as under supertest.
      if (!intercepted.has(server)) intercept(server, req.app as Express);
      intercepted.add(server);
      servers.set(server, answerStrays(server));
      server.once('close', () => {
        servers.get(server)?.();
        servers.delete(server);
      });
    },
    close() {
      closed = true;
      for (const detach of servers.values()) detach();
      sockets.close();
    },
  };
}
