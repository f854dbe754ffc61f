import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { launch, type Page } from 'puppeteer-core';
import { afterAll, beforeAll, describe } from 'vitest';

const find = (...names: string[]) =>
  (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap((directory) => names.map((name) => join(directory, name)))
    .find((path) => existsSync(path));

const firefoxPath = find('firefox-esr', 'firefox');
const canRun = Boolean(firefoxPath && find('Xvfb') && find('xdotool') && find('setxkbmap'));

export interface Desktop {
  page: Page;
  /** Clicks in the page, which takes the focus from the URL bar. */
  click(): Promise<unknown>;
  /** Switches the keyboard, as in `switchLayout('de')`. */
  switchLayout(layout: string): Promise<unknown>;
  /** Presses keys by their X names, one after the other, at a person's pace. */
  press(keys: string[]): Promise<unknown>;
}

/**
 * A `describe` that shares one Firefox on an X server of its own, or is skipped aloud. Keys go through X and GTK as a
 * person's do, since the browser's remote control can send neither a dead key nor another layout.
 */
export function describeInFirefox(name: string, prefs: Record<string, unknown>, body: (desktop: Desktop) => void) {
  if (!canRun) console.warn(`Skipping "${name}": put Firefox, Xvfb, xdotool and setxkbmap on PATH.`);

  describe.skipIf(!canRun)(name, { timeout: 180_000 }, () => {
    const desktop = {} as Desktop;
    const closers: (() => unknown)[] = [];
    beforeAll(async () => {
      const server = spawn('Xvfb', ['-displayfd', '1', '-nolisten', 'tcp', '-noreset'], {
        stdio: ['ignore', 'pipe', 'ignore'],
      });
      closers.push(() => server.kill());
      const [display] = await once(server.stdout, 'data');
      const env = {
        ...process.env,
        DISPLAY: `:${String(display).trim()}`,
        LANG: 'C.UTF-8',
        GTK_IM_MODULE: 'gtk-im-context-simple',
        MOZ_ENABLE_WAYLAND: '0',
      };
      const run = (command: string, args: string[]) => promisify(execFile)(command, args, { env });
      const options = {
        executablePath: firefoxPath,
        headless: false,
        extraPrefsFirefox: { 'focusmanager.testmode': false, ...prefs },
        env,
      };
      const browser = await launch({ browser: 'firefox', defaultViewport: null, ...options });
      closers.push(() => browser.close());
      desktop.page = (await browser.pages())[0];
      // There is no window manager to give Firefox the focus.
      await run('xdotool', ['search', '--sync', '--onlyvisible', '--name', 'Firefox', 'windowfocus', '--sync']);
      desktop.click = () => run('xdotool', ['mousemove', '300', '400', 'click', '1']);
      desktop.switchLayout = (layout) => run('setxkbmap', [layout]);
      desktop.press = (keys) =>
        run(
          'xdotool',
          keys.flatMap((key) => ['keydown', key, 'sleep', '0.06', 'keyup', key, 'sleep', '0.08']),
        );
    });
    afterAll(async () => {
      for (const close of closers.toReversed()) await close();
    });
    body(desktop);
  });
}
