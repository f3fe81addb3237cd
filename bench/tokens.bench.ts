// Where a team's prompt tokens go, counted with the o200k tokenizer on the requests that the provider receives.
//
// A leader round does nothing if it calls no tool and is not the final answer. That takes in the note after assigning,
// the note after answering a question, and each "still waiting" after a result that is not the last.
//
// A request's cacheable prefix is its tools and those of its first messages that an earlier request of the team also began
// with, if they make 1,024 tokens, which is the least that OpenAI caches. No cache is taken to expire.
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { expect, test } from 'vitest';
import { call, times } from '../test/support/model.ts';
import { startMuster } from '../test/support/muster.ts';
import { converse } from './support/drive.ts';
import { report } from './support/measure.ts';

const LEAST_CACHED = 1024;

/** Real code for the agents to read: this project's server, in files of 80 lines. */
const server = new URL('../server/', import.meta.url);
const lines = readdirSync(server, { recursive: true })
  .filter((name) => name.endsWith('.ts'))
  .sort()
  .flatMap((name) => readFileSync(new URL(name, server), 'utf8').split('\n'));
const FILES = 200;
const files = Object.fromEntries(
  times(FILES, (index) => [`src/part${index}.ts`, lines.slice(index * 80, index * 80 + 80).join('\n')]),
);
const read = (index) => call('read_file', { path: `src/part${index % FILES}.ts` });
const prose = (count) => 'The module keeps its state in one place, and each caller reads it from there. '.repeat(count);

/** Reads, assigns, answers, and acts on no result until all are in. Then it checks the work and reports. */
function leaderOf(lengths, wait) {
  let checked = false;
  return ({ step, text, last }) => {
    if (step < 2) return ['I will look at the workspace first.', ...times(3, (index) => read(step * 3 + index))];
    if (step === 2)
      return lengths.map((_, index) =>
        call('assign', { to: 'full-stack-engineer', task: `Part ${index}. ${prose(12)}`, wait }),
      );
    const askers = [...last.matchAll(/from="([^"]+)" kind="question"/g)];
    if (askers.length > 0) return askers.map(([, to]) => call('answer', { to, text: prose(2), wait: true }));
    if (text.split('kind="result"').length <= lengths.length)
      return 'The members are at work. I will wait for the rest.';
    if (checked) return prose(15);
    checked = true;
    return ['All results are in, so I will check them.', ...times(3, (index) => read(100 + index))];
  };
}

/** Two rounds in three read a file, and the third writes one. The first two members ask a question halfway. */
function membersOf(lengths, heard) {
  return async ({ agent, step }) => {
    const place = Number(/\d+$/.exec(agent)) - 1;
    if (place < 2 && step === Math.floor(lengths[place] / 2)) return call('ask', { to: 'leader', question: prose(2) });
    if (step < lengths[place])
      return step % 3 < 2
        ? ['Next I need to see how this part is used.', read(place * 37 + step)]
        : ['Now I can write this part.', call('write_file', { path: `new/${place}-${step}.md`, content: prose(12) })];
    // Long tasks end minutes apart, so no two results come together, and the leader is at rest when each arrives.
    await heard(place);
    return prose(15);
  };
}

/** Each request's tokens, and how many of them are a cacheable prefix. */
function count(requests) {
  const root = { tokens: 0, next: new Map() };
  return requests.map(({ agent, body }) => {
    let [node, cacheable] = [root, 0];
    for (const part of [body.tools, ...body.messages]) {
      const key = JSON.stringify(part);
      if (node.next.has(key)) cacheable = node.next.get(key).tokens;
      else {
        const text = part.role ? (part.content ?? '') + JSON.stringify(part.tool_calls ?? '') : key;
        node.next.set(key, { tokens: node.tokens + countTokens(text), next: new Map() });
      }
      node = node.next.get(key);
    }
    return { agent, tokens: node.tokens, cacheable: cacheable < LEAST_CACHED ? 0 : cacheable };
  });
}

async function run(lengths, wait) {
  const lead = leaderOf(lengths, wait);
  const replies = [];
  const leader = (request) => {
    replies.push(lead(request));
    return replies.at(-1);
  };
  async function heard(place) {
    await expect.poll(() => viewer.all('message.queued', { kind: 'result' }).length).toBe(place);
    await sleep(1000);
  }
  const muster = await startMuster({ files, script: { leader, '*': membersOf(lengths, heard) } });
  const team = await converse(muster, { budget: undefined });
  const viewer = await muster.watch(team.conversation);
  await team.say(prose(5));

  const requests = count(muster.model.requests);
  const leaders = requests.filter(({ agent }) => agent === 'leader');
  const idle = leaders.filter((_, index) => typeof replies[index] === 'string' && index < replies.length - 1);
  const sum = (some, key = 'tokens') => some.reduce((total, request) => total + request[key], 0);
  return {
    'members’ rounds': lengths.join(', '),
    assigned: wait ? 'with wait' : 'without wait',
    'prompt tokens': sum(requests),
    'leader rounds': leaders.length,
    'that do nothing': idle.length,
    'their tokens': sum(idle),
    'their share, %': (100 * sum(idle)) / sum(requests),
    'cacheable, %': (100 * sum(requests, 'cacheable')) / sum(requests),
  };
}

test('prompt tokens', async () => {
  const rows = [];
  for (const lengths of [
    [20, 25, 30],
    [20, 30, 40, 50, 60],
  ])
    for (const wait of [undefined, true]) rows.push(await run(lengths, wait));
  report('Prompt tokens of a team with long tasks and two questions', rows);
});
