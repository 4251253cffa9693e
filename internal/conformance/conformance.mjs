// Runs the official suite against the fixture, for both revisions on one URL.
//
// The suite passes some scenarios on a server that has no fixtures at all, by
// skipping or by accepting any error. So a scenario counts here only if every
// check succeeded, and none was answered with "unknown tool" or "unknown prompt".
import { execFileSync, spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { build, scratch, start, tool } from './servers.mjs';

const expected = { '2025-11-25': 30, '2026-07-28': 37 };

function scoredScenarios(revision) {
  const listing = execFileSync(tool('conformance'), ['list', '--requirements', revision], { encoding: 'utf8' });
  const [, section] = listing.match(/Server scenarios[^\n]*\n([\s\S]*?)Client scenarios/);
  return [...section.matchAll(/^\s*- (\S+)/gm)].map(([, name]) => name);
}

function faultsOf(scenario, results) {
  const folder = readdirSync(results).find((name) => new RegExp(`^server-${scenario}-\\d{4}-`).test(name));
  const checks = folder ? JSON.parse(readFileSync(join(results, folder, 'checks.json'))) : [];
  const faults = checks
    .filter((check) => !['SUCCESS', 'INFO'].includes(check.status) || /unknown (tool|prompt)/.test(JSON.stringify(check)))
    .map((check) => `${check.id} ${check.status} ${check.errorMessage ?? 'without its fixture'}`);
  return checks.some((check) => check.status === 'SUCCESS') ? faults : [...faults, 'no check succeeded'];
}

const server = await start(build('internal/conformance/fixture'));
for (const [revision, count] of Object.entries(expected)) {
  const results = join(scratch, revision);
  const run = spawnSync(tool('conformance'), ['server', '--url', `${server.origin}/mcp`, '--requirements', revision, '-o', results]);
  const scenarios = scoredScenarios(revision);
  const passed = scenarios.filter((scenario) => {
    const faults = faultsOf(scenario, results);
    faults.forEach((fault) => console.log(`  ${scenario}: ${fault}`));
    return faults.length === 0;
  });
  console.log(`${revision}: ${passed.length} of ${scenarios.length} scored scenarios pass`);
  if (run.status !== 0 || passed.length !== count || scenarios.length !== count) {
    console.log(`${run.stdout}${run.stderr}`);
    process.exitCode = 1;
  }
}
await server.stop();
