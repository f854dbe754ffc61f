import { readdirSync, readFileSync } from 'node:fs';
import express from 'express';
import { expect, test } from 'vitest';
import { startOwnUsersApp } from '../adoption/host.js';
import { startApp } from '../support/app.js';
import { browser, PASSWORD, signUp, thief } from '../support/people.js';
import { read } from './read.js';

test.each([
  ['/register', { username: 'x'.repeat(300), password: PASSWORD }, 'A username has 1 to 254 visible characters.'],
  ['/register', { username: '   ', password: PASSWORD }, 'A username has 1 to 254 visible characters.'],
  ['/register', { username: 'ada', password: PASSWORD, email: 'ada@' }, 'That does not look like an email address.'],
  ['/login', { username: 'ada' }, 'That password is missing or too long.'],
  ['/login', { username: 'ada', password: 'ab', sample: '{' }, 'Your typing could not be read.'],
  ['/login', { username: 'ada', password: 'ab', device: 'pen' }, 'Something in that request cannot be used.'],
  ['/reset', { password: PASSWORD }, 'This link is not complete.'],
  ['/verify', {}, 'Something in that request cannot be used.'],
])('says plainly what is wrong with a form: %s %#', async (path, form, expected) => {
  const client = browser(await startApp());
  const words = await read(client, client.form(path, form));
  expect(words).toContain(expected);
  expect(words).not.toMatch(/expected|Invalid|must (be|have)/);
});

test('words an error by its code and field, in the site’s language', async () => {
  const messages = {
    'error.invalid_request.email': 'Keine Adresse.',
    'error.invalid_request': 'Ungültig.',
    'page.lang': 'de',
    'error.too_many_requests': 'In {wait}.',
  };
  const client = browser(await startApp({ messages, limits: { failuresPerAddress: 1 } }));
  const register = async (more) =>
    (await client.post('/register', { username: 'ada', password: PASSWORD, ...more })).body;
  expect((await register({ email: '@' })).error).toEqual({
    code: 'invalid_request',
    field: 'email',
    message: 'Keine Adresse.',
  });
  expect((await register({ username: '' })).error.message).toBe('Ungültig.');
  await client.post('/login', { username: 'ada', password: 'wrong' });
  expect((await client.post('/login', { username: 'ada', password: 'wrong' })).body.error.message).toBe(
    'In 15 Minuten.',
  );
});

test('tells a programmer what the validator found, in JSON', async () => {
  const { body } = await browser(await startApp()).post('/login', { username: 'ada', password: 'ab', device: 'pen' });
  expect(body.error).toMatchObject({ field: 'device', message: expect.stringContaining('keyboard') });
});

test('does not call a mistyped retype right', async () => {
  const site = await startApp();
  const [owner, client] = [await signUp(site), browser(site)];
  await owner.signIn(client, thief());
  const words = await read(client, client.form('/verify', { text: 'a typo' }));
  expect(words).toContain('There was a typo in that.');
  expect(words).not.toContain('is right');
});

test('speaks of no password after a sign-in that had none', async () => {
  const site = await startOwnUsersApp(express);
  await site.enrol();
  const client = browser(site);
  const words = await read(client, client.agent.get('/provider/7/phrase').accept('html'));
  expect(words).toContain('A code tells us that it is you.');
  expect(words).not.toContain('password is right');
});

test('has a message for every key that a template names', () => {
  const textsIn = (folder, pattern) =>
    readdirSync(folder, { recursive: true })
      .filter((name) => pattern.test(name))
      .map((name) => readFileSync(`${folder}/${name}`, 'utf8'));
  const messages = Object.assign({}, ...textsIn('config', /^messages.*\.json$/).map((text) => JSON.parse(text)));
  const named = textsIn('templates', /\.eta$/).flatMap((text) => [...text.matchAll(/\bt\('([\w. ]+)'/g)]);
  expect(named.length).toBeGreaterThan(100);
  expect(named.map(([, key]) => key).filter((key) => !(key in messages))).toEqual([]);
});
