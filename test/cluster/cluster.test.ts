import { once } from 'node:events';
import { TOTP } from 'otpauth';
import pg from 'pg';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { WebSocket } from 'ws';
import { tokenOf } from '../support/app.js';
import { enrolText, NEW_PASSWORD, PASSWORD, thief, typist } from '../support/people.js';
import { hasNginx, hasPostgres, hasProgram, hasRedis, lacks } from '../support/servers.js';
import { startCluster } from './cluster.js';

const needs = { PostgreSQL: hasPostgres, Redis: hasRedis, nginx: hasNginx, openssl: hasProgram('openssl') };
const times = (count, make) => Promise.all(Array.from({ length: count }, (_, i) => make(i)));
const statusesOf = (replies) => replies.map(({ status }) => status).sort();
const instancesOf = (replies) => new Set(replies.map(({ headers }) => headers['x-instance'])).size;

describe.skipIf(lacks('two instances behind nginx', needs)).each([
  { where: 'the database', redis: false },
  { where: "the app's Redis", redis: true },
])('two instances behind nginx, with sessions in $where', ({ redis }) => {
  const cleanUps = [];
  let site = null;
  beforeAll(async () => {
    site = await startCluster({ redis }, cleanUps);
  });
  afterAll(async () => {
    for (const cleanUp of cleanUps) await cleanUp();
  });

  const signIn = (client, username, type, password = PASSWORD) =>
    client.post('/login', { username, password, sample: type?.(password) });

  async function signUp(username, fields = {}) {
    const [client, type] = [site.visitor(), typist(1)];
    await client.post('/register', { username, password: PASSWORD, ...fields }).expect(201);
    return { client, type, codes: (await enrolText(client, type, PASSWORD)).recoveryCodes };
  }

  async function openSocket() {
    const socket = new WebSocket(`${site.url.replace('http', 'ws')}/auth/socket`, { ca: site.ca, origin: site.url });
    onTestFinished(() => socket.terminate());
    await once(socket, 'open');
    return async (message) => {
      socket.send(JSON.stringify(message));
      return JSON.parse((await once(socket, 'message'))[0]);
    };
  }

  /** Browsers that have each given the password, and have been asked for more. */
  const atTheDoor = (count, username) =>
    times(count, async () => {
      const client = site.visitor();
      await signIn(client, username, null).expect(200);
      return client;
    });

  it('start and migrate at once, and keep sessions where they should', async () => {
    const reply = await site.visitor().post('/register', { username: 'first', password: PASSWORD }).expect(201);
    expect(reply.headers['set-cookie']).toEqual([
      expect.stringMatching(/^keygait\.browser=.*Secure/),
      expect.stringMatching(redis ? /^connect\.sid=.*Secure/ : /^__Host-.*Secure/),
    ]);
    const database = new pg.Client(site.env.KEYGAIT_DATABASE);
    await database.connect();
    const { rowCount } = await database.query('select 1 from keygait_sessions').finally(() => database.end());
    expect(rowCount).toBe(redis ? 0 : 1);
    expect(site.errors()).toEqual([]);
  });

  it('take an account through its whole life, each step on the other instance than the last', async () => {
    const { client, type, codes } = await signUp('ada', { email: 'ada@example.com' });
    const next = async (path, body) => (await client.post(path, body).expect(200)).body.next;
    const linkOf = async (kind) => tokenOf((await site.takeMail(kind, 'ada')).link);
    await client.post('/confirm', { token: await linkOf('confirm') }).expect(200);
    await next('/continue');

    await next('/logout');
    expect((await signIn(client, 'ada', null)).body.next).toBe('retype');
    expect(await next('/verify', { text: PASSWORD, sample: type(PASSWORD) })).toBe('done');
    await signIn(client, 'ada', thief());
    await client.post('/code/mail').expect(200);
    expect(await next('/verify', { code: (await site.takeMail('code', 'ada')).code })).toBe('done');

    expect(await next('/account/password', { password: PASSWORD, code: codes[0], newPassword: NEW_PASSWORD })).toBe(
      'enrol',
    );
    await enrolText(client, type, NEW_PASSWORD);
    await next('/logout');
    await client.post('/forgot', { username: 'ada' }).expect(202);
    expect(await next('/reset', { token: await linkOf('reset'), password: PASSWORD, code: codes[1] })).toBe('enrol');
    await enrolText(client, type, PASSWORD);
    expect((await signIn(client, 'ada', type)).body.next).toBe('done');
    expect(await next('/account/delete', { password: PASSWORD, code: codes[2] })).toBe('login');

    expect(client.served.length).toBeGreaterThan(25);
    expect(client.served.filter((instance, i) => instance === client.served[i - 1])).toEqual([]);
    expect(site.errors()).toEqual([]);
  });

  it("enrol over one's socket with the other's ticket, which then opens on neither", async () => {
    const [client, type] = [site.visitor(), typist(1)];
    const { ticket } = (await client.post('/register', { username: 'ben', password: PASSWORD })).body;
    const ask = await openSocket();
    let step = await ask({ type: 'ticket', ticket });
    while (step.remaining) step = await ask({ type: 'entry', consent: true, text: PASSWORD, sample: type(PASSWORD) });
    for (const again of [await openSocket(), await openSocket()])
      expect((await again({ type: 'ticket', ticket })).type).toBe('error');
    expect((await client.post('/enrol', { consent: true })).body.next).toBe('done');
  });

  it('end a session on both at once', async () => {
    const [{ client, type }, other] = [await signUp('cy'), site.visitor()];
    await signIn(other, 'cy', type);
    expect([await other.isSignedIn(), await other.isSignedIn()]).toEqual([true, true]);
    await client.post('/account/logout-everywhere').expect(200);
    expect([await other.isSignedIn(), await other.isSignedIn()]).toEqual([false, false]);
  });

  it('give three tries between them', async () => {
    const { type, codes } = await signUp('di');
    const replies = await times(8, (i) => signIn(site.visitor(), 'di', thief(90 + i)));
    expect(instancesOf(replies)).toBe(2);
    expect(replies.map(({ body }) => body.triesLeft).sort()).toEqual([0, 0, 0, 0, 0, 0, 1, 2]);
    const client = site.visitor();
    expect((await signIn(client, 'di', type)).body.next).toBe('code');
    expect((await client.post('/verify', { code: codes[0] })).body.failedTries).toBe(3);
  });

  it('take a recovery code, and an authenticator code, once between them', async () => {
    const { client, codes } = await signUp('ed');
    const totp = new TOTP({
      secret: (await client.post('/enrol/start', { factor: 'authenticator' })).body.authenticator.secret,
    });
    await client.post('/enrol', { code: totp.generate() }).expect(200);
    for (const makeCode of [() => codes[0], () => totp.generate({ timestamp: Date.now() + 30_000 })]) {
      const [clients, code] = [await atTheDoor(2, 'ed'), makeCode()];
      const replies = await Promise.all(clients.map((each) => each.post('/verify', { code })));
      expect([instancesOf(replies), ...statusesOf(replies)]).toEqual([2, 200, 401]);
    }
  });

  it('give a name to one of two who ask at once', async () => {
    const replies = await times(2, (i) =>
      site.visitor().post('/register', { username: ['fay', 'FAY'][i], password: PASSWORD }),
    );
    expect([instancesOf(replies), ...statusesOf(replies)]).toEqual([2, 201, 409]);
  });

  it('share the limit on wrong passwords, whatever address a client claims', async () => {
    const replies = await times(16, (i) => signIn(site.visitor(`192.0.2.${i + 1}`), 'nobody', null));
    expect(instancesOf(replies)).toBe(2);
    expect(statusesOf(replies)).toEqual([...Array(10).fill(401), ...Array(6).fill(429)]);
  });

  // Last, since it leaves one instance.
  it('finish an enrolment after one of them is killed', async () => {
    const [client, type] = [site.visitor(), typist(1)];
    await client.post('/register', { username: 'gus', password: PASSWORD }).expect(201);
    const enter = () => client.post('/enrol', { consent: true, text: PASSWORD, sample: type(PASSWORD) }).expect(200);
    for (let i = 0; i < 2; i++) await enter();
    await site.instances[0].stop('SIGKILL');
    expect((await enter()).body.remaining).toBe(1);
    await enrolText(client, type, PASSWORD);
    expect(await client.isSignedIn()).toBe(true);
  });
});
