// Opens the view of the real planets program in Chromium, through the official bridge.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, describe, test } from 'node:test';
import { build, start } from '../conformance/servers.mjs';
import { launch } from './browser.mjs';
import { serveHost } from './hostserver.mjs';

process.setMaxListeners(100); // each server that a test starts listens for the exit

const binary = build('examples/planets');
const browser = await launch();
after(() => browser.close());

const solarRadii = { Mercury: 2440, Venus: 6052, Earth: 6371, Mars: 3390, Jupiter: 69911, Saturn: 58232, Uranus: 25362, Neptune: 24622 };
const dwarf = (name, facts) => ({ name, kind: 'dwarf', radiusKm: 1000, distanceAu: 40, ...facts });

// startPlanets runs the program until the test ends, with the solar system and the added planets.
async function startPlanets(t, added) {
  const server = await start(binary, ['-addr', '127.0.0.1:0', '-db', ':memory:'], { PLANETS_TOKEN: 'view' });
  t.after(server.stop);
  const write = async (method, path, body) => {
    const headers = { Authorization: 'Bearer view', 'Content-Type': 'application/json' };
    const response = await fetch(`${server.origin}/api${path}`, { method, headers, body: JSON.stringify(body) });
    assert.ok(response.ok, await response.text());
  };
  for (const planet of added) await write('POST', '/planets', planet);
  return { mcpURL: `${server.origin}/mcp`, write };
}

// watch collects what no view should cause: a request, a request that the policy blocks, or an error in a script.
function watch(page) {
  const faults = [];
  page.on('request', (request) => {
    if (request.frame() !== page.mainFrame()) faults.push(`requested ${request.url()}`);
  });
  page.on('console', (message) => {
    if (message.text().includes('Content Security Policy')) faults.push(message.text());
  });
  page.on('pageerror', (error) => faults.push(error.message));
  return faults;
}

// open calls planet_list in the host. The test fails if the view has caused a fault by its end.
async function open(t, protocol, { args = {}, added = [], theme = 'light', width = 800, html, mayFault } = {}) {
  const page = await browser.newPage({ viewport: { width, height: 1000 } });
  t.after(() => page.close());
  const faults = watch(page);
  const { mcpURL, write } = await startPlanets(t, added);
  const host = await serveHost(mcpURL);
  t.after(host.stop);
  if (html) await replacePage(page, html);

  await page.goto(`${host.origin}/?${new URLSearchParams({ protocol, theme, arguments: JSON.stringify(args) })}`);
  await page.getByText(`Connected to planets with ${protocol}.`).waitFor();
  const view = page.frameLocator('iframe');
  await view.getByRole('heading', { level: 1 }).waitFor();
  await view.getByText('Waiting').waitFor({ state: 'detached' });
  if (!mayFault) t.after(() => assert.deepEqual(faults, [])); // last, since a hook that fails skips those after it
  return {
    page, view, faults, write,
    planet: (name) => view.getByRole('button', { name, exact: true }),
    details: (name) => view.getByRole('region', { name, exact: true }),
    calls: () => page.locator('#calls li').allTextContents(),
    // inView and inHost run a function in the browser.
    inView: (run, arg) => page.mainFrame().childFrames()[0].evaluate(run, arg),
    inHost: (run, arg) => page.evaluate(run, arg),
  };
}

// replacePage gives the host other HTML when it reads the view's resource.
function replacePage(page, html) {
  return page.route('**/mcp', (route) => {
    const { id, method, params } = route.request().postDataJSON() ?? {};
    if (method !== 'resources/read') return route.continue();
    const contents = [{ uri: params.uri, mimeType: 'text/html;profile=mcp-app', text: html }];
    return route.fulfill({ json: { jsonrpc: '2.0', id, result: { contents } } });
  });
}

// eventually retries an assertion, for what follows a message between the frames.
const eventually = (t, check) => t.waitFor(check, { timeout: 20_000 });

async function assertToScale(planet, radii) {
  const diameterOf = async (name) => (await planet(name).locator('canvas').boundingBox()).width;
  const largestRadius = Math.max(...Object.values(radii));
  const largest = await diameterOf(Object.keys(radii).find((name) => radii[name] === largestRadius));
  assert.ok(largest >= 50, `the largest is ${largest} pixels wide`);
  for (const [name, radius] of Object.entries(radii)) {
    const want = Math.max(1, largest * radius / largestRadius);
    const got = await diameterOf(name);
    assert.ok(Math.abs(got - want) < 0.1, `${name} is ${got} pixels wide, not ${want}`);
  }
  return largest / (2 * largestRadius); // pixels for each kilometre
}

const colorsOfBody = () => [getComputedStyle(document.body).backgroundColor, getComputedStyle(document.body).color];
const light = ['rgb(255, 255, 255)', 'rgb(27, 32, 48)'];
const dark = ['rgb(20, 22, 31)', 'rgb(238, 240, 248)'];

for (const protocol of ['2025-11-25', '2026-07-28']) {
  describe(protocol, () => {
    test('the planets and the ruler are to scale', async (t) => {
      const { view, planet } = await open(t, protocol);
      assert.deepEqual(await view.getByRole('listitem').allTextContents(), Object.keys(solarRadii));
      const pixelsPerKm = await assertToScale(planet, solarRadii);
      await view.getByText('70,000 km').waitFor();
      const ruler = await view.locator('#ruler').boundingBox();
      assert.ok(Math.abs(ruler.width - 70_000 * pixelsPerKm) < 0.1, `the ruler is ${ruler.width} pixels wide`);

      const [red, , blue] = await planet('Neptune').locator('canvas').evaluate((canvas) =>
        [...canvas.getContext('2d').getImageData(canvas.width / 2, canvas.height / 2, 1, 1).data]);
      assert.ok(blue > red + 50, 'Neptune is painted blue');
    });

    test('a click gets details from the app-only tool, and the frame grows to fit', async (t) => {
      const { page, planet, details, calls, inView } = await open(t, protocol);
      assert.deepEqual(await calls(), []);
      await planet('Jupiter').click();
      assert.match(await details('Jupiter').innerText(), /Gas giant.*69,911 km.*5\.2 AU.*11\.9 years.*3\.7%.*43\.2 minutes/s);
      assert.deepEqual(await calls(), ['planet_details {"id":5} for app']);
      assert.equal(await planet('Jupiter').getAttribute('aria-pressed'), 'true');

      const height = await inView(() => Math.ceil(document.body.getBoundingClientRect().height));
      await eventually(t, async () => assert.equal((await page.locator('iframe').boundingBox()).height, height));
    });

    test('it works by keyboard', async (t) => {
      const { page, details, calls } = await open(t, protocol);
      await page.getByRole('button', { name: 'Call' }).focus();
      for (const [keys, name] of [
        [['Tab', 'Enter'], 'Mercury'],
        [['Tab', 'ArrowRight', 'Space'], 'Earth'],
        [['End', 'ArrowRight', 'ArrowLeft', 'Enter'], 'Uranus'],
        [['Home', 'ArrowLeft', 'ArrowDown', 'Enter'], 'Venus'],
      ]) {
        for (const key of keys) await page.keyboard.press(key, { delay: 50 });
        await details(name).waitFor();
      }
      await page.keyboard.press('Escape');
      await details('Venus').waitFor({ state: 'hidden' });
      assert.equal((await calls()).length, 4, 'moving calls no tool');
    });

    test("it follows the host's theme and style variables", async (t) => {
      const { page, inView, inHost } = await open(t, protocol, { theme: 'dark' });
      const wantColors = (want) => eventually(t, async () => assert.deepEqual(await inView(colorsOfBody), want));
      const setVariables = (variables) => inHost((styles) => bridge.sendHostContextChange({ styles }), { variables });
      await wantColors(dark);
      await page.getByLabel('Theme').selectOption('light');
      await wantColors(light);

      await setVariables({ '--color-background-primary': 'light-dark(rgb(250, 240, 230), rgb(1, 2, 3))' });
      await wantColors(['rgb(250, 240, 230)', light[1]]);
      await page.getByLabel('Theme').selectOption('dark');
      await wantColors(['rgb(1, 2, 3)', dark[1]]);
      await setVariables({ '--color-text-primary': 'rgb(200, 201, 202)' });
      await wantColors([dark[0], 'rgb(200, 201, 202)']);
    });

    test('a name with markup stays text', async (t) => {
      const names = ['<img src=/x onerror="document.body.remove()">', '</script><b>&amp;', 'constructor', '__proto__'];
      const { view, planet, details, write } = await open(t, protocol, { added: names.map((name) => dwarf(name)) });
      for (const name of names) {
        await planet(name).click();
        assert.equal(await details(name).getByRole('heading').textContent(), name);
      }
      await write('DELETE', '/planets/9');
      await planet(names[0]).click();
      await view.getByText(`No details for ${names[0]}: Planet not found`).waitFor();
      assert.equal(await view.locator('img, b').count(), 0);
    });

    test('a failed list says why', async (t) => {
      const { view } = await open(t, protocol, { args: { limit: 500 } });
      assert.equal(await view.getByRole('status').textContent(), 'The planets could not be listed: limit: must be at most 100, got 500');
    });

    test('it starts with one planet, and rescales as it shows more', async (t) => {
      const { view, planet, calls } = await open(t, protocol, { args: { kind: 'ice', limit: 1 }, added: [dwarf('Vast', { kind: 'ice', radiusKm: 1e5 })] });
      await view.getByText('1 planet', { exact: true }).waitFor();
      await assertToScale(planet, { Uranus: 25362 });
      for (const name of ['Neptune', 'Vast']) {
        await view.getByRole('button', { name: 'Show more' }).click();
        await planet(name).and(view.locator(':focus')).waitFor();
      }
      await assertToScale(planet, { Uranus: 25362, Neptune: 24622, Vast: 1e5 });
      assert.equal(await view.getByRole('button', { name: 'Show more' }).count(), 0);
      assert.equal((await calls())[0], 'planet_list {"kind":"ice","limit":1,"cursor":"7"} for model,app');
    });
  });
}

// What follows does not depend on the protocol between host and server.
const protocol = '2026-07-28';

test('there may be no planets, and a call may be cancelled', async (t) => {
  const { view, inHost } = await open(t, protocol, { args: { kind: 'dwarf' } });
  assert.equal(await view.getByRole('status').textContent(), 'There are no planets to show.');
  assert.equal(await view.getByRole('figure').count(), 0);
  await inHost(() => bridge.sendToolCancelled({ reason: 'Stopped' }));
  await view.getByText('The planets could not be listed: Stopped').waitFor();
});

test('a hundred planets, with odd sizes and long names, fit a narrow frame', async (t) => {
  const odd = [
    dwarf('W'.repeat(60), { kind: 'gas', radiusKm: 1e6, distanceAu: 1e6 }),
    dwarf('Mote', { radiusKm: 5e-324, distanceAu: 5e-324 }),
  ];
  const added = [...odd, ...Array.from({ length: 90 }, (_, i) => dwarf(`Rock ${i}`, { radiusKm: 1 + i ** 3 }))];
  const { view, planet, details, inView } = await open(t, protocol, { args: { limit: 100 }, added, width: 280 });
  assert.equal(await view.getByRole('listitem').count(), 100);
  await assertToScale(planet, { ...solarRadii, [odd[0].name]: 1e6, Mote: 5e-324 });
  for (const { name } of odd) {
    await planet(name).click();
    assert.doesNotMatch(await details(name).innerText(), /NaN|Infinity|∞|undefined/);
    const sticksOut = await inView(() => [...document.querySelectorAll('main *')]
      .filter((element) => element.getBoundingClientRect().right > innerWidth).map((element) => element.outerHTML));
    assert.deepEqual(sticksOut, []);
    assert.ok(await inView(() => document.body.offsetHeight) < 1000, 'the sky scrolls, so the details stay near');
  }
});

test('a slow reply does not replace a later one, and a refusal is shown', async (t) => {
  const { view, planet, details, inHost } = await open(t, protocol);
  await inHost(() => {
    const call = bridge.oncalltool;
    bridge.oncalltool = async (params) => {
      if (params.arguments.id === 1) throw new Error('The user said no');
      const result = await call(params);
      if (params.arguments.id === 4) await new Promise((resolve) => { window.releaseMars = resolve; });
      return result;
    };
  });
  await planet('Mars').click();
  await planet('Earth').click();
  await details('Earth').waitFor();
  await eventually(t, () => inHost(() => releaseMars()));
  await inHost(() => bridge.request({ method: 'ping' })); // its reply shows that the view has had Mars's
  assert.equal(await view.getByRole('heading', { level: 2 }).textContent(), 'Earth');

  await planet('Mercury').click();
  await view.getByText(/No details for Mercury: .*The user said no/).waitFor();
  assert.equal(await details('Earth').count(), 0);
});

test("the results of the view's own calls leave the planets in place, and it answers a teardown", async (t) => {
  const { view, inHost } = await open(t, protocol);
  const reply = await inHost(async () => {
    await bridge.sendToolResult(await bridge.oncalltool({ name: 'planet_details', arguments: { id: 3 } }));
    await bridge.sendToolResult(await bridge.oncalltool({ name: 'planet_details', arguments: { id: 99 } }));
    return bridge.teardownResource({});
  });
  assert.deepEqual(reply, {});
  assert.equal(await view.getByRole('listitem').count(), 8);
  assert.equal(await view.getByRole('status').textContent(), '');
});

test('the frame is sandboxed, and a request that it made as it loaded would be noticed', async (t) => {
  const html = '<h1>Leaky</h1><img src="/pixel"><script>fetch("/data").catch(() => {})</script>';
  const { faults, inView } = await open(t, '2025-11-25', { html, mayFault: true });
  assert.equal(await inView(() => origin), 'null');
  await eventually(t, () => assert.match(faults.join(), /requested \S+\/pixel/));
  await eventually(t, () => assert.match(faults.join(), /connect-src 'none'/));
});

test("the manual's page works", async (t) => {
  const manual = readFileSync(join(import.meta.dirname, '../../docs/views.md'), 'utf8');
  const [, html] = manual.match(/```html\n(.*?)```/s);
  const { view, planet, calls } = await open(t, '2025-11-25', { html });
  await planet('Mars').click();
  await view.getByText('Mars has a radius of 3390 km.').waitFor();
  assert.deepEqual(await calls(), ['planet_details {"id":4} for app']);
});
