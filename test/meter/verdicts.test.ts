import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { loadMeter, REASONS } from '../../src/meter/index.js';

const meter = await loadMeter();
const codes = (password, context?) => meter.check(password, { context }).reasons.map(({ code }) => code);
const runs = { seed: 20_17, numRuns: 300 };

describe('a weak password is refused with the reason that fits', () => {
  const kinds = {
    common_password: ['password123', 'Iloveyou123', '1234567890'],
    repeat: [
      'otter otter otter',
      'Qp3$Qp3$Qp3$Qp3$',
      'hhhjjjrrrwwwmmm',
      '😀'.repeat(12),
      'vole'.repeat(60),
      'Lantern#LANTERN',
    ],
    sequence: [
      'c d e f g h i j k',
      'z.y.x.w.v.u.t',
      'five six seven eight nine',
      'eins zwei drei vier',
      'g4h5i6j7k8l9',
      'αβγδεζηθικλ77',
      '1.7320508075688772935274',
    ],
    keyboard_walk: [
      '4rfv%TGB6yhn&UJM',
      'wertzuiopsdfghj',
      'zertyuiopqsdfghj',
      'цукенгшщзфывап',
      'e r t y u i o p',
      'qwfpgjluy;12',
      'ㅁㄴㅇㄹㅎㅗㅓㅏㅣ12',
      'qetuoadgjl7',
    ],
    common_parts: ['shadow football', 'dragon monkey shadow'],
    stock_phrase: [
      'winter is coming!',
      'One small step for man',
      'live long & prosper',
      'мороз и солнце',
      'thewoodsarelovelyda',
    ],
    common_words: ['we went to the house', 'it is time to go', 'я тебя очень люблю', 'ichwillnachhausegehen'],
    disguised_word: [
      'Adm1n1str@t0r77',
      'ylfrettub482',
      'strawbzrry482',
      'ch0c0l@t3-482',
      'm1o2n3k4e5y6',
      'd!r@a#g$o%n^',
    ],
    date: [
      'Arsenal*1886',
      'Jessica_12051988',
      'Thomas.1975.08.23',
      'January 1st 2027',
      'Siemens#Herbst#26',
      'IkeaQ3_2027!',
    ],
    name: ['Wojciechowski9', 'MyCatTibbles19'],
    common_ending: ['Marmalade@2027!'],
    email_or_url: [
      'peter.novak84@outlook.com',
      'info@spiegel.de',
      'https://en.wikipedia.org/wiki',
      'www.bbc.co.uk/news',
    ],
  };
  for (const [code, passwords] of Object.entries(kinds)) {
    test.each(passwords)(`${code}: %s`, (password) => expect(codes(password)).toContain(code));
  }

  test.each([
    'пароль123456',
    '我爱你我爱你1314',
    'パスワード12345',
    'كلمةالسر1234',
    'Eichhörnchen1',
    'ＳＵＮＳＨＩＮＥ２０２０',
    'pаsswоrd1234',
    `monkey${'\u200b'.repeat(20)}`,
  ])('whatever its script: %s', (password) => expect(meter.check(password).acceptable).toBe(false));

  test.each([
    ['Russian', 'ghbdtnvbh2024'],
    ['Korean', 'dnflrkwhr2024'],
    ['Zhuyin', 'vu,4vu,4su3123'],
    ['pinyin', 'laopowoaini520'],
    ['romanised Russian', 'Pozhaluysta123!'],
    ['Japanese', 'nekodaisuki1990'],
    ['Hindi', 'pyarimaa@2024'],
    ['Arabic', 'noorhayati123'],
    ['Swahili', 'mungunimwema1'],
  ])('when it is %s typed on a Latin keyboard: %s', (_, password) => {
    expect(meter.check(password).acceptable).toBe(false);
  });

  test('when it is a leaked password with one more character', () => {
    // Passwords that only a list could know.
    for (const password of ['zvzxae96a5k8', 'yt3fdb5bvj7nm']) {
      for (const changed of [`${password}x`, `7${password}`]) expect(codes(changed)).toContain('common_password');
    }
  });

  test("when a recipe holds the user's details, with that reason first", () => {
    expect(codes('Krellnerwerk_Winter_2026!', ['ada@krellnerwerk.example'])).toEqual(['personal_details', 'date']);
  });

  test.each(['TobiasKrellner1984', 'krellner_tobias##', 'renllerksaibot42', 'T0b1@sKr3lln3r'])(
    "from the user's details: %s",
    (password) => {
      expect(meter.check(password).acceptable).toBe(true);
      expect(codes(password, ['tobias.krellner@example.com', undefined])).toContain('personal_details');
    },
  );

  test("from the site's words, which do not spoil a strong rest", async () => {
    const site = await loadMeter({ siteWords: ['Quillhaven'] });
    expect(meter.check('qu1llh4v3n2026').acceptable).toBe(true);
    expect(site.check('qu1llh4v3n2026').reasons[0].code).toBe('site_word');
    expect(site.check('quillhaven-7hGx2PzL9wKd').acceptable).toBe(true);
  });

  test("with a reason that tells the site's words from the user's details", () => {
    const known = { context: ['tobias.krellner'], siteWords: ['Quillhaven', null, 'amber lanterns drift north'] };
    const firstCode = (password) => meter.check(password, known).reasons[0].code;
    expect(firstCode('Quillhaven2026')).toBe('site_word');
    expect(firstCode('amber lanterns drift north')).toBe('site_word');
    expect(firstCode('TobiasKrellner1984')).toBe('personal_details');
  });
});

describe('a strong password is accepted', () => {
  test.each([
    'copper lantern mosaic drift',
    'TurnipGalaxyFerretBolt',
    'my aunt juggles nine wet turnips',
    'облако вилка барсук трамвай',
    '傘電車狐醤油雲鍵盤林檎砂',
    'قمر طاولة برتقال مفتاح نهر',
    '604918273551093846275019384',
    'qwerty-7hGx2PzL9wKd4n',
    'x8kq3vw7zp2rj9m@outlook.com',
    'ada@vqzkjxwpfhtrmbd.org',
    'Summer2026-7hGx2PzL9wKd',
    'w4q9z2k7x5v1j8r3',
    'ilove7hGx2PzL9wKd',
    'yakor chernila vorobey lopata',
  ])('%s', (password) => expect(meter.check(password)).toMatchObject({ acceptable: true, reasons: [] }));

  test('when it is drawn at random', async () => {
    const character = fc.noBias(fc.constantFrom(...'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789'));
    const drawn = await fc.sample(fc.noBias(fc.string({ unit: character, minLength: 12, maxLength: 12 })), {
      ...runs,
      numRuns: 5000,
    });
    expect(drawn.filter((password) => !meter.check(password).acceptable)).toEqual([]);
  });
});

test('a long password gets a verdict, however it is built to make a pattern backtrack', async () => {
  const lenient = await loadMeter({ maxLength: 4096 });
  for (const unit of ['a.', 'a@', 'a1', 'www.', 'may20', '1.', 'the']) {
    for (const length of [128, 4096])
      expect(lenient.check(unit.repeat(length).slice(0, length)).acceptable).toBe(false);
  }
});

test('a long password tops the scale, unless it is known or all padding', () => {
  const long = 'x4Rt9pWq2LmZvbnqhzkdwpxmrtlg9c2e7b41d08f6a35be71c940fG7kP2vN9Zk83vQp1xRw7';
  expect(meter.check(long)).toMatchObject({ acceptable: true, guessesLog10: 30 });
  expect(codes(long, [long])).toContain('personal_details');
  expect(codes([...'abcdefghijklmnop'].map((letter) => letter.repeat(6)).join(''))).toContain('repeat');
});

test('modules show their parts', () => {
  expect(meter.check('password').modules).toMatchObject({ blocklist: 0, bruteForce: 0 });
  expect(meter.check('passw0rd').modules.blocklist).toBe(0);
  const { modules } = meter.check('hedgehogs19870412');
  expect(modules).toMatchObject({ blocklist: 10, bruteForce: 10, rank: 10, walks: 10, personal: 10 });
  expect(modules.dates).toBeCloseTo(10 * (9 / 17), 1);
  expect(modules.words).toBeCloseTo(10 * (8 / 17), 1);
});

test('any text gets a consistent verdict, the same each time, in fixed words', async () => {
  const unit = fc.oneof(
    fc.string({ unit: 'binary', maxLength: 3 }),
    fc.constantFrom('a', '12', ' ', 'love', '\ud800', '\x01', 'İ'),
  );
  const messages = Object.values(REASONS).map(({ message }) => message);
  const property = fc.property(fc.string({ unit, maxLength: 40 }), fc.string({ unit }), (password, other) => {
    const verdict = meter.check(password);
    meter.check(other, { context: [password] });
    expect(meter.check(password)).toEqual(verdict);
    expect(verdict.acceptable).toBe(verdict.reasons.length === 0);
    expect(verdict.acceptable).toBe(!verdict.level.includes('weak'));
    expect(Number.isFinite(verdict.guessesLog10) && verdict.guessesLog10 >= 0).toBe(true);
    for (const score of [verdict.score, ...Object.values(verdict.modules)])
      expect(score >= 0 && score <= 10).toBe(true);
    for (const { message } of verdict.reasons) expect(messages).toContain(message);
  });
  await fc.assert(property, runs);
});
