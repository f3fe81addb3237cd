import { expect, test } from 'vitest';
import { extendTranscript, transcriptOf } from '../../shared/transcript/transcript.ts';

const agent = 'Researcher_1';
const call = { call: 'c1', providerId: 'p', tool: 'run_command', arguments: '{"command":"ls"}' };
const mail = { type: 'message.queued', urgency: 'wake' };
const finished = { type: 'round.finished', agent, calls: [], interrupted: false };

const entries = [
  { ...mail, message: 'm1', from: 'leader', to: agent, kind: 'task', text: 'Look around.' },
  { type: 'message.delivered', message: 'm1', agent },
  { type: 'round.started', agent, round: 1 },
  { ...finished, round: 1, text: 'Lost words', discarded: true, error: 'Overloaded.', retryAt: 99 },
  { type: 'round.started', agent, round: 2 },
  { ...finished, round: 2, text: 'Listing.', calls: [call] },
  { type: 'approval.requested', approval: 'a1', agent, ...call },
  { type: 'approval.decided', approval: 'a1', allow: true, by: 'user' },
  { type: 'tool.started', agent, ...call },
  { type: 'tool.finished', agent, ...call, outcome: 'ok', output: 'a.txt' },
  { type: 'round.started', agent, round: 3 },
  { ...finished, round: 3, text: 'One file.' },
  { ...mail, message: 'm2', from: agent, to: 'leader', kind: 'result', text: 'One file.', round: 3 },
  { type: 'conversation.state', state: 'paused', reason: 'Stopped.' },
].map((event, index) => ({ seq: index + 1, at: index, event }));

test('entries become one row for each message, round and notice', () => {
  const { rows, rowOfSeq } = transcriptOf(entries);
  expect(rows).toMatchObject([
    { type: 'message', mail: { text: 'Look around.', status: 'read' } },
    { type: 'round', status: 'discarded', text: '', error: 'Overloaded.', retryAt: 99 },
    { type: 'round', calls: [{ status: 'ok', output: 'a.txt', approval: { status: 'allowed' } }] },
    { type: 'round', text: 'One file.', sent: [{ kind: 'result', status: 'queued' }] },
    { type: 'notice', kind: 'paused', detail: 'Stopped.' },
  ]);
  expect([10, 13].map((seq) => rowOfSeq.get(seq))).toEqual([2, 3]);
});

test('an entry replaces only its own row', () => {
  const transcript = transcriptOf(entries.slice(0, 9));
  const before = [...transcript.rows];
  extendTranscript(transcript, entries[9]);
  expect(transcript.rows.map((row, index) => row === before[index])).toEqual([true, true, false]);
  expect(before[2].calls[0].status).toBe('running');
});

test('a task is answered by its result, but not by a failure', () => {
  const reply = (kind) => ({ seq: 3, at: 3, event: { ...mail, message: 'm2', from: agent, kind, replyTo: 'm1' } });
  const statusAfter = (kind) => transcriptOf([...entries.slice(0, 2), reply(kind)]).rows[0].mail.status;
  expect(['result', 'failure'].map(statusAfter)).toEqual(['answered', 'read']);
});

test('a rewind takes rows away and its undoing brings them back, wherever the transcript starts', () => {
  const rewound = (seq, to) => ({ seq, at: seq, event: { type: 'conversation.rewound', to, files: [] } });
  for (let start = 0; start < entries.length; start++) {
    const transcript = transcriptOf(entries.slice(start));
    const before = [...transcript.rows];
    extendTranscript(transcript, rewound(15, 4));
    expect(transcript.rows.slice(0, -1)).toEqual(transcriptOf(entries.slice(start, 4)).rows);
    extendTranscript(transcript, rewound(16, 14));
    expect(transcript.rows).toMatchObject([...before, { kind: 'rewound', seq: 16 }]);
  }
});

test('wherever a transcript starts, a result is in it once', () => {
  for (let start = 0; start < 13; start++) {
    const texts = transcriptOf(entries.slice(start)).rows.map((row) => row.text ?? row.mail?.text);
    expect(texts.filter((text) => text === 'One file.')).toHaveLength(1);
  }
});
