// A second file, since Jest loads the native modules again for each.
const { exports: entryPoints } = require('keygait/package.json');

test('every entry point loads, and a database opens', async () => {
  for (const path of Object.keys(entryPoints)) expect(Object.keys(require(`keygait${path.slice(1)}`))).not.toEqual([]);
  const auth = require('keygait').keygait({ database: ':memory:' });
  await auth.ready;
  await auth.close();
}, 60_000);
