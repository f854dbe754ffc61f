import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { describeInChromium, keysOf, sendKeys, stroke } from '../support/browser.js';
import { audit } from './audit.js';
import * as visit from './visit.js';

const { field, heading, isSignedIn, owner, PASSWORD, press, pressEnter, shows, signIn, stranger } = visit;
const COMMAND = fileURLToPath(new URL('../../dist/cli/main.js', import.meta.url));

async function startDemo(data: string) {
  const demo = spawn(process.execPath, [COMMAND, 'demo', '--port', '0', '--data', data], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const exited = once(demo, 'exit');
  const stop = () => {
    demo.kill();
    return exited;
  };
  onTestFinished(async () => void (await stop()));
  const [greeting] = await Promise.race([once(createInterface(demo.stdout), 'line'), exited]);
  expect(String(greeting), 'the first line that the demo prints').toContain('http:');
  return { url: greeting.match(/http:\S+/)[0], stop };
}

describeInChromium('the demo', (newPage) => {
  test('signs up, lets the owner in, keeps a stranger out, and remembers after a restart', async () => {
    const data = mkdtempSync(join(tmpdir(), 'keygait-demo-'));
    onTestFinished(() => rmSync(data, { recursive: true }));
    const { url, stop } = await startDemo(data);
    const page = await newPage({ permissions: ['clipboard-read', 'clipboard-write'] });
    const sent: string[] = [];
    page.on('websocket', (socket) => socket.on('framesent', ({ payload }) => sent.push(JSON.parse(`${payload}`).type)));

    await page.goto(url);
    await audit(page, 'demo');
    await press(page, 'Create an account');
    await field(page, 'Username').fill('ada');
    await visit.type(page, 'Password', 'password123');
    await page.locator('.keygait-meter[data-acceptable=false] .keygait-meter-reason').first().waitFor();
    await pressEnter(page);
    expect(await page.getByRole('alert').getByRole('listitem').count()).toBeGreaterThan(0);
    expect(await field(page, 'Username').inputValue()).toBe('ada');

    await visit.type(page, 'Password', PASSWORD);
    await page.locator('.keygait-meter[data-acceptable=true]').waitFor();
    await pressEnter(page);
    await visit.makeEntries(page, PASSWORD, 3);
    await shows(page, '3 of 4 entries');
    await expect.poll(() => page.locator('.chart-key').count(), { timeout: 20_000 }).toBe(3 * PASSWORD.length);
    expect(await isSignedIn(page, url)).toBe(false);
    await audit(page, 'enrol');
    await visit.enrol(page, PASSWORD);
    await shows(page, 'Your rhythm is saved');
    await shows(page, /Over \d+ generations/);
    await audit(page, 'enrol-evolved');
    expect(sent).toEqual(['ticket', ...Array(4).fill('entry')]);

    const codes = await visit.recoveryCodes(page);
    await page.getByRole('button', { name: 'Copy' }).click();
    await shows(page, 'Copied');
    expect(await page.evaluate('navigator.clipboard.readText()')).toBe(codes.join('\n'));
    const [download] = await Promise.all([page.waitForEvent('download'), page.getByText('Download').click()]);
    expect(readFileSync(await download.path(), 'utf8')).toContain(codes.join('\n'));
    await press(page, 'I have saved them');
    await heading(page, 'You are in, ada.');
    await audit(page, 'demo-signed-in');

    await press(page, 'Sign out');
    expect(await isSignedIn(page, url)).toBe(false);
    await signIn(page, url, owner);
    await heading(page, 'You are in, ada.');

    // A typo put right with Backspace, and Enter before the last key is up.
    await press(page, 'Sign out');
    await field(page, 'Username').fill('ada');
    await field(page, 'Password').focus();
    const keys = keysOf(PASSWORD, owner(PASSWORD));
    const slip = keys[20].at;
    await sendKeys(page, [
      ...keys.slice(0, 20),
      ...stroke('q', slip),
      ...stroke('Backspace', slip + 500),
      ...keys.slice(20, -1).map((key) => ({ ...key, at: key.at + 900 })),
    ]);
    await pressEnter(page);
    await heading(page, 'You are in, ada.');

    const thief = await newPage();
    await signIn(thief, url, stranger);
    for (const triesLeft of [2, 1]) {
      await heading(thief, 'Type your password again');
      await shows(thief, `Tries left: ${triesLeft}`);
      await visit.type(thief, 'Password', PASSWORD, stranger);
      await pressEnter(thief);
    }
    await heading(thief, 'Enter a code');
    await visit.giveCode(thief, '123456');
    await thief.getByRole('alert').waitFor();
    expect(await isSignedIn(thief, url)).toBe(false);

    await stop();
    const again = await startDemo(data);
    await page.goto(again.url);
    await press(page, 'Sign out');
    await signIn(page, again.url, owner);
    await shows(page, 'Someone may know your password.');
    await audit(page, 'done-warning');
    await press(page, 'That was me');
    await heading(page, 'You are in, ada.');
    await press(page, 'Sign out');
    await signIn(page, again.url, owner);
    await heading(page, 'You are in, ada.');
  });
});
