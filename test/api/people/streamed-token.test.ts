import { expect, test } from 'vitest';
import { call } from '../../support/model.ts';
import { startMuster } from '../../support/muster.ts';
import { invite } from './support.ts';

test('a named token is redacted when a model streams it or a command prints it, whole or in pieces', async () => {
  let token;
  const cuts = [1, 4, 7, 40];
  const split = (cut) => ({
    text: `Whole ${token} and cut ${token.slice(0, cut)}`,
    more: `${token.slice(cut)} mustard`,
  });
  const print = () =>
    call('run_command', { command: `printf ${token.slice(0, 30)}; sleep 0.2; echo ${token.slice(30)}` });
  const leader = ({ step }) =>
    step < cuts.length
      ? [{ reasoning: token, ...split(cuts[step]) }, call('list_files', { pattern: `${step}${token}` })]
      : ([print()][step - cuts.length] ?? 'Done.');
  const muster = await startMuster({ script: { leader } });
  ({ token } = await invite(muster, 'Vera', 'viewer'));
  const team = await muster.create();
  await team.send('Go');
  await team.event('round.finished', { text: 'Done.' });

  const streamed = (matches) =>
    team.frames
      .filter(matches)
      .map(({ text }) => text)
      .join('');
  const texts = [
    ...['text', 'reasoning', 'tool'].map((channel) => streamed((frame) => frame.channel === channel)),
    streamed(({ type }) => type === 'output'),
    JSON.stringify(team.events),
  ];
  for (const text of texts) {
    expect(text).not.toContain(token);
    expect(text).toContain('[redacted secret]');
  }
  for (const { text } of team.all('round.finished').slice(0, cuts.length))
    expect(text).toMatch(/^Whole \[redacted secret\] and cut \w{0,4}\[redacted secret\] mustard$/);
});
