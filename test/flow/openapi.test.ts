import { expect, it } from 'vitest';
import { ROUTES } from '../../src/http/routes/index.js';
import { describeApi } from '../../tools/openapi/describe.js';
import { REPLIES } from '../../tools/openapi/replies.js';
import { startApp } from '../support/app.js';
import { browser, PASSWORD, signUp } from '../support/people.js';

it('has an up-to-date OpenAPI file (`npm run openapi` rewrites it)', async () => {
  await expect(`${JSON.stringify(describeApi(), null, 1)}\n`).toMatchFileSnapshot('../../docs/openapi.json');
  expect(ROUTES.filter(({ reply }) => reply && !REPLIES[reply])).toEqual([]);
});

it('answers as the OpenAPI file says', async () => {
  const site = await startApp({ mail: true });
  const owner = await signUp(site);
  const [other, newcomer] = [browser(site), browser(site)];
  const calls = [
    [owner.client, 'GET', '/state'],
    [owner.client, 'GET', '/me'],
    [owner.client, 'GET', '/account'],
    [owner.client, 'GET', '/prove'],
    [owner.client, 'POST', '/prove', { code: owner.codes[1] }],
    [owner.client, 'POST', '/enrol/start', { factor: 'authenticator' }],
    [owner.client, 'POST', '/continue'],
    [other, 'GET', '/register'],
    [other, 'POST', '/strength', { password: 'weak' }],
    [other, 'POST', '/forgot', { username: 'owner' }],
    [other, 'POST', '/login', { username: 'owner', password: PASSWORD }],
    [other, 'POST', '/verify', { code: owner.codes[0] }],
    [other, 'POST', '/logout'],
    [newcomer, 'POST', '/register', { username: 'new', password: PASSWORD, email: 'new@example.org' }],
  ];
  for (const [client, method, path, body] of calls) {
    const route = ROUTES.find((each) => each.method === method && each.path === path);
    const reply = await (method === 'GET' ? client.get(path) : client.post(path, body)).expect(route.status ?? 200);
    expect(REPLIES[route.reply].safeParse(reply.body).error, path).toBeUndefined();
  }
  const refusal = await other.post('/register', { username: 'x', password: 'weak' });
  expect(REPLIES.Error.safeParse(refusal.body).error).toBeUndefined();
});
