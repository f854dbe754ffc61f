import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { Agent, request } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { build } from 'esbuild';
import { type Sample, simulateTypist } from 'keygait/rhythm';

export const PASSWORD = 'vexing-Quartz 71';

const scratch = mkdtempSync(join(tmpdir(), 'keygait-bench-'));
process.on('exit', () => rmSync(scratch, { recursive: true }));
export const scratchFile = (name: string): string => join(scratch, name);

export const quantile = (values: number[], q: number): number =>
  values.toSorted((a, b) => a - b)[Math.floor(q * (values.length - 1))]!;

export async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The servers run as plain JavaScript, so that their start-up holds no compiler. */
export async function buildServers(): Promise<void> {
  await build({ entryPoints: ['bench/servers/*.ts'], outdir: 'bench/.build', format: 'esm', platform: 'node' });
}

export interface Server {
  port: number;
  stop(): Promise<unknown>;
}

export interface ServerProcess extends Server {
  /** The processor time that it has used so far, on all its threads. */
  processorMs(): Promise<number>;
}

export async function startServer(name: string, env: Record<string, string>): Promise<ServerProcess> {
  const child = fork(`bench/.build/${name}.js`, {
    execArgv: [],
    env: { NODE_ENV: 'production', ...env },
  });
  const exited = once(child, 'exit');
  const [port] = await Promise.race([
    once(child, 'message'),
    exited.then(() => Promise.reject(new Error(`${name} ended`))),
  ]);
  const kill = (): boolean => child.kill();
  process.on('exit', kill);
  return {
    port,
    async processorMs() {
      child.send('processor time');
      const [{ user, system }] = await once(child, 'message');
      return (user + system) / 1000;
    },
    stop() {
      process.off('exit', kill);
      kill();
      return exited;
    },
  };
}

export interface Reply {
  status: number;
  body: string;
}

export interface Client {
  cookie(): string;
  /** A GET, or a POST of JSON. */
  call(path: string, body?: unknown): Promise<Reply>;
}

const agent = new Agent({ keepAlive: true });

/** One browser's cookies. It is on node:http, since the client shares the cores and `fetch` takes more of them. */
export function client({ port }: Server, firstCookie?: string): Client {
  const jar = new Map<string, string>(firstCookie ? [[firstCookie.split('=')[0]!, firstCookie]] : []);
  const cookie = (): string => [...jar.values()].join('; ');
  return {
    cookie,
    async call(path, body) {
      const headers = { cookie: cookie(), 'content-type': 'application/json', origin: `http://127.0.0.1:${port}` };
      const sent = request({ host: '127.0.0.1', port, path, agent, headers, method: body ? 'POST' : 'GET' });
      const [response] = await once(sent.end(JSON.stringify(body)), 'response');
      for (const line of response.headers['set-cookie'] ?? []) jar.set(line.split('=')[0], line.split(';')[0]);
      return { status: response.statusCode, body: await text(response) };
    },
  };
}

export function expectOk({ status, body }: Reply): Record<string, unknown> {
  if (status >= 300) throw new Error(`${status}: ${body}`);
  return JSON.parse(body);
}

/** A simulated typist at half their usual scatter, so that every sign-in takes the whole path: match, learn, log in. */
export function steadyTypist(length: number, seed: number): () => Sample {
  const type = simulateTypist(length, { seed });
  const usual = Array.from({ length: 20 }, type);
  const centres = (kind: keyof Sample): number[] =>
    usual[0]![kind].map((_, i) =>
      quantile(
        usual.map((sample) => sample[kind][i]!),
        0.5,
      ),
    );
  const centre = { hold: centres('hold'), gap: centres('gap') };
  return () => {
    const sample = type();
    const steady = (kind: keyof Sample): number[] =>
      sample[kind].map((ms, i) => Math.round(Math.sqrt(ms! * centre[kind][i]!)));
    return { hold: steady('hold'), gap: steady('gap') };
  };
}

export async function enrolOver(from: Client, password: string, type: () => Sample): Promise<Record<string, unknown>> {
  for (;;) {
    const reply = await from.call('/auth/enrol', { consent: true, text: password, sample: type() });
    if (reply.status !== 422 && expectOk(reply).next === 'done') return expectOk(reply);
  }
}

/** Runs `clients` loops for a time. Gives the successes a second, counted after a warm-up of a fifth. */
export async function throughput(
  clients: number,
  seconds: number,
  work: (client: number) => Promise<boolean>,
): Promise<number> {
  const from = performance.now() + 250 * seconds;
  const until = from + 1000 * seconds;
  let successes = 0;
  const loop = async (_: unknown, n: number): Promise<void> => {
    while (performance.now() < until) {
      if ((await work(n)) && performance.now() >= from && performance.now() < until) successes += 1;
    }
  };
  await Promise.all(Array.from({ length: clients }, loop));
  return successes / seconds;
}

/** Gathers figures by row and column, and prints the median of each. */
export function createTable(): { record(row: string, column: string, value: number): void; print(): void } {
  const rows = new Map<string, Map<string, number[]>>();
  const medians = (row: Map<string, number[]>): Record<string, number> =>
    Object.fromEntries([...row].map(([column, values]) => [column, Number(quantile(values, 0.5).toPrecision(3))]));
  return {
    record(name, column, value) {
      rows.getOrInsert(name, new Map()).getOrInsert(column, []).push(value);
    },
    print: () => console.table(Object.fromEntries([...rows].map(([name, row]) => [name, medians(row)]))),
  };
}
