import { readFile } from 'node:fs/promises';
import type { AddressInfo } from 'node:net';
import type { Express } from 'express';

export const SECRET = 'a secret for benchmarks, and for nothing else';
export const DATABASE: string = process.env.BENCH_DATABASE!;

/** Adds a route of the app's own that needs libuv's threads, and tells the parent the port. */
export function serve(app: Express): void {
  app.get('/file', async (_req, res) => {
    res.send(await readFile('package.json'));
  });
  process.on('message', () => process.send!(process.cpuUsage()));
  const server = app.listen(0, '127.0.0.1', () => process.send!((server.address() as AddressInfo).port));
}
