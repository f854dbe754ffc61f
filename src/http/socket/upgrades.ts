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

/** Node's types give this as an option of a server, but not as the property that it becomes. */
type UpgradingServer = Server & { shouldUpgradeCallback(req: IncomingMessage): boolean };

export function createUpgrades(http: HttpContext): Upgrades {
  const { options } = http;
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

  const isOurs = (req: IncomingMessage): boolean =>
    !closed && req.url?.split('?')[0] === `${http.mountPath}${options.basePath}/socket`;

  /** Takes the socket's upgrades, and leaves every other one exactly as the app would have had it without keygait. */
  function intercept(server: UpgradingServer, app: Express): void {
    const shouldUpgrade = server.shouldUpgradeCallback.bind(server);
    const emit = server.emit.bind(server) as (event: string, ...args: unknown[]) => boolean;
    const placeholder = (): void => {};
    const removePlaceholder = (): void => void server.off('upgrade', placeholder);

    // Node drops an upgrade that has no listener. A lasting one would catch the app's plain requests that only offer
    // to upgrade, such as Java's `Upgrade: h2c`, so there is one only until the event that follows.
    server.shouldUpgradeCallback = (req): boolean => {
      if (!isOurs(req)) return shouldUpgrade(req);
      server.on('upgrade', placeholder);
      req.socket.once('close', removePlaceholder);
      return true;
    };

    // Ours never reach the other listeners: a `ws` server would answer them 400, or throw at the second handshake.
    server.emit = (event: string, ...args: unknown[]): boolean => {
      const [req, socket, head] = args as [IncomingMessage, Duplex, Buffer];
      if (event !== 'upgrade' || !isOurs(req)) return emit(event, ...args);
      removePlaceholder();
      accept(Object.setPrototypeOf(req, app.request), socket, head);
      return true;
    };
  }

  return {
    listen(req) {
      const server = req.socket.server as UpgradingServer | null;
      if (!server || closed || intercepted.has(server)) return;
      intercepted.add(server);
      intercept(server, req.app as Express);
    },
    close() {
      closed = true;
      sockets.close();
    },
  };
}
