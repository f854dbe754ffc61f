import { TOTP } from 'otpauth';
import { tokenOf } from '../support/app.js';
import { browser, enrolAuthenticator, NEW_PASSWORD, PASSWORD, thief } from '../support/people.js';

const OWN_PASSWORD = 'mellow-Gannet 40 skewer';

/**
 * Someone who wants `owner`'s account, and has one of their own. They fill in a route's fields from what they have
 * `stolen`, from their own account, and from all that replies and their mail have told them.
 */
export async function newThief(site, owner, stolen) {
  const name = `thief${owner.user.id}`;
  const browsers = [browser(site, '203.0.113.7'), browser(site, '192.0.2.1')];
  await browsers[0].post('/register', { username: name, password: OWN_PASSWORD }).expect(201);
  const own = await enrolAuthenticator(site, browsers[0]);
  await browsers[0].post('/login', { username: name, password: OWN_PASSWORD }).expect(200);
  await browsers[0].post('/verify', { code: own.done.recoveryCodes[0], remember: true }).expect(200);
  const ownLink = tokenOf(await site.auth.accounts.reset(name));

  const type = stolen.rhythm ? owner.type : thief();
  const password = stolen.password ? PASSWORD : NEW_PASSWORD;
  const learnt = { secret: own.secret, codes: own.done.recoveryCodes.slice(1), phrase: 'unknown', signIns: [0] };
  const mails = () => site.mails.filter(({ username }) => stolen.mailbox && username === owner.username).reverse();
  const links = () => mails().flatMap(({ link }) => (link?.includes('token=') ? tokenOf(link) : []));

  function codes() {
    const timestamp = site.now();
    const guess = new TOTP({ secret: learnt.secret }).generate({ timestamp });
    // Six digits are right by luck a few times in a million.
    const lucky = owner.secret && new TOTP({ secret: owner.secret }).validate({ token: guess, timestamp, window: 2 });
    const mailed = mails().flatMap(({ code }) => code ?? []);
    return [...(stolen.codes ? owner.codes.slice(-2) : []), ...mailed, lucky ?? guess, learnt.codes[0], '-'].map(
      String,
    );
  }

  /** The values to choose from for each field. A repeated one is chosen more often. */
  const choices = () => ({
    username: [owner.username, owner.username, owner.username, owner.username.toUpperCase(), name],
    password: [password, password, password, password, OWN_PASSWORD],
    newPassword: [NEW_PASSWORD],
    text: [password, password, learnt.phrase],
    code: codes(),
    token: [...links(), ...links(), ownLink],
    email: ['thief@example.org'],
    factor: ['authenticator', 'authenticator', 'password', 'phrase'],
    device: ['keyboard', 'keyboard', 'touch'],
    consent: [true, true, true, false],
    remember: [true],
    at: learnt.signIns,
    id: [owner.user.id],
  });

  /** `dice` settles every choice, so that a failing sequence can be run again and shrunk. */
  async function send({ method, path, input }, dice) {
    const rolls = [...dice];
    const pick = (values) => values[rolls.pop() % values.length];
    const [client, offered, body] = [pick([0, 1, 1, 1].map((i) => browsers[i])), choices(), {}];
    for (const [field, schema] of Object.entries(input?.shape ?? {})) {
      const given = !schema.safeParse(undefined).success || pick([true, true, false]);
      if (given && offered[field]) body[field] = pick(offered[field]);
    }
    if (path === '/verify' && body.text) body.code = undefined;
    if (pick([true, true, false]) && (body.text ?? body.password)) body.sample = type(body.text ?? body.password);

    const reply = await (method === 'GET' ? client.get(path).query({ ...body, sample: '' }) : client.post(path, body));
    const { authenticator, recoveryCodes, phrase, signIns } = reply.body;
    learnt.secret = authenticator?.secret ?? learnt.secret;
    learnt.codes = recoveryCodes ?? learnt.codes;
    learnt.phrase = phrase ?? learnt.phrase;
    learnt.signIns = signIns?.map(({ at }) => at) ?? learnt.signIns;
    return reply;
  }

  return { browsers, send };
}
