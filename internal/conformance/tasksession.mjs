// Connects the official client of the tasks extension, and checks each reply that it gets.
import assert from 'node:assert/strict';
import { Client } from '@modelcontextprotocol/client';
import { createTaskSessionFromClient } from '@modelcontextprotocol/ext-tasks/client';
import * as schemas from '@modelcontextprotocol/ext-tasks/core/v2';

// The package has the extension's schemas in Zod's form only.
const resultSchemas = {
  'tools/call': schemas.CreateTaskResultV2Schema.or(schemas.CallToolResultV2Schema),
  'tasks/get': schemas.GetTaskResultV2Schema,
  'tasks/update': schemas.UpdateTaskResultV2Schema,
  'tasks/cancel': schemas.CancelTaskResultV2Schema,
};

// rawDispatcher sends requests on a connected transport, past its client. The package
// leaves this to its host, since the client refuses a result that is a task.
function rawDispatcher(transport, exchanges) {
  const waiting = new Map();
  const deliver = transport.onmessage;
  transport.onmessage = (message, ...rest) => {
    const receive = waiting.get(message.id) ?? deliver;
    receive(message, ...rest);
  };
  return async (request) => {
    const id = `raw-${waiting.size}`; // the client's own ids are numbers
    const reply = Promise.withResolvers();
    waiting.set(id, reply.resolve);
    await transport.send({ ...request, jsonrpc: '2.0', id });
    const { result, error } = await reply.promise;
    if (error) {
      return { kind: 'error', error };
    }
    exchanges.push({ method: request.method, result });
    return { kind: 'result', result };
  };
}

// connectTaskSession returns a session that lasts as long as the test t.
// answer is given the params of each question.
export async function connectTaskSession(t, transport, answer) {
  const clientInfo = { name: 'interop', version: '1' };
  const clientCapabilities = { elicitation: { form: {} } };
  const client = new Client(clientInfo, { capabilities: clientCapabilities, versionNegotiation: { mode: 'auto' } });
  await client.connect(transport);

  const exchanges = [];
  const session = createTaskSessionFromClient(client, {
    endpointId: 'fixture',
    rawDispatch: rawDispatcher(transport, exchanges),
    v2RequestFraming: { protocolVersion: '2026-07-28', clientInfo, clientCapabilities },
    onInputRequest: async (request, context) => answer(request.params, context),
  });
  t.after(async () => {
    await session.close();
    await client.close();
    assert.ok(exchanges.some(({ method }) => method === 'tasks/get'), 'the extension was used');
    for (const { method, result } of exchanges) {
      assert.ifError(resultSchemas[method].safeParse(result).error);
    }
  });
  return session;
}
