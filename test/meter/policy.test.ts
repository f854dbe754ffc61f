import { describe, expect, test } from 'vitest';
import { checkMeterOptions, loadMeter } from '../../src/meter/index.js';

const meter = await loadMeter();
const codes = (verdict) => verdict.reasons.map(({ code }) => code);

describe('length', () => {
  test('a strong but short password is refused, is never called strong, and is told the minimum', () => {
    const verdict = meter.check('q7V#2mX~9');
    expect(verdict).toMatchObject({ acceptable: false, level: 'weak' });
    expect(codes(verdict)).toEqual(['too_short']);
    expect(verdict.reasons[0].advice).toContain('10');
  });

  test('is counted in code points after NFC, without trimming', () => {
    expect(codes(meter.check('🦊🚂🌵🎻🧲🍋🪐🧦🐙'))).toContain('too_short');
    expect(codes(meter.check('éxüqözñkã'.normalize('NFD')))).toContain('too_short');
    expect(codes(meter.check('q7V#2mX~9 '))).not.toContain('too_short');
    expect(codes(meter.check('한'.normalize('NFD').repeat(256)))).not.toContain('too_long');
  });

  test.each([257, 10_000_000])('%i characters are too many', (length) => {
    expect(codes(meter.check('x'.repeat(length)))).toEqual(['too_long']);
  });
});

describe('presets', () => {
  test('nist asks for 15 characters, and options go over a preset', async () => {
    expect(codes((await loadMeter({ preset: 'nist' })).check('x4Rt9pWq2LmZ'))).toEqual(['too_short']);
    expect((await loadMeter({ preset: 'nist', minLength: 12 })).check('x4Rt9pWq2LmZ').acceptable).toBe(true);
    expect((await loadMeter({ minGuessesLog10: 30 })).check('x4Rt9pWq2LmZ').acceptable).toBe(false);
  });

  test('paper fuses four modules by the published weights', async () => {
    const paper = await loadMeter({ preset: 'paper' });
    const { score, modules } = paper.check('x4Rt9pWq2LmZ');
    expect(Object.keys(modules)).toEqual(['blocklist', 'bruteForce', 'adaptive', 'hierarchical']);
    expect(score).toBeCloseTo((modules.adaptive + modules.hierarchical) / 2, 1);
    expect(score).toBeGreaterThan(9);
    expect(paper.check('password').score).toBeLessThan(0.5);
    expect(paper.check('kzqvhwmd').score).toBeLessThanOrEqual(1);
    expect(codes(paper.check('kzqvhwmd'))).toEqual(['brute_force']);
  });

  test.each([
    ['83057194620', '830571946203'],
    ['kzqvhwmd', 'kzqvhwmdr'],
    ['kzqvhw7', 'kzqvhwm7'],
    ['Kzqvh7', 'Kzqvhw7'],
  ])('brute force finds %s and not %s', (short, long) => {
    expect([short, long].map((password) => meter.check(password).modules.bruteForce)).toEqual([0, 10]);
  });
});

describe('banned words', () => {
  const load = () => loadMeter({ bannedWords: ['Acme', 'blue whale'] });

  test.each([
    'x4Rt9pACMEWq2LmZ',
    'x4Rt9p@cm3Wq2LmZ',
    'x4Rt9pemcaWq2LmZ',
    'x4Rt9p a.c.m.e Wq2LmZ',
    'x4Rt9p ácmé Wq2',
    'kiosk blue-whale tundra fiddle',
  ])('refuse %s', async (password) => expect(codes((await load()).check(password))).toEqual(['banned_word']));

  test('are not found across the ends of other words', async () => {
    expect((await load()).check('tundra lilac meadow kiosk').acceptable).toBe(true);
  });
});

describe('bad input', () => {
  test.each([
    [{ minlength: 12 }, /"minlength".*minLength/],
    [{ preset: 'strict' }, /'default', 'nist', 'paper'/],
    [{ minLength: '12' }, /whole number/],
    [{ minLength: 300 }, /maxLength 256/],
    [{ minGuessesLog10: 1e10 }, /power of ten/],
    [{ minGuessesLog10: Number.NaN }, /power of ten/],
    [{ bannedWords: 'acme' }, /a list/],
    [{ siteWords: [''] }, /none empty/],
    [{ preset: 'paper', siteWords: ['acme'] }, /bannedWords/],
    ['nist', /object/],
    [null, /object/],
  ])('the options %j are refused with the fix', async (options, fix) => {
    expect(() => checkMeterOptions(options)).toThrow(fix);
    await expect(loadMeter(options)).rejects.toMatchObject({ code: 'invalid_option' });
  });

  test.each([[undefined], [12345678901], [['a']], ['fine', { context: 'ada' }], ['fine', { context: [7] }]])(
    'check(%j) throws',
    (...input) => {
      expect(() => meter.check(...input)).toThrow(expect.objectContaining({ code: 'invalid_request' }));
    },
  );
});
