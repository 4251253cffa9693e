// Builds and starts the Go programs that the checks talk to.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join } from 'node:path';
import { createInterface } from 'node:readline';

const root = join(import.meta.dirname, '..', '..');

export const scratch = mkdtempSync(join(tmpdir(), 'mcproc-'));
process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));

// tool returns the path of a program from package.json.
export const tool = (name) => join(import.meta.dirname, 'node_modules', '.bin', name);

// build compiles the main package in a folder of the repository.
export function build(folder) {
  const binary = join(scratch, basename(folder));
  execFileSync('go', ['build', '-o', binary, '.'], { cwd: join(root, folder), stdio: 'inherit' });
  return binary;
}

// start runs a server, and returns the origin of the first URL that it prints.
// stop resolves to its exit code.
export async function start(binary, args = [], env = {}) {
  const child = spawn(binary, args, { env: { ...process.env, ...env }, stdio: ['ignore', 'pipe', 'ignore'] });
  process.on('exit', () => child.kill());
  for await (const line of createInterface(child.stdout)) {
    const [origin] = line.match(/http:\/\/127\.0\.0\.1:\d+/) ?? [];
    if (origin) {
      return { origin, stop: async () => child.kill() && (await once(child, 'exit'))[0] };
    }
  }
  throw new Error(`${binary} ended before it printed a URL`);
}
