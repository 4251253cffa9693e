// Checks the tools that fromhttp makes of OpenAPI documents: one of ours, and
// each in the folder that MCPROC_OPENAPI_DIR names.
import assert from 'node:assert/strict';
import { readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { test } from 'node:test';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { inspect } from './inspector.mjs';
import { build } from './servers.mjs';

const command = build('internal/conformance/openapifixture');
const library = join(import.meta.dirname, 'openapifixture', 'library.yaml');

// The eras differ only in their output schemas.
const modes = [
  { name: 'inputs', era: 'modern', flags: [] },
  { name: 'with outputs, modern', era: 'modern', flags: ['-outputs'] },
  { name: 'with outputs, legacy', era: 'legacy', flags: ['-outputs'] },
];

// check fails if the inspector finds an error, or if too few operations became tools.
// Warnings are counted only, since a document may truly leave a value untyped.
function check(t, document, { era, flags }) {
  const run = inspect({ command, args: [...flags, document] }, era, '--format', 'json');
  assert.equal(run.status, 0, run.stderr + run.stdout.slice(-2000));
  const { result: { tools }, schemaFindings = [] } = JSON.parse(run.stdout);
  const [, operations, milliseconds] = run.stderr.match(/loaded (\d+) operations in (\d+) ms/);
  assert.ok(tools.length > 0 && tools.length >= 0.98 * operations, `${tools.length} tools of ${operations}:\n${run.stderr}`);

  const schemas = tools.flatMap((tool) => [tool.inputSchema, tool.outputSchema]).filter(Boolean);
  const bytes = schemas.reduce((sum, schema) => sum + Buffer.byteLength(JSON.stringify(schema)), 0);
  const findings = Object.groupBy(schemaFindings.flatMap((tool) => tool.findings), (finding) => finding.rule);
  const warnings = Object.entries(findings).map(([rule, list]) => `${list.length} ${rule}`).join(', ') || 'none';
  t.diagnostic(`${tools.length} tools of ${operations}, in ${milliseconds} ms; ${bytes} bytes of schemas; warnings: ${warnings}`);
}

for (const mode of modes) {
  test(`the inspector finds no error in our document, ${mode.name}`, (t) => check(t, library, mode));
}

test('a TypeScript client calls an imported tool', async (t) => {
  const client = new Client({ name: 'interop', version: '1' });
  await client.connect(new StdioClientTransport({ command, args: [library], stderr: 'ignore' }));
  t.after(() => client.close());

  const body = { title: 'Émile', subtitle: null };
  const result = await client.callTool({ name: 'addBook', arguments: { shelf: 'top left', body } });
  const request = JSON.parse(result.content[0].text);
  assert.deepEqual({ ...request, body: JSON.parse(request.body) }, { method: 'POST', target: '/v1/shelves/top%20left/books', body });
});

const folder = process.env.MCPROC_OPENAPI_DIR;
const skip = !folder && 'set MCPROC_OPENAPI_DIR to a folder of OpenAPI documents';

test('the inspector finds no error in other documents', { skip }, async (t) => {
  const files = readdirSync(folder).filter((file) => /\.(json|ya?ml)$/.test(file));
  assert.ok(files.length > 0, `${folder} holds no document`);
  for (const file of files) {
    for (const mode of modes) {
      await t.test(`${file}, ${mode.name}`, (t) => check(t, resolve(folder, file), mode));
    }
  }
});
