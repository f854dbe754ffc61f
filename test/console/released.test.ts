// What the console's manual of 0.1.0 promised to programs.
import { expect, it } from 'vitest';
import { signUp } from '../support/people.js';
import { addHistories, addTemplates, REJECTED, startConsole } from './admin.js';

const FIGURE = ['rate', 'count', 'events', 'low', 'high', 'tooFew', 'source'];
const RATES = {
  frr: ['observed', 'firstTry', 'confirmed'],
  far: ['measured', 'modelled', 'confirmed'],
  monitor: ['challenged', 'noSample', 'ready'],
};
const FIELDS = {
  '/admin?days=7': 'since threshold frr far monitor signIns waiting eer curves scores trend splits enrolment refusals',
  '/admin/threshold': 'threshold configured presets range riskyFar curves',
  '/admin/users?list=rejected&q=&after=': 'users next',
  '/admin/user?id=owner0': 'account siteThreshold templates attempts next',
  '/admin/audit?before=9': 'entries next',
};
const FIRST_COLUMNS = {
  '/admin/rates.csv': `figure,${FIGURE},since,threshold`,
  '/admin/overview.csv?table=curves':
    'threshold,frr,frrLow,frrHigh,farMeasured,farMeasuredLow,farMeasuredHigh,farModelled',
  '/admin/overview.csv?table=eer': 'rate,threshold,low,high,far',
  '/admin/overview.csv?table=scores': 'score,owners,abandoned,measured,modelled',
  '/admin/overview.csv?table=trend': 'date,completed,abandoned,judged,frr,frrLow,frrHigh,watched,challenged',
  '/admin/overview.csv?table=splits': `by,value,figure,${FIGURE}`,
  '/admin/overview.csv?table=signIns': 'kind,count',
  '/admin/overview.csv?table=enrolment': 'kind,count',
  '/admin/overview.csv?table=refusals': 'reason,count',
};

it('keeps the fields and columns that programs read', async () => {
  const { site, admin, read } = await startConsole();
  await addHistories(site, 'owner', 20, (n) => [n < 2 ? REJECTED : {}, {}]);
  await addTemplates(site, 'typist', 5);
  const rates = await read('/admin/rates?days=7');
  for (const [group, names] of Object.entries(RATES))
    for (const name of names) expect(Object.keys(rates[group][name])).toEqual(expect.arrayContaining(FIGURE));
  for (const [path, fields] of Object.entries(FIELDS))
    expect(Object.keys(await read(path)), path).toEqual(expect.arrayContaining(fields.split(' ')));
  for (const [path, columns] of Object.entries(FIRST_COLUMNS))
    expect((await admin.get(path).expect(200)).text.trim().slice(0, columns.length), path).toBe(columns);
});

it('makes each change in one request that has a code', async () => {
  const { site, admin, codes, read } = await startConsole();
  const { id } = (await signUp(site)).user;
  const [{ at }] = (await read(`/admin/user?id=${id}`)).attempts;
  const changes = [
    ['/admin/threshold', { threshold: 1, confirm: true }, { threshold: 1 }],
    ['/admin/user/threshold', { id, threshold: -1, confirm: true }, { ok: true }],
    ['/admin/user/label', { id, at, label: 'impostor' }, { ok: true }],
    ['/admin/user/action', { id, action: 'reenrol' }, { ok: true }],
    ['/admin/user/reset-link', { id }, { link: expect.stringContaining('token=') }],
  ];
  for (const [path, fields, reply] of changes) {
    site.skip(11 * 60_000);
    expect((await admin.post(path, { ...fields, code: codes.pop() }).expect(200)).body).toMatchObject(reply);
  }
  expect((await read('/admin/audit')).entries).toHaveLength(changes.length);
});
