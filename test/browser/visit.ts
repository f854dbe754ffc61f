import { TOTP } from 'otpauth';
import type { Page } from 'playwright-core';
import { expect } from 'vitest';
import { typeText, typist } from '../support/browser.js';

export const PASSWORD = 'otter plinth mango vex';
export const NEW_PASSWORD = 'quartz lagoon fumble 83';

export const owner = typist({ seed: 1, hold: 75, gap: 150 });
export const stranger = typist({ seed: 2, hold: 135, gap: 340 });

export const heading = (page: Page, name: string) => page.getByRole('heading', { name, level: 1 }).waitFor();
export const field = (page: Page, label: string) => page.getByLabel(label, { exact: true });
export const shows = (page: Page, text: string | RegExp) => page.getByText(text).first().waitFor();

async function navigating(page: Page, action: () => Promise<unknown>) {
  await Promise.all([page.waitForEvent('load'), action()]);
}

/** Presses the button or link of that name, and waits for the page that it leads to. */
export function press(page: Page, name: string, within = page.locator('body')) {
  const control = within.getByRole('button', { name, exact: true }).or(within.getByRole('link', { name, exact: true }));
  return navigating(page, () => control.first().click());
}

export const pressEnter = (page: Page) => navigating(page, () => page.keyboard.press('Enter'));
export const row = (page: Page, title: string) => page.getByRole('listitem').filter({ hasText: title });

export async function type(page: Page, label: string, text: string, person = owner) {
  await field(page, label).focus();
  await typeText(page, text, person(text));
}

export async function register(page: Page, url: string, email = '', password = PASSWORD) {
  await page.goto(`${url}/auth/register`);
  await field(page, 'Username').fill('ada');
  await page.getByLabel('Email address').fill(email);
  await field(page, 'Password').fill(password);
  await press(page, 'Create account');
}

export const phraseOn = (page: Page) => page.locator('#phrase').innerText();

/** Makes `count` entries on the enrolment page, none of them the last. */
export async function makeEntries(page: Page, text: string, count: number, person = owner) {
  const done = Number(await page.locator('#progress').getAttribute('aria-valuenow'));
  await page.locator('#consent').check();
  await page.locator('#text').focus();
  for (let entry = done + 1; entry <= done + count; entry++) {
    await typeText(page, text, person(text));
    await page.keyboard.press('Enter');
    await page.locator(`#progress[aria-valuenow="${entry}"]`).waitFor({ state: 'attached' });
  }
}

/** Makes all the entries that remain, and waits for the page that follows. */
export async function enrol(page: Page, text: string, person = owner) {
  const progress = page.locator('#progress');
  const [done, total] = await Promise.all(
    ['aria-valuenow', 'aria-valuemax'].map((name) => progress.getAttribute(name)),
  );
  await makeEntries(page, text, Number(total) - Number(done) - 1, person);
  await typeText(page, text, person(text));
  await pressEnter(page);
}

export async function recoveryCodes(page: Page) {
  await heading(page, 'Save your recovery codes');
  const codes = await page.locator('#recovery-codes code').allInnerTexts();
  expect(new Set(codes).size).toBe(10);
  return codes;
}

/** Makes the page's visitor an enrolled user by JSON, for tests that begin later on. Gives the recovery codes. */
export async function signUp(page: Page, url: string, email = '', username = 'ada'): Promise<string[]> {
  const post = async (path: string, data = {}) => (await page.request.post(`${url}/auth${path}`, { data })).json();
  let step = await post('/register', { username, password: PASSWORD, email });
  while (step.next === 'enrol') step = await post('/enrol', { consent: true, text: PASSWORD, sample: owner(PASSWORD) });
  expect(step).toMatchObject({ next: 'done' });
  await post('/continue');
  return step.recoveryCodes;
}

/** Sets up the authenticator that the page shows, and gives its code at any time. */
export async function addAuthenticator(page: Page, now: number) {
  const totp = new TOTP({ secret: (await page.locator('#setup-key').textContent())! });
  await field(page, 'Code').fill(totp.generate({ timestamp: now }));
  await press(page, 'Turn on');
  return (timestamp: number) => totp.generate({ timestamp });
}

/** With `'filled'` for a person, the password arrives whole, as from a password manager. */
export async function signIn(page: Page, url: string, person: typeof owner | 'filled' = owner, password = PASSWORD) {
  await page.goto(`${url}/auth/login`);
  await field(page, 'Username').fill('ada');
  if (person === 'filled') await field(page, 'Password').fill(password);
  else await type(page, 'Password', password, person);
  await pressEnter(page);
}

export async function giveCode(page: Page, code: string, button = 'Continue') {
  await field(page, 'Code').fill(code);
  await press(page, button);
}

export async function signOut(page: Page, url: string) {
  await page.goto(`${url}/auth/account`);
  await press(page, 'Sign out');
}

export async function isSignedIn(page: Page, url: string) {
  return (await page.request.get(`${url}/auth/me`)).ok();
}
