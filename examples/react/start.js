// Serves the API on one port and the pages on another, as a bundler's development server would.
import { fileURLToPath } from 'node:url';
import { context } from 'esbuild';
import { createApi } from './api.js';

const apiPort = Number(process.env.PORT ?? 3000);
const webPort = Number(process.env.WEB_PORT ?? 5173);
const webOrigin = `http://localhost:${webPort}`;

const pages = await context({
  absWorkingDir: fileURLToPath(new URL('src', import.meta.url)),
  entryPoints: ['index.html', 'app.jsx'],
  loader: { '.html': 'copy' },
  outdir: 'out',
  write: false,
  bundle: true,
  jsx: 'automatic',
  define: { API_ORIGIN: JSON.stringify(`http://localhost:${apiPort}`) },
});
await pages.serve({ host: 'localhost', port: webPort });

createApi(webOrigin).listen(apiPort, 'localhost', () => console.log(`Open ${webOrigin}`));
