import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { expect, it, onTestFinished } from 'vitest';
import { saveAttempt } from '../../src/store/attempts.js';
import { audit } from '../browser/audit.js';
import { describeInChromium } from '../support/browser.js';
import { POSTGRES_URL, tempFolder } from '../support/database.js';
import { addAccount, attempt, startConsole } from './admin.js';

/** Runs the built command, and gives the link and the codes that it prints. */
async function startDemo() {
  const command = ['dist/cli/main.js', 'demo', '--port', '0', '--data', tempFolder(), '--sample-data'];
  const demo = spawn(process.execPath, command, { stdio: ['ignore', 'pipe', 'inherit'] });
  onTestFinished(() => void demo.kill());
  let printed = '';
  for await (const line of createInterface(demo.stdout)) {
    printed += `${line}\n`;
    const codes = printed.match(/(?<=^ {2})\S+$/gm);
    if (codes?.length === 10) return { link: /To open the console, go to (\S+)/.exec(printed)[1], codes };
  }
  throw new Error(`The demo ended after printing: ${printed}`);
}

async function openAsAdmin(newPage, { site, admin }, path, options = {}) {
  const page = await newPage(options);
  const { cookie } = (await admin.get('/me')).request.req.getHeaders();
  const cookies = cookie
    .split(/; ?/)
    .map((pair) => ({ name: pair.split('=')[0], value: pair.split('=')[1], url: site.url }));
  await page.context().addCookies(cookies);
  await page.goto(site.url + site.base + path);
  return page;
}

const click = (page, name, role = 'button') =>
  Promise.all([page.waitForEvent('load'), page.getByRole(role, { name, exact: true }).first().click()]);

describeInChromium('the console in a browser', (newPage) => {
  // The demo is on SQLite whichever database the other tests use.
  if (!POSTGRES_URL)
    it('opens from the demo, and takes an admin through every page', { timeout: 400_000 }, async () => {
      const { link, codes } = await startDemo();
      const page = await newPage();
      await page.goto(link);
      expect(await page.title()).toMatch(/Overview.*simulated/);
      expect(await page.locator('.tile strong').first().innerText()).toMatch(/^\d+\.\d+%$/);
      expect(await page.locator('.plot canvas').count()).toBe(5);
      await audit(page, 'console-overview');

      await click(page, 'What if', 'link');
      const rate = async (series) =>
        Number.parseFloat(await page.locator(`[data-series=${series}] strong`).innerText());
      const before = { frr: await rate('frr'), far: await rate('modelled') };
      const chart = await page.locator('.u-over').boundingBox();
      const drag = async (share) => {
        await page.mouse.move(chart.x + chart.width / 2, chart.y + 20);
        await page.mouse.down();
        await page.mouse.move(chart.x + share * chart.width, chart.y + 20, { steps: 3 });
        await page.mouse.up();
      };
      await drag(0.95);
      expect([(await rate('frr')) > before.frr, (await rate('modelled')) < before.far]).toEqual([true, true]);
      expect(await page.getByRole('checkbox').count()).toBe(0);
      await drag(0.02);
      await page.getByRole('slider').press('ArrowRight');
      const [threshold, far] = [await page.locator('#threshold').inputValue(), await rate('modelled')];
      expect(far).toBeGreaterThan(10);
      await audit(page, 'console-what-if');
      await page.getByRole('checkbox').check();
      await page.getByLabel('Your own code').fill(codes[1]);
      await click(page, 'Apply');
      expect(await page.locator('#lead').innerText()).toContain(`is ${threshold}.`);
      await click(page, 'Overview', 'link');
      expect(Number.parseFloat(await page.locator('.tile strong').nth(1).innerText())).toBe(far);

      await click(page, 'Users', 'link');
      await audit(page, 'console-users');
      await click(page, 'Password may be known', 'link');
      await audit(page, 'console-suspects');
      await page.getByRole('searchbox').fill('ULATED-04');
      await click(page, 'Search');
      await click(page, 'simulated-04', 'link');
      expect(await page.locator('.plot canvas').count()).toBe(1);
      await click(page, 'Someone else');
      await page.locator('#link-code').fill('wrong');
      await click(page, 'Make a reset link');
      expect(await page.evaluate('document.activeElement.id')).toBe('link-code');
      await audit(page, 'console-user');
      await page.locator('#link-code').fill(codes[0]);
      await click(page, 'Make a reset link');
      expect(await page.locator('#reset-link').innerText()).toMatch(/^http:.*\/reset\?token=/);
      await audit(page, 'console-reset-link');

      await click(page, 'Audit log', 'link');
      expect(await page.locator('tbody').innerText()).toMatch(/reset link.*someone else.*Changed the threshold/s);
      await audit(page, 'console-audit');
    });

  it('shows a new site as too few, and a monitored one by what enforcing would do', { timeout: 200_000 }, async () => {
    const started = await startConsole();
    const page = await openAsAdmin(newPage, started, '/admin');
    expect(new Set(await page.locator('.tile strong').allInnerTexts())).toEqual(new Set(['Too few']));
    await audit(page, 'console-empty');

    const { db } = await started.site.store();
    for (let i = 0; i < 40; i++) {
      await addAccount(db, `user${i}`);
      const verdict = i < 10 ? { matched: 0, score: -3 - i / 10 } : { score: 2 + i / 10 };
      await saveAttempt(db, attempt(`user${i}`, started.site.now(), { outcome: 'monitored', monitor: 1, ...verdict }));
    }
    await page.reload();
    expect(await page.getByRole('region', { name: 'Monitor mode' }).innerText()).toMatch(/challenged\s+25\.0%/);
    await audit(page, 'console-monitor');
    await click(page, 'What if', 'link');
    expect(await page.locator('.tile').first().innerText()).toMatch(/Would be challenged\s+25\.0%/);
  });

  it('applies a risky threshold with scripts off, once it is confirmed', async () => {
    const started = await startConsole();
    const page = await openAsAdmin(newPage, started, '/admin/threshold', { javaScriptEnabled: false });
    await page.locator('#threshold').fill('-15');
    await click(page, 'Apply');
    expect(await page.getByRole('alert').innerText()).toContain('of impostors');
    await page.getByRole('checkbox').check();
    await page.getByLabel('Your own code').fill(started.codes[0]);
    await click(page, 'Apply');
    expect((await started.read('/admin/rates')).threshold).toBe(-15);
  });
});
