import { once } from 'node:events';
import { createServer } from 'node:http';
import { describe, expect, onTestFinished, test } from 'vitest';
import { checkBreachOptions, isBreached } from '../../src/accounts/passwords/breach-check.js';

// The SHA-1 of "password", cut after five characters.
const [PREFIX, SUFFIX] = ['5BAA6', '1E4C9B93F3F0682250B6CF8331B7EE68FD8'];
const OTHER_ROW = `${'0'.repeat(35)}:7`;

async function startMirror(answer, { path = '/range/', timeoutMs = 20_000 } = {}) {
  const requests = [];
  const server = createServer((req, res) => {
    requests.push(req);
    answer(res);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const options = checkBreachOptions({ url: `http://127.0.0.1:${server.address().port}${path}`, timeoutMs });
  return { requests, ask: () => isBreached('password', options) };
}

test.each(['/range/', '/range'])('sends five characters of the hash to %s, and asks for padding', async (path) => {
  const { requests, ask } = await startMirror((res) => res.end(`${OTHER_ROW}\r\n${SUFFIX}:12`), { path });
  expect(await ask()).toBe(true);
  expect(requests.map(({ method, url }) => `${method} ${url}`)).toEqual([`GET /range/${PREFIX}`]);
  expect(requests[0].headers).toMatchObject({ 'add-padding': 'true', 'user-agent': 'keygait' });
  expect(requests[0].rawHeaders.join()).not.toContain(SUFFIX);
});

test.each([
  ['an absent hash', OTHER_ROW, false],
  ['a row of padding', `${OTHER_ROW}\r\n${SUFFIX}:0\r\n`, false],
  ['lower case and other line ends', `\ufeff${SUFFIX.toLowerCase()}:3\n\n${OTHER_ROW}\n`, true],
])('reads %s', async (_, reply, breached) => {
  const { ask } = await startMirror((res) => res.end(reply));
  expect(await ask()).toBe(breached);
});

describe('throws, and quotes no part of the hash', () => {
  test.each([
    ['on an error status', (res) => res.writeHead(503).end(OTHER_ROW), /status 503/],
    ['on a page of HTML', (res) => res.end('<h1>Sign in to the Wi-Fi</h1>'), /not a list of hashes/],
    ['on an empty reply', (res) => res.end(), /not a list of hashes/],
    ['on a huge reply', (res) => res.end(`${OTHER_ROW}\r\n`.repeat(40_000)), /over 1000000 bytes/],
    ['on a redirect', (res) => res.writeHead(302, { location: '/elsewhere' }).end(), /failed/],
    ['on a dropped connection', (res) => res.destroy(), /failed/],
    ['on silence', () => {}, /within 100 ms/, 100],
    ['on a reply that stalls', (res) => res.write(OTHER_ROW), /within 100 ms/, 100],
  ])('%s', async (_, answer, message, timeoutMs = 20_000) => {
    const { requests, ask } = await startMirror(answer, { timeoutMs });
    const error = await ask().catch((thrown) => thrown);
    expect(error.message).toMatch(message);
    expect(error.message).not.toContain(PREFIX);
    expect(requests.length).toBeLessThanOrEqual(1);
  });
});

describe('the option', () => {
  test('is off by default, and true stands for the public service', () => {
    expect([undefined, false].map(checkBreachOptions)).toEqual([undefined, undefined]);
    expect(checkBreachOptions(true)).toEqual({ url: 'https://api.pwnedpasswords.com/range/', timeoutMs: 1500 });
  });

  test.each([
    'true',
    null,
    { timeout: 500 },
    { timeoutMs: 0 },
    { url: 'mirror.example' },
    { url: 'ftp://mirror.example/' },
    { url: 'https://ada:secret@mirror.example/' },
  ])('%j is refused with the fix', (value) => {
    expect(() => checkBreachOptions(value)).toThrow(/"breachCheck" must be true, false or/);
  });
});
