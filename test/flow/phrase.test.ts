import { describe, expect, it } from 'vitest';
import { startApp } from '../support/app.js';
import { browser, enrolText, PASSWORD, signUp, thief, typist } from '../support/people.js';

const retype = (client, type, text = PASSWORD) => client.post('/verify', { text, sample: type(text) });

describe('the phrase and other devices', () => {
  it('asks a password-manager user for the phrase', async () => {
    const site = await startApp();
    const [client, type] = [browser(site), typist(1)];
    await client.post('/register', { username: 'owner', password: PASSWORD });
    const { phrase, remaining } = (await client.post('/enrol/start', { factor: 'phrase' })).body;
    expect(remaining).toBe(4);
    await enrolText(client, type, phrase);

    const [own, other] = [browser(site), browser(site)];
    expect((await own.post('/login', { username: 'owner', password: PASSWORD })).body).toMatchObject({
      next: 'phrase',
      phrase,
    });
    expect((await retype(own, type, phrase)).body.next).toBe('done');
    await other.post('/login', { username: 'owner', password: PASSWORD });
    expect((await retype(other, thief(), phrase)).body).toMatchObject({ next: 'phrase', triesLeft: 2 });
  });

  it('shares the three tries between the password and the phrase', async () => {
    const site = await startApp();
    const owner = await signUp(site);
    const { phrase } = (await owner.client.post('/enrol/start', { factor: 'phrase' }).expect(200)).body;
    await enrolText(owner.client, owner.type, phrase);
    const [client, type] = [browser(site), thief()];
    await owner.signIn(client, type);
    await retype(client, type, phrase);
    expect((await retype(client, type, phrase)).body.next).toBe('code');
  });

  it('enrols a new kind of device only after a code', async () => {
    const site = await startApp({ rhythm: { touch: true } });
    const owner = await signUp(site);
    const [phone, thumbs] = [browser(site), typist(5, { gap: 260 })];
    expect((await owner.signIn(phone, thumbs, { device: 'touch' })).body).toMatchObject({
      next: 'code',
      reason: 'no_template',
    });
    await phone.post('/enrol/start', { factor: 'password', device: 'touch' }).expect(409);
    expect((await phone.post('/verify', { code: owner.codes[0] })).body.offers).toContain('password');
    await enrolText(phone, thumbs, PASSWORD, 'touch');
    expect((await owner.signIn(browser(site), thumbs, { device: 'touch' })).body.next).toBe('done');
    expect((await owner.signIn(browser(site))).body.next).toBe('done');
  });

  it('offers a phone only the authenticator while touch is off', async () => {
    const client = browser(await startApp({ rhythm: { touch: false } }));
    const { body } = await client.post('/register', { username: 'owner', password: PASSWORD, device: 'touch' });
    expect(body).toMatchObject({ factor: 'authenticator', factors: ['authenticator'] });
    await client
      .post('/enrol', { consent: true, text: PASSWORD, sample: typist(1)(PASSWORD), device: 'touch' })
      .expect(422);
  });

  it('evolves phrase templates against a cohort once there is one, and refreshes older ones', async () => {
    const site = await startApp();
    const { db, sealer } = await site.store();
    const cohortOf = async (accountId) => {
      const name = 'template:phrase:keyboard';
      const { sealed } = await db
        .selectFrom('keygait_secrets')
        .selectAll()
        .where('accountId', '=', accountId)
        .where('name', '=', name)
        .executeTakeFirst();
      return sealer.open(`${accountId}\n${name}`, sealed)[0];
    };
    const members = async () =>
      (await db.selectFrom('keygait_secrets').select('name').where('name', '=', 'cohort:keyboard').execute()).length;
    const join = async (n) => {
      const [client, type] = [browser(site), typist(n)];
      const { phrase } = (await client.post('/register', { username: `user${n}`, password: PASSWORD })).body;
      return { client, type, phrase, id: (await enrolText(client, type, phrase)).user.id };
    };
    const first = await join(1);
    for (let n = 2; (await members()) < 12; n++) await join(n);
    expect(await cohortOf(first.id)).toBe(0);
    expect(await cohortOf((await join(500)).id)).toBe(12);

    const { client } = first;
    await client.post('/login', { username: 'user1', password: PASSWORD });
    expect((await retype(client, first.type, first.phrase)).body.next).toBe('done');
    expect(await cohortOf(first.id)).toBeGreaterThanOrEqual(11);
  });
});
