import { spawn } from 'node:child_process';
import { createInterface } from 'node:readline';
import { expect, it, onTestFinished } from 'vitest';
import { thresholdOf } from '../../src/rhythm/index.js';
import { saveAttempt } from '../../src/store/attempts.js';
import { audit } from '../browser/audit.js';
import { tokenOf } from '../support/app.js';
import { describeInChromium, PHONE } from '../support/browser.js';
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
      const summary = await page.getByRole('region', { name: 'What is happening' }).innerText();
      expect(summary).toMatch(/owners were troubled.*on touch screens.*did not get in.*a script that/s);
      expect(await page.locator('#next-step').innerText()).toContain('touch screens');
      await audit(page, 'console-overview');
      await click(page, 'See which owners', 'link');
      await audit(page, 'console-rejected');
      await click(page, 'Details', 'link');
      expect(await page.locator('.plot canvas').count()).toBeGreaterThanOrEqual(5);
      await audit(page, 'console-details');

      await click(page, 'What if', 'link');
      const rate = async (browser, series) =>
        Number.parseFloat(await page.locator(`[data-browser=${browser}][data-series=${series}] strong`).innerText());
      const before = { frr: await rate('known', 'frr'), far: await rate('known', 'person') };
      const drag = async (share) => {
        await page.locator('.u-over').first().scrollIntoViewIfNeeded();
        const chart = await page.locator('.u-over').first().boundingBox();
        await page.mouse.move(chart.x + chart.width / 2, chart.y + 20);
        await page.mouse.down();
        await page.mouse.move(chart.x + share * chart.width, chart.y + 20, { steps: 3 });
        await page.mouse.up();
      };
      await drag(0.95);
      expect(await rate('known', 'frr')).toBeGreaterThan(before.frr);
      expect(await rate('known', 'person')).toBeLessThan(before.far);
      await drag(0.02);
      await page.getByRole('slider').press('ArrowRight');
      const [strictness, far] = [await page.locator('#threshold').inputValue(), await rate('new', 'person')];
      await audit(page, 'console-what-if');

      await click(page, 'Review the change');
      await page.locator('[name=code]').fill(codes[0]);
      await Promise.all([page.waitForURL(/threshold\/confirm/), page.keyboard.press('Enter')]);
      expect(await page.getByRole('heading', { level: 1 }).innerText()).toBe(`Set the strictness to ${strictness}?`);
      await audit(page, 'console-confirm-strictness');
      await page.getByRole('checkbox').check();
      await click(page, 'Apply');
      expect(await page.locator('#lead').innerText()).toContain(`is ${strictness}.`);
      await click(page, 'Overview', 'link');
      expect(await page.getByRole('region', { name: 'New browsers' }).innerText()).toContain(`${far.toFixed(1)}%`);
      expect(await page.locator('#next-step').innerText()).toContain('Raise the strictness');
      await audit(page, 'console-overview-lowered');

      await click(page, 'Users', 'link');
      await audit(page, 'console-users');
      await page.getByRole('searchbox').fill('ULATED-04');
      await click(page, 'Search');
      expect(await page.locator('tbody tr').count()).toBe(1);
      await click(page, 'Under attack', 'link');
      await click(page, /^simulated/, 'link');
      expect(await page.locator('#state').innerText()).toContain('Under attack');
      expect(await page.locator('.plot canvas').count()).toBe(1);
      await audit(page, 'console-user');
      await click(page, 'Someone else');
      await audit(page, 'console-confirm-report');
      await click(page, 'Mark as someone else’s');
      await click(page, 'Make a reset link');
      await click(page, 'Make a reset link');
      const resetLink = await page.locator('#reset-link').innerText();
      expect(resetLink).toMatch(/^http:.*\/reset\?token=/);
      await page.reload();
      expect(await page.locator('#reset-link').innerText()).toBe(resetLink);
      await audit(page, 'console-reset-link');

      await click(page, 'Audit log', 'link');
      expect(await page.locator('tbody').innerText()).toMatch(/reset link.*someone else.*Changed the strictness/s);
      await audit(page, 'console-audit');
    });

  it('shows a new site as too few, and a monitored one by what enforcing would do', { timeout: 200_000 }, async () => {
    const started = await startConsole();
    const page = await openAsAdmin(newPage, started, '/admin');
    expect(new Set(await page.locator('.figure strong').allInnerTexts())).toEqual(new Set(['Too few']));
    await audit(page, 'console-empty');

    // A canvas keeps no text, so its labels are noted as they are drawn.
    await page.addInitScript(`{
      const { fillText } = CanvasRenderingContext2D.prototype;
      window.drawn = [];
      CanvasRenderingContext2D.prototype.fillText = function (text, ...rest) {
        drawn.push(String(text));
        fillText.call(this, text, ...rest);
      };
    }`);
    await click(page, 'Details', 'link');
    await audit(page, 'console-empty-details');
    const today = new Date(started.site.now()).toLocaleDateString('en', {
      month: 'short',
      day: 'numeric',
      timeZone: 'UTC',
    });
    const days = (await page.evaluate('drawn')).filter((text) => /^[A-Z][a-z]{2} \d+$/.test(text));
    expect(new Set(days)).toEqual(new Set([today]));

    const { db } = await started.site.store();
    for (let i = 0; i < 40; i++) {
      await addAccount(db, `user${i}`);
      const verdict =
        i < 10 ? { matched: 0, score: thresholdOf(-2, 'known') } : { score: thresholdOf(i / 10, 'known') };
      await saveAttempt(db, attempt(`user${i}`, started.site.now(), { outcome: 'monitored', monitor: 1, ...verdict }));
    }
    await click(page, 'Overview', 'link');
    expect(await page.getByRole('region', { name: 'Monitor mode' }).innerText()).toMatch(/challenged\s+25\.0%/);
    await audit(page, 'console-monitor');
    await click(page, 'What if', 'link');
    expect(await page.locator('#what-if').innerText()).toMatch(/Would be asked again\s+25\.0%/);
  });

  it('keeps a chosen strictness through a mailed code and a wrong one, with scripts off', async () => {
    const started = await startConsole({ mail: true }, { email: 'admin@example.org' });
    const { site, admin } = started;
    await admin.post('/confirm', { token: tokenOf((await site.takeMail('confirm')).link) }).expect(200);
    const page = await openAsAdmin(newPage, started, '/admin/threshold', { javaScriptEnabled: false, ...PHONE });
    site.skip(11 * 60_000);
    await page.locator('#threshold').fill('15');
    await click(page, 'Review the change');
    await click(page, /mail/i);
    const give = async (code) => {
      await page.locator('[name=code]').fill(code);
      await Promise.all([page.waitForEvent('load'), page.keyboard.press('Enter')]);
    };
    await give('wrong');
    const { y, height } = await page.getByRole('alert').boundingBox();
    expect([y > 0, y + height < PHONE.viewport.height]).toEqual([true, true]);
    await give((await site.takeMail('code')).code);

    // This admin never saved their recovery codes, so those are shown on the way back.
    const codesShown = async () => (await page.locator('main').innerText()).match(/^\w+(-\w+)+$/gm);
    const codes = await codesShown();
    expect(codes).toHaveLength(10);
    await page.reload();
    expect(await codesShown()).toEqual(codes);
    await click(page, 'I have saved them');
    expect(await page.locator('#risks').innerText()).toContain('may reject most owners');
    await page.getByRole('checkbox').check();
    await click(page, 'Apply');
    expect(await page.locator('#lead').innerText()).toContain('is 15.');
  });
});
