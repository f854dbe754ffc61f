import request from 'supertest';
import { describe, expect, it } from 'vitest';
import { passwordPolicy } from '../../src/index.js';
import { PASSWORD } from '../support/people.js';
import { EXPRESSES, runNode } from './host.js';

describe.each(EXPRESSES)('passwordPolicy on %s', (_name, express) => {
  function start(options, before = []) {
    const policy = passwordPolicy(options);
    const app = express().use('/meter', policy.widget);
    app.post('/signup', before, policy, (req, res) => res.status(201).json(req.body));
    return request(app.use((error, _req, res, _next) => res.status(500).json(error.code ?? error.message)));
  }

  it.each([
    ['no parser', () => []],
    ["the app's parsers", () => [express.json(), express.urlencoded({ extended: true })]],
  ])('passes a strong password on with the body intact, and stops a weak one, with %s', async (_which, parsers) => {
    const body = { username: 'ada', password: PASSWORD, plan: 'gold' };
    for (const type of ['json', 'form']) {
      const app = start({}, parsers());
      await app.post('/signup').type(type).send(body).expect(201, body);
      const weak = await app
        .post('/signup')
        .type(type)
        .send({ ...body, password: 'password123' })
        .expect(422);
      expect(weak.body.error.code).toBe('weak_password');
      expect(weak.body.error.reasons[0].advice).toBeTruthy();
    }
  });

  it.each([{}, { password: [PASSWORD] }, { password: null }])('never passes %j on', async (body) => {
    await start().post('/signup').send(body).expect(400);
  });

  it("reads the fields that it is told to, and knows the user's own words", async () => {
    const app = start({ field: 'secret', contextFields: ['nick'] });
    await app.post('/signup').send({ secret: 'Zorvanthiel-Quux' }).expect(201);
    await app.post('/signup').send({ secret: 'Zorvanthiel-Quux', nick: 'zorvanthiel.quux' }).expect(422);
  });

  it.each([
    ['req.user', {}, { name: 'Zorvanthiel Quux' }],
    ['context', { context: async (req) => [req.user.profile.name, null] }, { profile: { name: 'Zorvanthiel Quux' } }],
  ])("knows a signed-in user's details from %s, in the widget too", async (_from, options, user) => {
    const policy = passwordPolicy(options);
    const app = express().use((req, _res, next) => next(void Object.assign(req, { user })));
    app.use('/meter', policy.widget).post('/password', policy, (_req, res) => res.end());
    await request(app).post('/password').send({ password: PASSWORD }).expect(200);
    await request(app).post('/password').send({ password: 'Zorvanthiel-Quux' }).expect(422);
    const { body } = await request(app).post('/meter/strength').send({ password: 'Zorvanthiel-Quux' });
    expect(body.acceptable).toBe(false);
  });

  it('skips a request only when told true, and refuses if asking fails', async () => {
    const app = start({ skip: (req) => req.body.by === 'link' });
    await app.post('/signup').send({ by: 'link' }).expect(201, { by: 'link' });
    await app.post('/signup').send({ by: 'password', password: 'password123' }).expect(422);
    await start({ skip: () => 'yes' })
      .post('/signup')
      .send({ password: 'password123' })
      .expect(422);
    await start({ skip: () => Promise.reject(new Error('down')) })
      .post('/signup')
      .send({ password: PASSWORD })
      .expect(500);
  });

  it('lets the app show its form again, and hands on a failure to do so', async () => {
    const onRefusal = async (req, res, { reasons }) =>
      res.send(`${req.body.plan.toUpperCase()}: ${reasons.length > 0}`);
    const app = start({ onRefusal });
    await app.post('/signup').type('form').send({ password: 'qwertyuiop', plan: 'gold' }).expect(422, 'GOLD: true');
    await app.post('/signup').type('form').send({ password: 'qwertyuiop' }).expect(500);
  });

  it('serves the widget: its script, and verdicts in the words of the app', async () => {
    const app = start({ field: 'secret', messages: { 'level.very weak': 'sehr schwach' } });
    await app
      .get('/meter/assets/meter.js')
      .expect(200)
      .expect('Content-Type', /javascript/);
    const { body, headers } = await app.post('/meter/strength').send({ password: '123456' }).expect(200);
    expect(body).toMatchObject({ acceptable: false, label: 'sehr schwach' });
    expect(headers['cache-control']).toBe('no-store');
    await app.get('/meter/other').expect(404);
  });

  it('refuses every password when its model cannot be loaded', async () => {
    await start({ model: 'no-such-model.bin' }).post('/signup').send({ password: PASSWORD }).expect(500);
  });
});

it('names an option that it does not know', () => {
  expect(() => passwordPolicy({ feild: 'secret' })).toThrow(/feild/);
});

it('runs with native modules forbidden, and with no secret', async () => {
  const script = `
    const app = require('express')().post('/', require('keygait').passwordPolicy(), (req, res) => res.end());
    const post = (password) => require('supertest')(app).post('/').send({ password });
    Promise.all(['password123', '${PASSWORD}'].map(post)).then((all) => console.log(all.map((each) => each.status).join()));`;
  const result = await runNode(['--no-addons', '-e', script], { env: { KEYGAIT_SECRET: undefined } });
  expect(result).toMatchObject({ code: 0, stdout: '422,200\n' });
});
