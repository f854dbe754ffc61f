import { once } from 'node:events';
import { type AddressInfo, connect, createServer } from 'node:net';
import { startPostgres } from '../test/support/servers.js';

/** A throwaway PostgreSQL behind a loopback proxy that holds each request back, as a network would. */
export async function startSlowPostgres(delayMs: number): Promise<{ url: string; stop(): Promise<void> }> {
  const postgres = await startPostgres();
  const url = new URL(postgres.url);
  const port = Number(url.port);
  const proxy = createServer({ noDelay: true }, (client) => {
    const server = connect({ port, host: '127.0.0.1', noDelay: true });
    client.on('data', (bytes) => setTimeout(() => server.write(bytes), delayMs));
    server.pipe(client);
    client.on('error', () => {}).on('close', () => server.destroy());
    server.on('error', () => client.destroy());
  });
  await once(proxy.listen(0, '127.0.0.1').unref(), 'listening');
  url.port = String((proxy.address() as AddressInfo).port);
  return { url: url.href, stop: postgres.remove };
}
