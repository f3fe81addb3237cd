import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../../support/folders.ts';
import { prepareServers } from './support.ts';

const PARTS = ['/node_modules/pg/', '/node_modules/bullmq/', '/dist/cluster'];

test.for([
  ['without a database URL, none', '', []],
  ['with one, all', undefined, PARTS],
])('%s of PostgreSQL’s driver, BullMQ and the cluster is loaded', async ([, url, expected], context) => {
  // V8's coverage names every script that a process has run.
  const coverage = tempFolder();
  const { add } = await prepareServers(context, {
    url,
    script: { leader: ['Done.'] },
    env: { NODE_V8_COVERAGE: coverage },
  });
  const server = await add();
  const team = await server.create();
  await team.send('Go');
  await team.reaches('idle');
  await server.kill('SIGTERM');
  const scripts = readdirSync(coverage)
    .flatMap((file) => JSON.parse(readFileSync(join(coverage, file), 'utf8')).result)
    .map((script) => script.url);
  expect(scripts.some((script) => script.endsWith('/dist/muster.js'))).toBe(true);
  expect(PARTS.filter((part) => scripts.some((script) => script.includes(part)))).toEqual(expected);
});
