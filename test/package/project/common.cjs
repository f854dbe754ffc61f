const express = require('express');
const { keygait } = require('keygait');
const { serveJob } = require('./job.cjs');

const auth = keygait({ database: 'data/common.sqlite' });
const app = express().use(auth);
app.get('/account', auth.required, (req, res) => res.json(req.user));
serveJob(app, auth);
