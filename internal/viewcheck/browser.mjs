// Starts the machine's own Chromium, with no window.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

function findChromium() {
  const names = ['chromium', 'chromium-browser', 'google-chrome'];
  const folders = process.env.PATH.split(delimiter);
  const onPath = names.flatMap((name) => folders.map((folder) => join(folder, name))).find((path) => existsSync(path));
  const path = process.env.CHROMIUM || onPath;
  if (!path) throw new Error('Install chromium, or set CHROMIUM to the path of Chromium or Chrome.');
  return path;
}

// Playwright already turns off Chromium's background requests, updates and sync.
const args = [
  '--disable-gpu',
  '--disable-quic',
  // Or a sandboxed frame gets its own process, and Playwright misses the requests that it makes as it loads.
  '--disable-site-isolation-trials',
];

export const launch = () => chromium.launch({ executablePath: findChromium(), args });
