import { type IncomingMessage, type Server, STATUS_CODES } from 'node:http';
import type { Duplex } from 'node:stream';
import type { Express, Request } from 'express';
import type { WebSocketServer } from 'ws';
import { MAX_BODY_BYTES } from './body.js';
import { isCrossSite } from './cross-site.js';
import type { Site } from './site.js';
import { serveSocket } from './socket.js';
import { networkOf } from './visitor.js';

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

export function createUpgrades(site: Site): Upgrades {
  const { options } = site;
  const servers = new Map<Server, () => void>();
  const open = new Map<Duplex, string>();
  let sockets: Promise<WebSocketServer> | undefined;
  let closed = false;

  async function accept(req: Request, socket: Duplex, head: Buffer): Promise<void> {
    const address = networkOf(req);
    if (isCrossSite(options, req)) return refuse(socket, 403);
    if (open.size >= options.limits.sockets) return refuse(socket, 503);
    if ([...open.values()].filter((other) => other === address).length >= options.limits.socketsPerAddress)
      return refuse(socket, 429);
    open.set(socket, address);
    socket.on('error', () => {}).on('close', () => open.delete(socket));

    const limits = { maxPayload: MAX_BODY_BYTES, maxFragments: 16, maxBufferedChunks: 256 };
    sockets ??= import('ws').then(
      (ws) => new ws.WebSocketServer({ noServer: true, clientTracking: false, autoPong: false, ...limits }),
    );
    (await sockets).handleUpgrade(req, socket, head, (webSocket) => serveSocket(site, webSocket, req));
  }

  function attach(server: Server, app: Express): () => void {
    // Without a listener Node emits no upgrades; with one, an upgrade that nobody answers hangs.
    const onStray = (req: IncomingMessage, socket: Duplex, head: Buffer): void => {
      if (
        server.listeners('upgrade').find((listener) => !strays.has(listener)) ||
        server.listeners('upgrade')[0] !== onStray
      )
        return;
      if (req.headers.upgrade?.toLowerCase() === 'websocket') refuse(socket, 404);
      else serveAsRequest(server, req, socket, head);
    };
    strays.add(onStray);
    server.on('upgrade', onStray);

    // Ours never reach the other listeners: a `ws` server would answer them 400, or throw at the second handshake.
    const emit = server.emit.bind(server) as (event: string, ...args: unknown[]) => boolean;
    server.emit = (event: string, ...args: unknown[]): boolean => {
      const [req, socket, head] = args as [IncomingMessage, Duplex, Buffer];
      const ours =
        event === 'upgrade' && !closed && req.url?.split('?')[0] === `${site.mountPath}${options.basePath}/socket`;
      if (!ours) return emit(event, ...args);
      accept(Object.setPrototypeOf(req, app.request), socket, head).catch((error) => {
        socket.destroy();
        site.emit('error', error);
      });
      return true;
    };
    return () => void server.off('upgrade', onStray);
  }

  return {
    listen(req) {
      const { server } = req.socket as { server?: Server };
      if (!server || closed || servers.has(server)) return;
      servers.set(server, attach(server, req.app as Express));
      server.once('close', () => {
        servers.get(server)?.();
        servers.delete(server);
      });
    },
    close() {
      closed = true;
      for (const detach of servers.values()) detach();
      for (const socket of open.keys()) socket.destroy();
    },
  };
}

/** The listeners that keygait added, of which a server has one for each keygait on it. */
const strays = new WeakSet<object>();
