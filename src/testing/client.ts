import type { ErrorCode } from '../errors.js';

interface SupertestReply {
  status: number;
  text: string;
}

/** What `supertest.agent(app)` gives. */
interface SupertestAgent {
  get(url: string): { accept(type: string): PromiseLike<SupertestReply> };
  post(url: string): { accept(type: string): { send(body: object): PromiseLike<SupertestReply> } };
}

/** Playwright's `request` fixture. */
interface PlaywrightRequests {
  fetch(
    url: string,
    options: { method: string; headers: Record<string, string>; data?: object },
  ): Promise<{ status(): number; text(): Promise<string> }>;
}

/** One browser's cookies: a supertest agent, or Playwright's `page`, `context` or `request`. */
export type TestClient = SupertestAgent | PlaywrightRequests | { request: PlaywrightRequests };

async function exchange(client: TestClient, url: string, body?: object): Promise<SupertestReply> {
  if ('fetch' in client) {
    const headers = { accept: 'application/json' };
    const reply = await client.fetch(url, body ? { method: 'POST', headers, data: body } : { method: 'GET', headers });
    return { status: reply.status(), text: await reply.text() };
  }
  if (!('post' in client)) return exchange(client.request, url, body);
  return body ? client.post(url).accept('json').send(body) : client.get(url).accept('json');
}

export const KEEP_COOKIES = 'With supertest, give request.agent(app), since request(app) keeps no cookies.';

const ADVICE: Partial<Record<ErrorCode, string>> = {
  step_expired: KEEP_COOKIES,
  not_signed_in: KEEP_COOKIES,
  invalid_credentials: 'If the app runs in another process, it needs the same database as the test.',
  insecure_connection: 'Tests use plain HTTP, so give them an origin that begins with http:.',
};

function parseOrUndefined(text: string): { error?: { code: ErrorCode; message: string } } | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Posts `body` to one of keygait's routes, or makes a GET without one. Any refusal throws, with what to do about it. */
export async function callRoute<Reply>(client: TestClient, url: string, body?: object): Promise<Reply> {
  const { status, text } = await exchange(client, url, body);
  const reply = parseOrUndefined(text);
  if (reply && status < 300) return reply as Reply;
  const { error } = reply ?? {};
  const why = error?.code
    ? `${error.code}: ${error.message} ${ADVICE[error.code] ?? ''}`
    : 'and not from keygait. Set baseUrl to where its routes are, and call app.use(auth) before any CSRF check.';
  throw new Error(`keygait/testing: ${body ? 'POST' : 'GET'} ${url} was answered ${status}, ${why}`.trim());
}
