// Has clients that we did not write finish tasks: by the extension, and by polling.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { after, describe, test } from 'node:test';
import * as v2 from '@modelcontextprotocol/client';
import * as v2Stdio from '@modelcontextprotocol/client/stdio';
import * as v1 from '@modelcontextprotocol/sdk/client/index.js';
import * as v1Stdio from '@modelcontextprotocol/sdk/client/stdio.js';
import * as v1HTTP from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { build, start } from './servers.mjs';
import { connectTaskSession } from './tasksession.mjs';

const fixture = build('internal/conformance/taskfixture');
const server = await start(fixture);
after(server.stop);

const url = new URL('/mcp', server.origin);
const stdio = { command: fixture, args: ['-stdio'], stderr: 'ignore' };
const v1Transports = { http: () => new v1HTTP.StreamableHTTPClientTransport(url), stdio: () => new v1Stdio.StdioClientTransport(stdio) };
const v2Transports = { http: () => new v2.StreamableHTTPClientTransport(url), stdio: () => new v2Stdio.StdioClientTransport(stdio) };

// A task that never ends must fail its test, and not hang the run.
const patience = { timeout: 120_000 };

const names = { 'Who is the host?': 'Ada', 'Who is the guest?': 'Bob' };
const answerAll = ({ message }) => ({ action: 'accept', content: { name: names[message] } });
const declineGuest = (question) => (question.message.includes('guest') ? { action: 'decline' } : answerAll(question));

const textOf = (result) => result.content[0].text;
const errorCodeOf = (result) => result.isError && JSON.parse(textOf(result)).code;

for (const [over, transport] of Object.entries(v2Transports)) {
  describe(`the extension's client over ${over}`, patience, () => {
    const outcomeOf = async (execution) => (await execution.settle()).outcome;
    const call = async (session, tool, args = {}) => outcomeOf(await session.callTool(tool, args));

    test('follows a task to its result', async (t) => {
      const session = await connectTaskSession(t, transport(), answerAll);
      const job = { name: randomUUID() };
      const execution = await session.callTool('hold', job);
      assert.equal(execution.kind, 'task');

      await call(session, 'await_start', job);
      const running = await session.task(execution.handle.taskId).snapshot();
      assert.deepEqual([running.status, running.statusMessage], ['working', 'Halfway']);

      await call(session, 'release', job);
      assert.deepEqual((await outcomeOf(execution)).result.structuredContent, [job.name]);
    });

    test('answers before the task, and in it', async (t) => {
      const deliveries = [];
      const session = await connectTaskSession(t, transport(), (question, { delivery }) => {
        deliveries.push(delivery);
        return answerAll(question);
      });
      assert.equal(textOf((await call(session, 'introduce')).result), 'Ada meets Bob');
      assert.deepEqual(deliveries, ['request-retry', 'task-update']);
    });

    test('declines a question', async (t) => {
      const session = await connectTaskSession(t, transport(), declineGuest);
      assert.equal(errorCodeOf((await call(session, 'introduce')).result), 'FORBIDDEN');
    });

    test('cancels a task', async (t) => {
      const session = await connectTaskSession(t, transport(), answerAll);
      const job = { name: randomUUID() };
      const execution = await session.callTool('hold', job);
      await call(session, 'await_start', job);

      await execution.cancel();
      assert.equal(textOf((await call(session, 'await_stop', job)).result), 'Stopped');
      assert.equal((await session.task(execution.handle.taskId).snapshot()).status, 'cancelled');
    });

    test('tells the kinds of failure apart', async (t) => {
      const session = await connectTaskSession(t, transport(), answerAll);
      const ofTool = await call(session, 'fail_as_tool');
      assert.deepEqual([ofTool.task.status, errorCodeOf(ofTool.result)], ['completed', 'CONFLICT']);

      const ofProtocol = await call(session, 'fail_as_protocol');
      assert.deepEqual([ofProtocol.task.status, ofProtocol.error.code], ['failed', -32603]);

      await assert.rejects(session.task('unknown').snapshot(), { code: -32602 });
    });
  });
}

const info = { name: 'interop', version: '1' };
const capabilities = { elicitation: { form: {} } };
const pollingClients = {
  'sdk 1.x': {
    client: () => new v1.Client(info, { capabilities }),
    transports: v1Transports,
    elicit: ElicitRequestSchema,
    structured: (list) => ({ result: list }),
  },
  'client 2.x, without the extension': {
    client: () => new v2.Client(info, { capabilities, versionNegotiation: { mode: 'auto' } }),
    transports: v2Transports,
    elicit: 'elicitation/create',
    structured: (list) => list,
  },
};

// pendingArguments reads a result as a model does. It returns the arguments for
// task_result, or undefined if the call has ended.
function pendingArguments(result) {
  const [, json] = textOf(result).match(/Call task_result with (\{.*?\})/) ?? [];
  return json && JSON.parse(json);
}

async function finish(call, result) {
  const pending = pendingArguments(result);
  return pending ? finish(call, await call('task_result', pending)) : result;
}

for (const [name, kind] of Object.entries(pollingClients)) {
  for (const [over, transport] of Object.entries(kind.transports)) {
    describe(`${name} polls over ${over}`, patience, () => {
      async function connect(t, answer) {
        const client = kind.client();
        client.setRequestHandler(kind.elicit, (request) => answer(request.params));
        await client.connect(transport());
        t.after(() => client.close());
        // Listing first makes the client check each result against its schema.
        const { tools } = await client.listTools();
        assert.deepEqual(tools.map((tool) => tool.name).filter((tool) => tool.startsWith('task_')).sort(), ['task_cancel', 'task_result']);
        return (tool, args = {}) => client.callTool({ name: tool, arguments: args });
      }

      test('follows a task to its result', async (t) => {
        const call = await connect(t, answerAll);
        const job = { name: randomUUID() };
        const pending = pendingArguments(await call('hold', job));

        await call('await_start', job);
        const running = await call('task_result', pending);
        assert.match(textOf(running), /still running.*Progress: Halfway/s);

        await call('release', job);
        assert.deepEqual((await finish(call, running)).structuredContent, kind.structured([job.name]));
      });

      test('answers before the task, and in it', async (t) => {
        const call = await connect(t, answerAll);
        const first = await call('introduce');
        assert.ok(pendingArguments(first), 'the second question comes from task_result');
        assert.equal(textOf(await finish(call, first)), 'Ada meets Bob');
      });

      test('declines a question', async (t) => {
        const call = await connect(t, declineGuest);
        assert.equal(errorCodeOf(await finish(call, await call('introduce'))), 'FORBIDDEN');
      });

      test('cancels a task', async (t) => {
        const call = await connect(t, answerAll);
        const job = { name: randomUUID() };
        const pending = pendingArguments(await call('hold', job));
        await call('await_start', job);

        assert.match(textOf(await call('task_cancel', pending)), /is cancelled/);
        assert.equal(textOf(await call('await_stop', job)), 'Stopped');
        assert.equal(errorCodeOf(await call('task_result', pending)), 'CLIENT_CLOSED_REQUEST');
      });

      test('tells the kinds of failure apart', async (t) => {
        const call = await connect(t, answerAll);
        assert.equal(errorCodeOf(await finish(call, await call('fail_as_tool'))), 'CONFLICT');
        await assert.rejects(async () => finish(call, await call('fail_as_protocol')), { code: -32603, message: /broke down/ });
        assert.equal(errorCodeOf(await call('task_result', { id: 'unknown' })), 'NOT_FOUND');
      });
    });
  }
}
