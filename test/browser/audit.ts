import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { expect } from 'vitest';
import { accessibilityFaults } from '../support/browser.js';

const LOOKS = [
  { colorScheme: 'dark', width: 320, height: 640 },
  { colorScheme: 'light', width: 1100, height: 720 },
] as const;

/**
 * Checks the page as it stands, dark on a small phone and light on a laptop: nothing for axe-core to report, no
 * sideways scrolling, no inline script or style, and no message that is missing or unfilled.
 * With SCREENSHOTS set to a directory, it also saves a picture of each.
 */
export async function audit(page: Page, name: string) {
  for (const { colorScheme, ...size } of LOOKS) {
    await page.emulateMedia({ colorScheme, reducedMotion: 'reduce' });
    await page.setViewportSize(size);
    if (process.env.SCREENSHOTS) {
      await page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.${colorScheme}.png`), fullPage: true });
    }
    expect.soft(await accessibilityFaults(page), `${name}, ${colorScheme}`).toEqual([]);
    expect.soft(await page.evaluate('document.documentElement.scrollWidth'), name).toBeLessThanOrEqual(size.width);
  }
  expect.soft(await page.locator('script:not([src]), style').count(), name).toBe(0);
  const words = `${await page.title()} ${await page.locator('body').innerText()}`.replace(/\S+@\S+/g, '');
  expect.soft(words, name).not.toMatch(/\b[a-z_]{4,}\.[a-z_]{2,}\b|\{\w+\}|undefined|\bnull\b|\bfalse\b/);
}
