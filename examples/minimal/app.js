import express from 'express';
import { keygait } from 'keygait';

const port = process.env.PORT ?? 3000;
const auth = keygait();
const app = express();

app.use(auth);
app.get('/', auth.required, (req, res) => res.json(req.user));

await auth.ready;
app.listen(port, 'localhost', () => console.log(`Open http://localhost:${port}`));
