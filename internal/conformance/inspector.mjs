// Runs the MCP inspector's checks of tool schemas.
import { spawnSync } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { scratch, tool } from './servers.mjs';

// inspect lists a server's tools under --strict, which exits with a failure if it finds an error.
// server is an entry of the inspector's mcpServers.
export function inspect(server, era, ...flags) {
  const config = join(scratch, 'inspector.json');
  writeFileSync(config, JSON.stringify({ mcpServers: { server } }));
  return spawnSync(tool('mcp-inspector'),
    ['--cli', '--config', config, '--server', 'server', '--protocol-era', era, '--method', 'tools/list', '--strict', ...flags],
    { encoding: 'utf8', maxBuffer: 1 << 28, env: { ...process.env, HOME: scratch, MCP_INSPECTOR_SECRET_STORE: 'memory' } });
}
