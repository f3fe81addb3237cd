// node run.mjs SCRIPT.mjs
// Runs a script with the skill's functions as globals, so that it needs no path to import them from.
import * as fs from 'node:fs';
import { pathToFileURL } from 'node:url';
import * as functions from '../../../dist/spreadsheets.js';

const [script] = process.argv.splice(2, 1);
if (!script || !fs.existsSync(script)) {
  console.error(`There is no script ${script ?? 'to run'}. Write it first, then give its path.`);
  process.exit(1);
}
const { href } = pathToFileURL(fs.realpathSync(script));

Object.assign(globalThis, functions);
// Of the stack, only the script's own lines help its author.
Error.stackTraceLimit = 50;
process.on('uncaughtException', (error) => {
  const lines = String(error?.stack ?? error).split('\n');
  console.error(lines.filter((line) => !/^\s+at /.test(line) || line.includes(href)).join('\n'));
  process.exit(1);
});
await import(href);
