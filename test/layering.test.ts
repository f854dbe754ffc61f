import { readdirSync, readFileSync } from 'node:fs';
import { posix } from 'node:path';
import { expect, it } from 'vitest';

/** Imports point down this list. `wiring` and `base` are the files at the top of src/. */
const LAYERS = [
  'cli',
  'testing',
  'wiring',
  'http',
  'admin',
  'flow',
  'factors',
  'accounts',
  'store',
  'languages',
  'evaluate',
  'browser',
  'meter',
  'rhythm',
  'base',
];

const layerOf = (file) =>
  file.includes('/') ? file.split('/')[0] : /^(errors|package-file|time)\./.test(file) ? 'base' : 'wiring';

const imports = readdirSync('src', { recursive: true })
  .filter((file) => file.endsWith('.ts'))
  .flatMap((path) => {
    const file = path.replaceAll('\\', '/');
    const found = readFileSync(`src/${file}`, 'utf8').matchAll(
      /^(?:import|export)( type)?\b[^;']*'([^']+)';|import\('([^']+)'\)/gm,
    );
    return [...found].map(([, typeOnly, named, lazy]) => {
      const target = named ?? lazy;
      const targetFile = target.startsWith('.') && posix.join(posix.dirname(file), target).replace(/\.js$/, '.ts');
      return {
        file,
        target,
        targetFile,
        typeOnly,
        from: layerOf(file),
        to: targetFile ? layerOf(targetFile) : undefined,
      };
    });
  });

const offenders = (test) => imports.filter(test).map(({ file, target }) => `${file} imports ${target}`);

it('has a layer for every file, and finds imports in each', () => {
  expect(new Set(imports.map(({ from }) => from))).toEqual(new Set(LAYERS));
});

it('imports only downward', () => {
  expect(offenders(({ from, to }) => to && from !== 'browser' && LAYERS.indexOf(to) < LAYERS.indexOf(from))).toEqual(
    [],
  );
});

it('has no import circle, of types either', () => {
  const circles = [];
  const cleared = new Set();
  function visit(file, path) {
    if (path.includes(file)) return void circles.push([...path.slice(path.indexOf(file)), file].join(' > '));
    if (cleared.has(file)) return;
    for (const { targetFile } of imports.filter((each) => each.file === file && each.targetFile))
      visit(targetFile, [...path, file]);
    cleared.add(file);
  }
  for (const { file } of imports) visit(file, []);
  expect(circles).toEqual([]);
});

it('shares only types between the browser and the rest', () => {
  expect(offenders(({ from, to, typeOnly }) => to && (from === 'browser') !== (to === 'browser') && !typeOnly)).toEqual(
    [],
  );
});

it('keeps the meter and the rhythm apart', () => {
  expect(offenders(({ from, to }) => from === 'meter' && to === 'rhythm')).toEqual([]);
});

it('keeps Express out of everything below the HTTP layer', () => {
  const below = LAYERS.slice(LAYERS.indexOf('admin'));
  expect(offenders(({ from, target }) => below.includes(from) && /^(express|passport|ws$)/.test(target))).toEqual([]);
});
