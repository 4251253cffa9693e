// Drives the examples with clients that we did not write.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import * as v2 from '@modelcontextprotocol/client';
import * as v2Stdio from '@modelcontextprotocol/client/stdio';
import * as v1 from '@modelcontextprotocol/sdk/client/index.js';
import * as v1Stdio from '@modelcontextprotocol/sdk/client/stdio.js';
import * as v1HTTP from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { ElicitRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { createORPCClient } from '@orpc/client';
import { RPCLink } from '@orpc/client/fetch';
import { createORPCClient as createORPCClient2 } from 'orpc-client-2';
import { RPCLink as RPCLink2 } from 'orpc-client-2/fetch';
import { inspect } from './inspector.mjs';
import { build, start } from './servers.mjs';

const planets = build('examples/planets');
const headers = { Authorization: 'Bearer interop' };
const server = await start(planets, ['-addr', '127.0.0.1:0', '-db', ':memory:'], { PLANETS_TOKEN: 'interop' });
const stdio = { command: planets, args: ['-stdio', '-db', ':memory:'], stderr: 'ignore' };
after(async () => assert.equal(await server.stop(), 0, 'the server shuts down cleanly'));

let made = 0;
const newPlanet = () => ({ name: `X${++made}`, kind: 'dwarf', radiusKm: 1, distanceAu: 40 });
const isPNG = (bytes) => bytes.subarray(1, 4).toString() === 'PNG';

const info = { name: 'interop', version: '1' };
const capabilities = { elicitation: { form: {} } };
const clients = {
  'sdk 1.x': {
    client: () => new v1.Client(info, { capabilities }),
    http: v1HTTP.StreamableHTTPClientTransport,
    stdio: v1Stdio.StdioClientTransport,
    call: (client, params, options) => client.callTool(params, undefined, options),
    elicit: ElicitRequestSchema,
  },
  'client 2.x': { client: () => new v2.Client(info, { capabilities }) },
  'client 2.x, negotiating': { client: () => new v2.Client(info, { capabilities, versionNegotiation: { mode: 'auto' } }), modern: true },
};
const v2Defaults = {
  http: v2.StreamableHTTPClientTransport,
  stdio: v2Stdio.StdioClientTransport,
  call: (client, params, options) => client.callTool(params, options),
  elicit: 'elicitation/create',
};

for (const [name, overrides] of Object.entries(clients)) {
  for (const over of ['http', 'stdio']) {
    test(`${name} over ${over}`, async (t) => {
      const kind = { ...v2Defaults, ...overrides };
      const client = kind.client();
      client.setRequestHandler(kind.elicit, () => ({ action: 'accept', content: { confirm: true } }));
      const transport = over === 'http' ? new kind.http(new URL('/mcp', server.origin), { requestInit: { headers } }) : new kind.stdio(stdio);
      await client.connect(transport);
      t.after(() => client.close());
      const call = (toolName, args, options) => kind.call(client, { name: toolName, arguments: args }, options);

      // Listing first makes the client check each result against its schema.
      const listed = (await client.listTools()).tools.map((tool) => tool.name);
      for (const name of ['planet_names', 'planet_get', 'planet_details', 'planet_delete', 'task_result']) assert.ok(listed.includes(name), name);
      assert.deepEqual((await client.listResources()).resources.map(({ uri }) => uri), ['planet://summary', 'ui://planet_list']);
      assert.equal((await client.listResourceTemplates()).resourceTemplates[0].uriTemplate, 'planet://{id}');
      assert.equal((await client.listPrompts()).prompts[0].arguments[1].required, true);

      const names = ['Mars', 'Mercury'];
      assert.deepEqual((await call('planet_names', { prefix: 'm' })).structuredContent, kind.modern ? names : { result: names });

      const missing = await call('planet_get', { id: 9999 });
      assert.equal(missing.isError, true);
      assert.deepEqual(JSON.parse(missing.content[0].text), { defined: true, code: 'NOT_FOUND', message: 'Planet not found', data: { id: 9999 } });

      assert.ok(isPNG(Buffer.from((await call('planet_chart', {})).content[0].data, 'base64')));

      // Progress is taken from the transport, so that the order in which a client
      // runs its callbacks cannot matter.
      const progress = [];
      const deliver = transport.onmessage;
      transport.onmessage = (message, ...rest) => {
        if (message.method === 'notifications/progress') progress.push(message.params.progress);
        deliver(message, ...rest);
      };
      const imported = await call('planet_import', { planets: [newPlanet(), newPlanet()] }, { onprogress() {} });
      assert.deepEqual([progress, imported.structuredContent], [[1, 2], { added: 2, skipped: 0, total: 2 }]);

      assert.equal(JSON.parse((await client.readResource({ uri: 'planet://3' })).contents[0].text).name, 'Earth');
      const prompt = await client.getPrompt({ name: 'plan_trip', arguments: { destination: 'Mars', days: '3' } });
      assert.match(prompt.messages[0].content.text, /3-day stay on Mars/);

      const { id } = (await call('planet_create', newPlanet())).structuredContent;
      const deleted = await call('planet_delete', { id });
      const canBeAsked = kind.modern === true || over === 'stdio';
      assert.equal(deleted.isError !== true, canBeAsked);
      assert.equal((await call('planet_get', { id })).isError === true, canBeAsked);
    });
  }
}

test('@orpc/client 1.x', async () => {
  const { planet } = createORPCClient(new RPCLink({ url: `${server.origin}/rpc`, headers }));
  assert.equal((await planet.get({ id: 3n })).name, 'Earth');
  await assert.rejects(planet.get({ id: 9999 }), { defined: true, code: 'NOT_FOUND', status: 404, data: { id: 9999 } });
  const tallies = await Array.fromAsync(await planet.import({ planets: [newPlanet(), newPlanet()] }));
  assert.deepEqual(tallies.map((tally) => tally.added), [1, 2]);
  const chart = await planet.chart();
  assert.deepEqual([chart.name, chart.type, isPNG(Buffer.from(await chart.arrayBuffer()))], ['planets.png', 'image/png', true]);
});

const orpcClients = {
  '1.x': (origin, fetch) => createORPCClient(new RPCLink({ url: `${origin}/v1`, fetch })),
  '2.x': (origin, fetch) => createORPCClient2(new RPCLink2({ origin, url: '/v2', fetch })),
};

for (const [version, connect] of Object.entries(orpcClients)) {
  test(`JavaScript's types arrive from @orpc/client ${version}`, async (t) => {
    const fixture = await start(build('internal/conformance/rpcfixture'));
    t.after(fixture.stop);
    // Refusals are read from the wire, since the betas of 2.x differ in their errors.
    let reply;
    const client = connect(fixture.origin, async (...request) => {
      const response = await fetch(...request);
      reply = response.clone();
      return response;
    });

    const big = 2n ** 53n + 1n;
    const input = {
      id: big,
      due: new Date(0),
      tags: new Set(['a', 'b']),
      counts: new Map([['a', big], [2, 3], ['gone', undefined]]),
      open: { gone: undefined, list: [undefined] },
    };
    assert.equal(await client.describe(input),
      `{"id":${big},"due":"1970-01-01T00:00:00Z","tags":["a","b"],"counts":{"2":3,"a":${big}},"open":{"list":[null]}}`);

    for (const [bad, path] of [[{ due: new Date('never') }, ['due']], [{ counts: new Map([['a', NaN]]) }, ['counts', 'a']]]) {
      await assert.rejects(client.describe(bad));
      assert.deepEqual([reply.status, (await reply.json()).json.data.issues[0].path], [400, path]);
    }

    const name = 'é "a"\r\nb.txt';
    const file = await client.file(name);
    assert.deepEqual([file.name, await file.text()], [name, 'abc']);
  });
}

for (const era of ['legacy', 'modern']) {
  test(`the inspector finds nothing to report, ${era}`, () => {
    const mcpServers = {
      hello: { command: build('examples/hello') },
      stdio: { command: stdio.command, args: stdio.args },
      http: { type: 'http', url: `${server.origin}/mcp`, headers },
    };
    for (const entry of Object.values(mcpServers)) {
      const run = inspect(entry, era);
      assert.equal(run.status, 0, run.stderr);
      assert.doesNotMatch(run.stderr, /error|warning/i);
      assert.ok(JSON.parse(run.stdout).tools.length > 0);
    }
  });
}
