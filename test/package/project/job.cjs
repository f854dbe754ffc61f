// The main job, as a client sees it: a weak password is refused, the owner enrols and signs in, a thief does not.
const assert = require('node:assert/strict');
const { once } = require('node:events');

const account = { username: 'ada', password: 'vexing-Quartz 71 lamp' };

/** A simulated typist, steady to a few milliseconds. */
function typist(hold, gap) {
  let entries = 0;
  return () => {
    entries += 1;
    const timings = (usual) =>
      [...account.password].map((_, i) =>
        Math.round(usual * (1 + Math.sin(i) / 4 + Math.sin(entries * (i + 1) * 7) / 10)),
      );
    return { hold: timings(hold), gap: timings(gap).slice(1) };
  };
}

function visitor(origin) {
  const cookies = new Map();
  return async (path, body) => {
    const headers = {
      accept: 'application/json',
      'content-type': 'application/json',
      cookie: [...cookies.values()].join('; '),
    };
    const reply = await fetch(origin + path, { method: body ? 'POST' : 'GET', headers, body: JSON.stringify(body) });
    for (const cookie of reply.headers.getSetCookie()) cookies.set(cookie.split('=')[0], cookie.split(';')[0]);
    return reply.json();
  };
}

/** The site must give `req.user` at /account, behind `auth.required`. */
async function runJob(origin) {
  const [owner, thief] = [typist(85, 150), typist(170, 420)];
  const page = await (await fetch(`${origin}/auth/register`)).text();
  const files = [...page.matchAll(/"(\/auth\/assets\/[^"]+)"/g)].map(([, path]) => path);
  assert.ok(files.length > 1, page);
  for (const path of files) assert.equal((await fetch(origin + path)).status, 200, path);

  const first = visitor(origin);
  assert.equal((await first('/auth/register', { ...account, password: 'password123' })).error.code, 'weak_password');
  let step = await first('/auth/register', account);
  while (step.next === 'enrol')
    step = await first('/auth/enrol', { consent: true, text: account.password, sample: owner() });
  assert.equal(step.recoveryCodes?.length, 10, JSON.stringify(step));

  const [second, third] = [visitor(origin), visitor(origin)];
  assert.equal((await second('/auth/login', { ...account, sample: owner() })).next, 'done');
  assert.equal((await second('/account')).username, 'ada');
  assert.equal((await third('/auth/login', { ...account, sample: thief() })).next, 'retype');
  assert.equal((await third('/account')).error.code, 'not_signed_in');
}

/** The process must then end by itself: nothing of keygait's may hold it open. */
async function serveJob(app, auth) {
  const server = app.listen(0, '127.0.0.1');
  await once(server, 'listening');
  await runJob(`http://127.0.0.1:${server.address().port}`);
  server.close();
  await auth.close();
  console.log(`passed on ${process.version}`);
}

module.exports = { runJob, serveJob };
