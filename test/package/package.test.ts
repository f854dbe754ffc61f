import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { buildSync } from 'esbuild';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { lacks, startProcess } from '../support/servers.js';
import { createProject, fetchInstallers, ROOT, release, shellIn } from './install.js';
import { runJob } from './project/job.cjs';

const INSTALL_MS = 900_000;
/** What release 0.1 brought. */
const MAX_PACKAGES = 179;
const STRICT = ['--strict', '--exactOptionalPropertyTypes', '--module', 'nodenext', '--target', 'es2022'];

const needs = { 'KEYGAIT_TEST_PACKAGE=1, since it installs from the registry': process.env.KEYGAIT_TEST_PACKAGE };

async function expectDemo({ cwd, env }, program, ...args) {
  const isUp = (output) => expect(output).toContain('invite=');
  const demo = await startProcess(program, [...args, '--port', '0'], isUp, { cwd, env, detached: true });
  // npm does not pass a signal on through its shell.
  onTestFinished(() => void process.kill(-demo.child.pid, 'SIGKILL'));
  await runJob(/http:\S+/.exec(demo.output())[0]);
}

describe.skipIf(lacks('the installed package', needs))('the package', { timeout: INSTALL_MS }, () => {
  let [folder, released, installers] = [];
  let projects = 0;
  const install = (installer, more = {}) =>
    createProject(join(folder, `project-${++projects}`), installers[installer], {
      keygait: `file:${released.tarball}`,
      express: '5',
      ...more,
    });

  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), 'keygait-package-'));
    [released, installers] = await Promise.all([release(folder), fetchInstallers(folder)]);
  }, INSTALL_MS);
  afterAll(() => rmSync(folder, { recursive: true, force: true }), INSTALL_MS);

  it('is clean to publint, and holds no sources, tools, tests or secrets', async () => {
    const { run } = shellIn(ROOT);
    expect(await run('npx', 'publint', 'run', '--strict', released.tarball)).toContain('All good');
    const files = (await run('tar', '-tzf', released.tarball)).trim().split('\n');
    expect(files).toEqual(expect.arrayContaining(['package/LICENSE', 'package/dist/index.js.map']));
    const unwanted = /^package\/(src|tools|test|bench)\/|node_modules|\.sqlite|\.keygait|(?<!\.d)\.ts$/;
    expect(files.filter((file) => unwanted.test(file))).toEqual([]);
  });

  it('serves the demo from a clone where no install script has run', async () => {
    rmSync(join(released.clone.cwd, 'dist'), { recursive: true });
    await expectDemo(released.clone, 'npm', 'start', '--');
  });

  it.each(['npm', 'pnpm', 'Yarn 1', 'Yarn 4'])(
    'runs the main job, imported and required, when %s installs it with no script',
    async (installer) => {
      const project = await install(installer);
      for (const file of ['esm.mjs', 'common.cjs'])
        expect(await project.node(file)).toBe(`passed on ${process.version}\n`);
    },
  );

  it('runs the main job when installed from git, beside Express 4', async () => {
    const more = { keygait: released.git, express: '4', '@types/express': '4', typescript: '5' };
    const project = await install('npm with scripts', more);
    await project.run('npx', 'tsc', ...STRICT, 'typed.mts');
    expect(await project.node('typed.mjs')).toContain('passed');
  });

  describe('in a project of its own', () => {
    let [project, installed] = [];
    beforeAll(async () => {
      project = await install('npm');
      installed = (await project.run('npm', 'ls', '--all', '--parseable')).trim().split('\n').slice(1);
      const tools = ['jest@30', 'typescript@5'];
      await project.run(...installers.npm.install, ...tools);
    }, INSTALL_MS);

    it(`brings at most ${MAX_PACKAGES} packages, one of them native`, () => {
      console.info(`${installed.length} packages, with Express and keygait itself`);
      const lock = JSON.parse(readFileSync(join(project.cwd, 'package-lock.json'), 'utf8'));
      expect(Object.keys(lock.packages)).toContain('node_modules/@simplewebauthn/server');
      expect(installed.length).toBeLessThanOrEqual(MAX_PACKAGES);
      const isNative = (path) => readdirSync(path, { recursive: true }).some((file) => file.endsWith('.node'));
      const native = installed.filter((path) => existsSync(path) && isNative(path));
      expect(native.map((path) => path.split('node_modules/').at(-1)).sort()).toEqual(['argon2']);
    });

    it('has every file that its Markdown links to', () => {
      const root = join(project.cwd, 'node_modules/keygait');
      const pages = readdirSync(root, { recursive: true }).filter((file) => /^(?!node_modules).*\.md$/.test(file));
      expect(pages).toContain('docs/guides/deploying.md');
      const broken = pages.flatMap((page) =>
        [...readFileSync(join(root, page), 'utf8').matchAll(/\]\((?!\w+:)([^)#\s]+)/g)]
          .filter(([, target]) => !existsSync(join(root, dirname(page), target)))
          .map(([, target]) => `${page}: ${target}`),
      );
      expect(broken).toEqual([]);
    });

    it('runs the main job from strict TypeScript, with req.user typed', async () => {
      await project.run('npx', 'tsc', ...STRICT, 'typed.mts');
      expect(await project.node('typed.mjs')).toContain('passed');
    });

    it("takes the type of the app's own user, in TypeScript 5 and in the checkout's", async () => {
      for (const tsc of ['node_modules/.bin/tsc', join(ROOT, 'node_modules/.bin/tsc')]) {
        expect(await project.run(tsc, ...STRICT, '--noEmit', 'own-user.cts')).toBe('');
      }
    });

    it("loads every entry point, and runs the main job, under Jest's defaults", async () => {
      const { numPassedTests } = JSON.parse(await project.run('npx', 'jest', '--runInBand', '--json', '--silent'));
      expect(numPassedTests).toBe(2);
    });

    it.each(['cjs', 'esm'])('runs beside a %s bundle, and says so from inside one', async (format) => {
      // Express itself needs this line in an ES module bundle.
      const js = "import { createRequire } from 'node:module'; const require = createRequire(import.meta.url);";
      const outfile = join(project.cwd, 'bundle', format === 'esm' ? 'app.mjs' : 'app.cjs');
      const options = {
        entryPoints: [join(project.cwd, 'common.cjs')],
        bundle: true,
        platform: 'node',
        format,
        outfile,
      };
      const bundle = (external) => buildSync({ ...options, external, banner: format === 'esm' ? { js } : {} });
      bundle([]);
      await expect(project.node(outfile)).rejects.toThrow('keygait cannot run inside a bundle');
      bundle(['keygait']);
      rmSync(join(project.cwd, 'data'), { recursive: true, force: true });
      expect(await project.node(outfile)).toContain('passed');
    });

    it('serves npx keygait demo', () => expectDemo(project, 'npx', 'keygait', 'demo'));
  });
});
