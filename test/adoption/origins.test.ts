import { describe, expect, it } from 'vitest';
import { startApp } from '../support/app.js';
import { browser, signUp } from '../support/people.js';
import { EXPRESSES } from './host.js';

const [TRUSTED, OTHER] = ['https://app.example.com', 'https://app.example.com.other.example'];

describe.each(EXPRESSES)('pages on a second origin, with %s', (_name, express) => {
  const start = () => startApp({ pages: false, trustedOrigins: [TRUSTED] }, { express });

  it('may call the routes with cookies if it is trusted, and not otherwise', async () => {
    const client = browser(await start());
    const preflight = (origin) =>
      client.agent.options('/auth/login').set({ origin, 'access-control-request-method': 'POST' });
    expect((await preflight(TRUSTED).expect(204)).headers).toMatchObject({
      'access-control-allow-origin': TRUSTED,
      'access-control-allow-credentials': 'true',
    });
    expect((await preflight(OTHER)).headers['access-control-allow-origin']).toBeUndefined();
    const from = (origin) => client.post('/logout').set({ origin, 'sec-fetch-site': 'cross-site' });
    await from(TRUSTED).expect(200).expect('Access-Control-Allow-Origin', TRUSTED);
    await from(OTHER).expect(403);
  });

  it('may be returned to if it is trusted, and not otherwise', async () => {
    const site = await start();
    const { signIn, type } = await signUp(site);
    const returnFor = async (returnTo) => (await signIn(browser(site), type, { returnTo })).body.returnTo;
    expect(await returnFor(`${TRUSTED}/orders`)).toBe(`${TRUSTED}/orders`);
    expect(await returnFor(`${OTHER}/orders`)).toBe('/');
  });

  it('gets JSON and never a redirect when pages are off', async () => {
    const client = browser(await start());
    await client.page('/login').expect(200).expect('Content-Type', /json/);
    await client.agent.get('/private').accept('html').expect(401);
  });
});
