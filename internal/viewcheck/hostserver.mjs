// Serves the host's page on loopback, and passes its MCP requests on to a server.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { buildSync } from 'esbuild';

const bundle = buildSync({ entryPoints: [join(import.meta.dirname, 'host.js')], bundle: true, format: 'esm', write: false });
const files = new Map([
  ['/', { type: 'text/html', body: readFileSync(join(import.meta.dirname, 'host.html')) }],
  ['/host.js', { type: 'text/javascript', body: bundle.outputFiles[0].text }],
]);

// forward spares the server CORS. Host and Origin go on as they came, so the server's own checks of them still hold.
function forward(incoming, reply, mcpURL) {
  const outgoing = request(mcpURL, { method: incoming.method, headers: incoming.headers }, (answer) => {
    reply.writeHead(answer.statusCode, answer.headers).flushHeaders();
    pipeline(answer, reply, () => {}); // either side may hang up
  });
  outgoing.on('error', (error) => {
    if (!reply.headersSent) reply.writeHead(502).end(`${mcpURL} does not answer: ${error.message}`);
  });
  incoming.pipe(outgoing);
}

// serveHost returns the host's origin, and a function that stops it. Port 0 is any free one.
export async function serveHost(mcpURL, port = 0) {
  const server = createServer((incoming, reply) => {
    const [path] = incoming.url.split('?');
    const file = files.get(path);
    if (path === '/mcp') forward(incoming, reply, mcpURL);
    else if (file) reply.writeHead(200, { 'Content-Type': `${file.type}; charset=utf-8` }).end(file.body);
    else reply.writeHead(404).end();
  });
  await once(server.listen(port, '127.0.0.1'), 'listening');
  return { origin: `http://127.0.0.1:${server.address().port}`, stop: () => server.close().closeAllConnections() };
}
