import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { ERROR_STATUS } from '../src/errors.js';

const pages = [
  ...readdirSync('.'),
  'examples/README.md',
  ...readdirSync('docs', { recursive: true }).map((name) => `docs/${name}`),
].filter((name) => name.endsWith('.md'));

const proseOf = (page) => readFileSync(page, 'utf8').replace(/^```[\s\S]*?^```/gm, '');
const anchorsOf = (page) =>
  [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\d _-]/gu, '')
      .replaceAll(' ', '-'),
  );

it('has no link to a missing file or heading', () => {
  const links = pages.flatMap((page) =>
    [...proseOf(page).matchAll(/\]\((?!https?:|mailto:)([^)#]*)#?([^)]*)\)/g)].map(([, path, anchor]) => ({
      page,
      target: path ? join(dirname(page), path) : page,
      anchor,
    })),
  );
  expect(links.length).toBeGreaterThan(pages.length);
  expect(
    links.filter(({ target, anchor }) => !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor))),
  ).toEqual([]);
});

it('lists every page in the README', () => {
  const readme = readFileSync('README.md', 'utf8');
  expect(pages.filter((page) => page.startsWith('docs/') && !readme.includes(`(${page}`))).toEqual([]);
});

it('lists every error code that a client can get', () => {
  const reference = readFileSync('docs/reference/http.md', 'utf8');
  expect(Object.keys(ERROR_STATUS).filter((code) => !reference.includes(`\`${code}\``))).toEqual(['invalid_file']);
});
