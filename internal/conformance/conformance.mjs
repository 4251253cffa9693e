// Runs the official suite against the fixture, for both revisions on one URL.
//
// The suite passes some scenarios on a server that has no fixtures at all, by
// skipping or by accepting any error. So a scenario counts here only if every
// check succeeded, and none was answered with "unknown tool" or "unknown prompt".
import { execFileSync, spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { build, scratch, start, tool } from './servers.mjs';

const scoredCounts = { '2025-11-25': 30, '2026-07-28': 37 };

// The suite runs an extension's scenarios with this revision, but they never affect its
// exit code. Each is listed with its number of checks, since some leave checks out
// when a step goes wrong. tasks-status-notifications is missing: it always skips itself.
const tasksRevision = '2026-07-28';
const taskCheckCounts = {
  'tasks-capability-negotiation': 5,
  'tasks-dispatch-and-envelope': 9,
  'tasks-lifecycle': 9,
  'tasks-mrtr-composition': 2,
  'tasks-mrtr-input': 4,
  'tasks-request-headers': 5,
  'tasks-request-state-removal': 3,
  'tasks-required-task-error': 3,
  'tasks-wire-fields': 4,
};

function scoredScenarios(revision) {
  const listing = execFileSync(tool('conformance'), ['list', '--requirements', revision], { encoding: 'utf8' });
  const [, section] = listing.match(/Server scenarios[^\n]*\n([\s\S]*?)Client scenarios/);
  return [...section.matchAll(/^\s*- (\S+)/gm)].map(([, name]) => name);
}

function checksOf(scenario, results) {
  const folder = readdirSync(results).find((name) => new RegExp(`^server-${scenario}-\\d{4}-`).test(name));
  return folder ? JSON.parse(readFileSync(join(results, folder, 'checks.json'))) : [];
}

// passes prints a scenario's faults, and reports whether it has none.
function passes(scenario, results, fewestChecks = 1) {
  const checks = checksOf(scenario, results);
  const faults = checks
    .filter((check) => !['SUCCESS', 'INFO'].includes(check.status) || /unknown (tool|prompt)/.test(JSON.stringify(check)))
    .map((check) => `${check.id} ${check.status} ${check.errorMessage ?? 'without its fixture'}`);
  const succeeded = checks.filter((check) => check.status === 'SUCCESS').length;
  if (succeeded < fewestChecks) {
    faults.push(`${succeeded} checks succeeded, and at least ${fewestChecks} must`);
  }
  faults.forEach((fault) => console.log(`  ${scenario}: ${fault}`));
  return faults.length === 0;
}

function scoredScenariosPass(revision, results) {
  const scenarios = scoredScenarios(revision);
  const passed = scenarios.filter((scenario) => passes(scenario, results));
  console.log(`${revision}: ${passed.length} of ${scenarios.length} scored scenarios pass`);
  return passed.length === scenarios.length && scenarios.length === scoredCounts[revision];
}

function taskScenariosPass(results) {
  const scenarios = Object.keys(taskCheckCounts);
  const passed = scenarios.filter((scenario) => passes(scenario, results, taskCheckCounts[scenario]));
  const checks = passed.flatMap((scenario) => checksOf(scenario, results));
  console.log(`tasks extension: ${passed.length} of ${scenarios.length} scenarios pass, with ${checks.length} checks`);
  return passed.length === scenarios.length;
}

const server = await start(build('internal/conformance/fixture'));
for (const revision of Object.keys(scoredCounts)) {
  const results = join(scratch, revision);
  const run = spawnSync(tool('conformance'), ['server', '--url', `${server.origin}/mcp`, '--requirements', revision, '-o', results]);
  const verdicts = [run.status === 0, scoredScenariosPass(revision, results)];
  if (revision === tasksRevision) {
    verdicts.push(taskScenariosPass(results));
  }
  if (verdicts.includes(false)) {
    console.log(`${run.stdout}${run.stderr}`);
    process.exitCode = 1;
  }
}
await server.stop();
