import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { expect, it, onTestFinished, vi } from 'vitest';
import { startApp } from '../support/app.js';
import { freshDatabase, tempFolder } from '../support/database.js';
import { browser, PASSWORD, signUp, thief } from '../support/people.js';
import { freePort, startProcess } from '../support/servers.js';
import { fileInGuide, linkPackages, SECRET } from './host.js';

async function startListening(options, setup) {
  const [site, heard] = [await startApp(options, setup), []];
  const stop = site.auth.onAny((name, event) => heard.push({ name, event }));
  return { ...site, heard, stop, all: (name) => heard.filter((each) => each.name === name).map(({ event }) => event) };
}

it('tells of a held sign-in, its proof and its mail, each with its request', async () => {
  const site = await startListening({ mail: true });
  const [owner, client] = [await signUp(site, { email: 'owner@example.com' }), browser(site, '192.0.2.9')];
  await owner.signIn(client, thief());
  await client.post('/verify', { code: owner.codes[0] }).expect(200);
  const who = { user: { id: owner.user.id }, address: '192.0.2.9' };
  expect(site.all('signInHeld')).toMatchObject([{ ...who, next: 'retype', reason: 'no_match', browser: 'new' }]);
  expect(site.all('proofGiven')).toMatchObject([{ ...who, factor: 'recovery' }]);
  expect(site.all('mailSent')).toEqual([{ kind: 'confirm' }]);
  expect(site.all('proofGiven')[0].req.originalUrl).toBe('/auth/verify');
  expect(site.heard.filter(({ event }) => !event.req).map(({ name }) => name)).toEqual(['mailSent']);
});

it('tells of each refusal once, and of the limit that the client is not told', async () => {
  const after = (app, auth) => app.get('/reports', auth.requireRole('admin'));
  const site = await startListening(
    { limits: { failuresPerAccountAndAddress: 1, registrationsPerAddress: 1 } },
    { after },
  );
  const [owner, client] = [await signUp(site), browser(site)];
  await client.form('/register', { username: 'ben', password: 'password123' }).expect(422);
  await client.post('/register', { username: 'ben', password: PASSWORD }).expect(429);
  await client.post('/login', { username: 'nobody', password: PASSWORD }).expect(401);
  const { text } = await client.post('/login', { username: 'nobody', password: PASSWORD }).expect(429);
  await client.post('/logout').set('Sec-Fetch-Site', 'cross-site').expect(403);
  await owner.client.agent.get('/reports').expect(403);

  expect(text).not.toContain('wrongPasswords');
  expect(site.all('passwordRefused')).toEqual([
    { address: '192.0.2.1', reasons: expect.arrayContaining([expect.any(String)]) },
  ]);
  expect(site.all('throttled')).toMatchObject([
    { limit: 'registrationsPerAddress', retryAfter: expect.any(Number) },
    { limit: 'wrongPasswords' },
  ]);
  expect(site.all('requestRefused')).toMatchObject([
    { code: 'invalid_credentials', status: 401 },
    { code: 'cross_site_request' },
    { code: 'forbidden', user: { username: 'owner' } },
  ]);
});

it('tells of a change that an admin made, and not of one that was refused', async () => {
  const site = await startListening();
  const [admin, { id }] = [
    await signUp(site),
    await site.auth.accounts.create({ username: 'ben', password: PASSWORD }),
  ];
  await site.auth.accounts.grant('owner', 'admin');
  await admin.client.post('/admin/user/action', { id, action: 'disable', confirm: true }).expect(200);
  site.skip(11 * 60_000);
  await admin.client.post('/admin/user/action', { id, action: 'enable', confirm: true }).expect(403);
  expect(site.all('adminActed')).toMatchObject([{ user: { id: admin.user.id }, action: 'disable', accountId: id }]);
});

it('holds no password or code, not even a mistyped copy in another field', async () => {
  const site = await startListening();
  const owner = await signUp(site, { password2: `${PASSWORD}x`, confirmPassword: PASSWORD, plan: 'gold' });
  await browser(site).post('/login', { username: PASSWORD, password: PASSWORD }).expect(401);
  await owner.client.post('/prove', { code: owner.codes[0] }).expect(200);
  const logged = JSON.stringify(site.heard) + inspect(site.heard, { depth: null });
  expect(logged).toContain('gold');
  for (const secret of [PASSWORD, owner.codes[0]]) expect(logged).not.toContain(secret);

  site.stop();
  await owner.client.post('/logout').expect(200);
  expect(site.all('signOut')).toEqual([]);
});

it('gives each failed request to the error listener, even when they fail with one error', async () => {
  const [fault, paths] = [new Error('down'), []];
  const site = await startApp({ beforeRegister: () => Promise.reject(fault) });
  site.auth.on('error', ({ req }) => paths.push(req.originalUrl));
  for (const path of ['/register?1', '/register?2'])
    await browser(site).post(path, { username: 'ada', password: PASSWORD }).expect(500);
  expect(paths).toEqual(['/auth/register?1', '/auth/register?2']);
});

it('logs with pino and counts for Prometheus, as the guide has it', async () => {
  const [cwd, PORT] = [tempFolder(), await freePort()];
  linkPackages(cwd, { keygait: '', express: '', pino: '', 'pino-http': '', 'prom-client': '' });
  writeFileSync(join(cwd, 'app.mjs'), fileInGuide('monitoring.md', 'app.js'));
  const env = { ...process.env, PORT, KEYGAIT_SECRET: SECRET, KEYGAIT_DATABASE: await freshDatabase() };
  const isUp = (output) => expect(output).toContain('Open http');
  const { stop, output } = await startProcess(process.execPath, ['app.mjs'], isUp, { cwd, env });
  onTestFinished(() => stop());

  const site = { url: `http://localhost:${PORT}`, base: '/auth' };
  const [owner, client] = [await signUp(site), browser(site)];
  await client.agent.get('/ready').expect(200, { ok: true });
  await client.get('/reset?token=a-mailed-token').expect(400);
  await client.post('/login', { username: 'owner', password: `${PASSWORD}!` }).expect(401);
  const { text } = await client.agent.get('/metrics');
  expect(text).toContain('keygait_events_total{event="signInFailed",detail="password"} 1');
  expect(text).toContain('keygait_events_total{event="signIn",detail="enrolled"} 1');

  const line = await vi.waitFor(() => JSON.parse(/^.*"signInFailed".*$/m.exec(output())[0]), 5000);
  expect(line).toMatchObject({ userId: owner.user.id, req: { id: expect.any(Number), path: '/auth/login' } });
  for (const secret of [PASSWORD, 'keygait.sid', 'a-mailed-token']) expect(output()).not.toContain(secret);
});
