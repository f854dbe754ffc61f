import { expect, it, vi } from 'vitest';
import { quickHasher, startApp } from '../support/app.js';
import { browser, PASSWORD } from '../support/people.js';

// With more cores than libuv has threads, only the limit that is tested here holds hashes back.
vi.mock('node:os', async (original) => ({ ...(await original()), availableParallelism: () => 16 }));

// Read when the options' module loads.
vi.hoisted(() => vi.stubEnv('UV_THREADPOOL_SIZE', ''));

it("leaves one of libuv's four threads to the app by default", async () => {
  let [running, most] = [0, 0];
  let release = () => {};
  const released = new Promise((resolve) => (release = resolve));
  async function verify() {
    most = Math.max(most, ++running);
    await released;
    running -= 1;
    return false;
  }
  const site = await startApp({ hasher: { ...quickHasher, verify } });
  const signIns = Array.from({ length: 12 }, (_, i) =>
    browser(site)
      .post('/login', { username: `user${i}`, password: PASSWORD })
      .then(({ status }) => status),
  );
  await vi.waitFor(() => expect(running).toBeGreaterThanOrEqual(3), 20_000);
  // Time for one too many to start.
  await new Promise((resolve) => setTimeout(resolve, 300));
  release();
  expect(await Promise.all(signIns)).toEqual(Array(12).fill(401));
  expect(most).toBe(3);
});
