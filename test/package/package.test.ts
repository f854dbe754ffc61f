import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { lacks, startProcess } from '../support/servers.js';
import { install, ROOT, release, shellIn } from './install.js';
import { runJob } from './project/job.cjs';

const INSTALL_MS = 900_000;
const STRICT = ['--strict', '--exactOptionalPropertyTypes', '--module', 'nodenext', '--target', 'es2022'];

const thisNode = dirname(process.execPath);
/** Folders that each hold another release's `node` and `npm`. */
const otherNodes = process.env.KEYGAIT_TEST_NODES?.split(delimiter).filter(Boolean) ?? [];
const needs = { 'KEYGAIT_TEST_PACKAGE=1, since it installs from the registry': process.env.KEYGAIT_TEST_PACKAGE };

describe.skipIf(lacks('the installed package', needs))('the package', { timeout: 180_000 }, () => {
  let [folder, released] = [];
  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), 'keygait-package-'));
    released = await release(folder);
  }, INSTALL_MS);
  afterAll(() => rmSync(folder, { recursive: true, force: true }), INSTALL_MS);

  it('is clean to publint, and holds no sources, tests or secrets', async () => {
    const run = shellIn(ROOT);
    expect(await run('npx', 'publint', 'run', '--strict', released.tarball)).toContain('All good');
    const files = (await run('tar', '-tzf', released.tarball)).trim().split('\n');
    expect(files).toContain('package/LICENSE');
    expect(
      files.filter((file) => /^package\/(src|test|bench|examples)\/|\.sqlite|\.keygait|(?<!\.d)\.ts$/.test(file)),
    ).toEqual([]);
  });

  it.skipIf(lacks('other releases of Node', { KEYGAIT_TEST_NODES: otherNodes.length }))(
    'is tried on Node 20, 22 and 24',
    async () => {
      const versions = await Promise.all(
        [thisNode, ...otherNodes].map((each) => shellIn(ROOT)(join(each, 'node'), '-v')),
      );
      expect(versions.map((version) => version.split('.')[0])).toEqual(expect.arrayContaining(['v20', 'v22', 'v24']));
    },
  );

  describe.each([
    { from: 'git', node: thisNode, express: 4 },
    ...[thisNode, ...otherNodes].map((node) => ({ from: 'tarball', node, express: 5 })),
  ])('from $from, beside Express $express, on $node', ({ from, node, express }) => {
    let [project, passed] = [];
    beforeAll(async () => {
      const packages = [released[from], `express@${express}`, `@types/express@${express}`, 'typescript@5'];
      project = await install(folder, `${from}-${otherNodes.indexOf(node) + 1}`, node, packages);
      passed = `passed on ${await shellIn(ROOT)(join(node, 'node'), '-v')}`;
    }, INSTALL_MS);

    it.each(['esm.mjs', 'common.cjs'])('runs the main job from %s', async (file) => {
      expect(await project.run('node', file)).toBe(passed);
    });

    it('runs the main job from strict TypeScript, with req.user typed', async () => {
      await project.run('npx', 'tsc', ...STRICT, 'typed.mts');
      expect(await project.run('node', 'typed.mjs')).toBe(passed);
    });

    it("takes the type of the app's own user, in TypeScript 5 and in the checkout's", async () => {
      for (const tsc of ['node_modules/.bin/tsc', join(ROOT, 'node_modules/.bin/tsc')]) {
        expect(await project.run(tsc, ...STRICT, '--noEmit', 'own-user.cts')).toBe('');
      }
    });

    it('serves npx keygait demo', async () => {
      const { cwd, env } = project;
      const isUp = (output) => expect(output).toContain('invite=');
      const demo = await startProcess('npx', ['keygait', 'demo', '--port', '0'], isUp, { cwd, env, detached: true });
      // npx does not pass a signal on through its shell.
      onTestFinished(() => void process.kill(-demo.child.pid, 'SIGKILL'));
      await runJob(/http:\S+/.exec(demo.output())[0]);
    });
  });
});
