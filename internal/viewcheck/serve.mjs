// make view: serves the host for a person to open. It shows the planets example, or the server at --url.
import { parseArgs } from 'node:util';
import { build, start } from '../conformance/servers.mjs';
import { serveHost } from './hostserver.mjs';

// An ordinary exit stops the example too.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit());

async function startPlanets() {
  const { origin } = await start(build('examples/planets'), ['-addr', '127.0.0.1:0', '-db', ':memory:']);
  return `${origin}/mcp`;
}

try {
  const { values } = parseArgs({ options: { url: { type: 'string' }, port: { type: 'string', default: '8090' } } });
  if (values.url !== undefined && URL.parse(values.url)?.protocol !== 'http:') {
    throw new Error(`--url is "${values.url}"; write it like http://127.0.0.1:8080/mcp`);
  }
  const mcpURL = values.url ?? await startPlanets();
  const { origin } = await serveHost(mcpURL, Number(values.port));
  console.log(`Open ${origin} to see the views of ${mcpURL}. Stop with Ctrl-C.`);
} catch (error) {
  console.error(`${error.message}\nUsage: make view ARGS='[--url URL] [--port PORT]'`);
  process.exit(1);
}
