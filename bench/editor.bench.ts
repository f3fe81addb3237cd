import { test } from 'vitest';
import { startEditor } from '../test/cli/acp/editor.ts';
import { call } from '../test/support/model.ts';
import { converse, startCaller } from './support/drive.ts';
import { median, medianTime, report, time } from './support/measure.ts';

const RUNS = 5;

async function conversationOf(muster, events) {
  const team = await converse(muster, { role: 'worker' });
  let seq = 0;
  while (seq < events) seq = await muster.play(team, call('read_file', { path: 'a.txt' }));
  return { conversation: team.conversation, seq };
}

async function firstToken(editor) {
  const token = new Promise((resolve) => {
    editor.onUpdate = ({ sessionUpdate }) => sessionUpdate === 'agent_message_chunk' && resolve();
  });
  const turn = editor.prompt('Hello');
  const ms = await time(() => token);
  await turn;
  return ms;
}

test('an editor', async () => {
  const muster = await startCaller({ files: { 'a.txt': 'Some words.\n'.repeat(5) } });
  const conversations = [await conversationOf(muster, 100), await conversationOf(muster, 10_000)];
  const rows = [];
  for (const server of ['running', 'its own']) {
    if (server === 'its own') await muster.kill('SIGTERM');
    const [starts, tokens] = [[], []];
    let editor;
    for (let run = 0; run < RUNS; run++) {
      await editor?.leave();
      const ms = await time(async () => {
        editor = await startEditor(muster);
        await editor.open();
      });
      starts.push(ms);
      tokens.push(await firstToken(editor));
    }
    const row = { server, 'start to first session': median(starts), 'first token': median(tokens) };
    for (const { conversation, seq } of conversations)
      row[`load ${seq} events`] = await medianTime(RUNS, () => editor.load(conversation));
    await editor.leave();
    rows.push(row);
  }
  report(`muster acp, in milliseconds, the median of ${RUNS}`, rows);
});
