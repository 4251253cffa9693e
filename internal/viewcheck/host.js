// A small host, which runs in the browser. It calls the tool that the page's query names, and
// shows its view through the official bridge.
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import {
  AppBridge, McpUiResourceMetaSchema, McpUiToolMetaSchema, PostMessageTransport, RESOURCE_MIME_TYPE,
  getToolUiResourceUri, isToolVisibilityModelOnly,
} from '@modelcontextprotocol/ext-apps/app-bridge';

const info = { name: 'viewcheck', version: '1.0.0' };
const query = new URLSearchParams(location.search);
const fields = document.querySelector('form').elements;
const frame = document.querySelector('iframe');

async function connect(protocol) {
  const client = new Client(info, {
    capabilities: { extensions: { 'io.modelcontextprotocol/ui': { mimeTypes: [RESOURCE_MIME_TYPE] } } },
    versionNegotiation: { mode: protocol === '2025-11-25' ? 'legacy' : 'auto' },
  });
  await client.connect(new StreamableHTTPClientTransport(new URL('/mcp', location.href)));
  const server = `Connected to ${client.getServerVersion()?.name} with ${client.getNegotiatedProtocolVersion()}.`;
  document.querySelector('#server').textContent = server;
  return client;
}

// policyFor returns the specification's default policy, widened by the origins that a page declares.
function policyFor({ connectDomains = [], resourceDomains = [], frameDomains = [], baseUriDomains = [] } = {}) {
  const directives = {
    'default-src': [],
    'script-src': ["'self'", "'unsafe-inline'", ...resourceDomains],
    'style-src': ["'self'", "'unsafe-inline'", ...resourceDomains],
    'img-src': ["'self'", 'data:', ...resourceDomains],
    'media-src': ["'self'", 'data:', ...resourceDomains],
    'font-src': resourceDomains,
    'connect-src': connectDomains,
    'frame-src': frameDomains,
    'object-src': [],
    'base-uri': baseUriDomains.length > 0 ? baseUriDomains : ["'self'"],
  };
  return Object.entries(directives).map(([name, sources]) => `${name} ${sources.join(' ') || "'none'"}`).join('; ');
}

// readPage returns a tool's page, with its policy in front of anything that could run.
async function readPage(client, tool) {
  McpUiToolMetaSchema.parse(tool._meta.ui);
  const [page] = (await client.readResource({ uri: getToolUiResourceUri(tool) })).contents;
  if (page.mimeType !== RESOURCE_MIME_TYPE) throw new Error(`The page is ${page.mimeType}, not ${RESOURCE_MIME_TYPE}.`);

  const policy = document.createElement('meta');
  policy.httpEquiv = 'Content-Security-Policy';
  policy.content = policyFor(McpUiResourceMetaSchema.parse(page._meta?.ui ?? {}).csp);
  const html = page.text ?? new TextDecoder().decode(Uint8Array.fromBase64(page.blob));
  return `<!doctype html>${policy.outerHTML}${html}`;
}

// newBridge lets a view call the server's tools, and lists those calls under the frame.
function newBridge(client, tools) {
  const bridge = new AppBridge(null, info, { serverTools: {}, serverResources: {} }, { hostContext: { theme: fields.theme.value } });
  bridge.onsizechange = ({ height }) => { frame.style.height = `${height}px`; };
  bridge.onreadresource = (params) => client.readResource(params);
  bridge.oncalltool = (params) => {
    const tool = tools.find(({ name }) => name === params.name);
    if (!tool || isToolVisibilityModelOnly(tool)) throw new Error(`A view may not call ${params.name}.`);
    const line = document.createElement('li');
    line.textContent = `${params.name} ${JSON.stringify(params.arguments)} for ${tool._meta?.ui?.visibility ?? 'model,app'}`;
    document.querySelector('#calls').append(line);
    return client.callTool(params);
  };
  return bridge;
}

function followThemeField(bridge) {
  const follow = () => { document.documentElement.style.colorScheme = fields.theme.value; };
  follow();
  fields.theme.addEventListener('change', () => {
    follow();
    bridge.setHostContext({ theme: fields.theme.value });
  });
}

async function main() {
  for (const name of ['arguments', 'protocol', 'theme']) fields[name].value = query.get(name) ?? fields[name].value;
  const client = await connect(fields.protocol.value);
  const { tools } = await client.listTools();
  const withViews = tools.filter((tool) => getToolUiResourceUri(tool));
  if (withViews.length === 0) throw new Error('No tool of this server has a view.');
  const tool = withViews.find(({ name }) => name === query.get('tool')) ?? withViews[0];
  fields.tool.append(...withViews.map(({ name }) => new Option(name)));
  fields.tool.value = tool.name;
  const args = JSON.parse(fields.arguments.value);

  const bridge = newBridge(client, tools);
  window.bridge = bridge; // for tests, and for the browser's console
  followThemeField(bridge);
  const initialized = new Promise((resolve) => { bridge.oninitialized = resolve; });
  // The bridge must listen before the page loads, or it misses the page's first message.
  await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
  frame.srcdoc = await readPage(client, tool);
  await initialized;

  await bridge.sendToolInput({ arguments: args });
  try {
    await bridge.sendToolResult(await client.callTool({ name: tool.name, arguments: args }));
  } catch (error) {
    await bridge.sendToolCancelled({ reason: error.message });
  }
}

main().catch((error) => { document.querySelector('#failure').textContent = error.message; });
