// Stands for the app's own users table, which keygait never sees. It is empty again at each start.
const { randomUUID } = require('node:crypto');
const bcrypt = require('bcrypt');

const COST = 10;
const table = new Map();

const findByName = (name) => [...table.values()].find((user) => user.name === name);

module.exports = {
  find: (id) => table.get(id),
  remove: (id) => table.delete(id),

  /** Gives nothing if the name is taken. */
  async create(name, password) {
    const user = { id: randomUUID(), name, hash: await bcrypt.hash(password, COST) };
    if (findByName(name)) return undefined;
    table.set(user.id, user);
    return user;
  },

  async check(name, password) {
    const user = findByName(name);
    return user && (await bcrypt.compare(String(password), user.hash)) ? user : undefined;
  },

  async setPassword(user, password) {
    user.hash = await bcrypt.hash(password, COST);
  },
};
