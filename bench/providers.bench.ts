import { once } from 'node:events';
import { test } from 'vitest';
import { PROVIDERS } from '../shared/api/models.ts';
import { calls, read, startFake } from '../test/models/providers/fake.ts';
import { writeFiles } from '../test/support/folders.ts';
import { hang, times } from '../test/support/model.ts';
import { prepare } from '../test/support/muster.ts';
import { converse, fetchText } from './support/drive.ts';
import { medianCost, startMeasured } from './support/measure.ts';
import { commandCost, tenfold } from './support/tenfold.ts';

const sentence = 'A few words that a model might say. ';
const files = Object.fromEntries(times(10, (index) => [`${index}.txt`, `${index} ${sentence.repeat(30)}`]));

/** Each fake checks the whole request as its provider would, which is in the wall time and not in the server's CPU time. */
test('each provider', () =>
  tenfold('rounds in a turn, each with reasoning, text and a read', 5, async (rounds, note) => {
    const leader = (step) =>
      step % (rounds + 1) === rounds
        ? { text: 'Done.' }
        : { reasoning: sentence.repeat(10), text: sentence.repeat(10), ...calls(read(`${step % 10}.txt`)) };
    const models = {};
    for (const provider of PROVIDERS) models[provider] = (await startFake(provider, { leader })).entry;
    const muster = await startMeasured({ files });
    writeFiles(muster.data, { 'models.json': JSON.stringify({ default: PROVIDERS[0], models }) });
    await fetchText(muster, '/models');
    const turnOn = async (model) => {
      const { say } = await converse(muster, { model });
      return muster.cost(() => say('Go'));
    };
    // One of each wire format loads its code first.
    for (const model of ['openai', 'anthropic', 'vllm']) await turnOn(model);
    for (const model of PROVIDERS) note(model, 'WebSocket', await turnOn(model));
  }));

test('muster run', () =>
  tenfold('characters in the task', 2000, async (length, note) => {
    const task = sentence.repeat(length / sentence.length);
    const place = await prepare({ script: { leader: () => 'Done.' } });
    note('start to exit', 'terminal', await commandCost(place, ['run', task], 3));

    // The reply stays open, so that only a token that is shown as it streams can end the wait.
    const slow = await prepare({ script: { leader: () => hang('Firstword') }, env: { SHELL: '/bin/bash' } });
    async function firstToken() {
      const began = performance.now();
      const inTerminal = ['bash', '-c', 'exec script -qec "exec $(printf "%q " "$@")" /dev/null', 'bash'];
      const { child, output, ended } = slow.launch(['run', task], inTerminal);
      while (!output.stdout.includes('Firstword')) await once(child.stdout, 'data');
      const wallMs = performance.now() - began;
      child.kill();
      await ended;
      return { wallMs };
    }
    note('start to the first token on the screen', 'terminal', await medianCost(3, firstToken));
  }));
