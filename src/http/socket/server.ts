import type { Duplex } from 'node:stream';
import type { Request } from 'express';
import { WebSocketServer } from 'ws';
import type { HttpContext } from '../context.js';
import { MAX_BODY_BYTES } from '../request/body.js';
import { isCrossSite } from '../request/cross-site.js';
import { networkOf } from '../session/visitor.js';
import { serveSocket } from './enrolment.js';

/** The open enrolment sockets, within their limits. */
export interface Sockets {
  /** Gives the status to refuse the upgrade with, if it is not taken. */
  accept(req: Request, socket: Duplex, head: Buffer): number | undefined;
  close(): void;
}

export function createSockets(http: HttpContext): Sockets {
  const { options } = http;
  const open = new Map<Duplex, string>();
  const limits = { maxPayload: MAX_BODY_BYTES, maxFragments: 16, maxBufferedChunks: 256 };
  const server = new WebSocketServer({ noServer: true, clientTracking: false, autoPong: false, ...limits });

  return {
    accept(req, socket, head) {
      const ip = networkOf(req);
      if (isCrossSite(options, req)) return 403;
      if (open.size >= options.limits.sockets) return 503;
      if ([...open.values()].filter((other) => other === ip).length >= options.limits.socketsPerAddress) return 429;
      open.set(socket, ip);
      socket.on('close', () => open.delete(socket));
      server.handleUpgrade(req, socket, head, (webSocket) => serveSocket(http, webSocket, req));
      return undefined;
    },
    close() {
      for (const socket of open.keys()) socket.destroy();
    },
  };
}
