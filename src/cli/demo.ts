import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { Command, InvalidArgumentError } from 'commander';
import express from 'express';
import type { Mail } from '../accounts/settings.js';
import { createHttpContext } from '../http/context.js';
import { sendPage } from '../http/pages/render.js';
import { assemble } from '../keygait.js';
import { resolveOptions } from '../options.js';
import { addSampleData } from './sample-data.js';

interface DemoOptions {
  port: number;
  data: string;
  sampleData?: boolean;
}

function parsePort(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535) throw new InvalidArgumentError('Give a number from 0 to 65535.');
  return Number(text);
}

function readOrCreateSecret(folder: string): string {
  const file = join(folder, 'secret');
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  if (!existsSync(file)) writeFileSync(file, randomBytes(32).toString('base64url'), { mode: 0o600, flag: 'wx' });
  return readFileSync(file, 'utf8').trim();
}

function printMail({ to, subject, text }: Mail): void {
  console.log(`\nMail to ${to}: ${subject}\n${text}\n`);
}

async function serveDemo({ port, data, sampleData }: DemoOptions): Promise<void> {
  const secret = readOrCreateSecret(data);
  const app = express();
  const server = createServer(app).listen(port, '127.0.0.1');
  await once(server, 'listening');
  server.unref();

  const origin = `http://localhost:${(server.address() as AddressInfo).port}`;
  const database = join(data, 'keygait.sqlite');
  const siteName = sampleData ? 'keygait demo, with simulated typists' : 'keygait demo';
  const site = createHttpContext(resolveOptions({ secret, database, origin, siteName, sendMail: printMail }));
  const auth = assemble(site);
  app.use(auth);
  app.get('/', (req, res, next) => sendPage(site, req, res, 'demo').catch(next));
  app.get('/account', auth.required, (req, res) => res.json(req.user));
  // Exiting closes the database, so that its one file is whole. Not `once`: npm passes on a Ctrl-C that the terminal
  // has sent too, and the second would end the process at once.
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => process.exit());
  await auth.ready;
  const sample = sampleData && (await addSampleData(await site.started()));
  if (sample) app.get(sample.path, (req, res) => auth.secondFactor.admit(req, res, sample.admin));
  server.ref();

  console.log(`The keygait demo is at ${origin}\nIts data is in ${data}, and its mail is printed here.`);
  console.log(`To make an admin account, open ${await auth.accounts.invite({ roles: ['admin'] })}`);
  if (sample) {
    console.log(`\nTo open the console, go to ${origin}${sample.path}?returnTo=/auth/admin`);
    console.log(`Where it asks for a code of your own, each of these works once:\n  ${sample.codes.join('\n  ')}`);
  }
}

export const command: Command = new Command('demo')
  .description('serve a small app on this machine, to try sign-up and sign-in')
  .option('--port <number>', 'the port to listen on; 0 picks a free one', parsePort, Number(process.env.PORT ?? 3000))
  .option('--data <folder>', 'where the demo keeps its database and its secret', '.keygait')
  .option('--sample-data', 'add three weeks of sign-ins by simulated typists, to see in the admin console')
  .action(serveDemo);
