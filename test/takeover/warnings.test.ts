import { describe, expect, it } from 'vitest';
import { browser, enrolText, NEW_PASSWORD, PASSWORD, thief } from '../support/people.js';
import { bodyOf, DAY, FAR_AWAY, MINUTE, matchIn, miss, proveIn, startWithOwner } from './scenes.js';

const toldAtHome = async (owner) => (await bodyOf(owner.signIn(owner.client))).otherSignIns;

describe('the owner is told, by mail and once at their next sign-in', () => {
  it.for([
    ['got in', (owner, client) => matchIn(client, owner), 'match'],
    ['failed a try', (owner, client) => miss(client, owner, 1), 'open'],
    ['pasted the password', (owner, client) => owner.signIn(client, null), 'open'],
    ['used a device with no template', (owner, client) => owner.signIn(client, thief(), { device: 'touch' }), 'open'],
    ['gave a code', (owner, client) => proveIn(client, owner), 'code'],
  ])('of a new browser that %s', async ([, signIn, outcome]) => {
    const { site, owner } = await startWithOwner({ mail: true });
    await signIn(owner, browser(site, FAR_AWAY));
    expect((await site.takeMail('new_browser')).to).toBe('owner@example.org');
    expect(await toldAtHome(owner)).toMatchObject([{ address: FAR_AWAY, browser: 'new', outcome }]);
    expect(await toldAtHome(owner)).toBeUndefined();
  });

  it('of failed tries in another known browser', async () => {
    const { site, owner } = await startWithOwner({ mail: true });
    const laptop = await proveIn(browser(site), owner);
    await toldAtHome(owner);
    await miss(laptop, owner, 3);
    await site.takeMail('failed_tries');
    const done = await bodyOf(owner.signIn(owner.client));
    expect(done).toMatchObject({ next: 'done', failedTries: 3, otherSignIns: [{ browser: 'known' }] });
  });
});

describe('a warning', () => {
  it('is not used up by the intruder', async () => {
    const { site, owner } = await startWithOwner();
    const intruder = await matchIn(browser(site, FAR_AWAY), owner);
    await (await matchIn(intruder, owner)).post('/continue').expect(200);
    expect(await toldAtHome(owner)).toHaveLength(2);
  });

  it('is not silenced by a clock that was once a year ahead', async () => {
    const { site, owner } = await startWithOwner();
    site.skip(365 * DAY);
    await matchIn(browser(site), owner);
    await matchIn(owner.client, owner);
    site.skip(MINUTE - 365 * DAY);
    await miss(browser(site, FAR_AWAY), owner, 1);
    expect(await toldAtHome(owner)).toMatchObject([{ address: FAR_AWAY }]);
    expect(await toldAtHome(owner)).toBeUndefined();
  });

  it.for(['known', 'new'])("is not raised by the owner's own miss and Cancel in a %s browser", async (kind) => {
    const { site, owner } = await startWithOwner();
    const client = kind === 'known' ? owner.client : browser(site);
    await miss(client, owner, 1);
    await client.post('/logout').expect(200);
    await owner.signIn(client, null).expect(200);
    const done = await bodyOf(client.post('/verify', { code: owner.codes[0] }).expect(200));
    expect(done).not.toHaveProperty('otherSignIns');
    expect(done).not.toHaveProperty('failedTries');
  });

  it('is not raised by tries on a password that has been changed since', async () => {
    const { site, owner } = await startWithOwner();
    await miss(browser(site, FAR_AWAY), owner, 2);
    await owner.client.post('/account/password', {
      password: PASSWORD,
      newPassword: NEW_PASSWORD,
      code: owner.codes[0],
    });
    await enrolText(owner.client, owner.type, NEW_PASSWORD);
    const done = await bodyOf(owner.signIn(owner.client, () => owner.type(NEW_PASSWORD), { password: NEW_PASSWORD }));
    expect([done.next, done.otherSignIns]).toEqual(['done', undefined]);
  });
});
