const express = require('express');
const { keygait } = require('keygait');
const { serveJob } = require('../job.cjs');

test('the main job runs', async () => {
  const auth = keygait({ database: 'jest.sqlite' });
  const app = express().use(auth);
  app.get('/account', auth.required, (req, res) => res.json(req.user));
  await serveJob(app, auth);
}, 60_000);
