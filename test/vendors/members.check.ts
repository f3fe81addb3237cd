import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { tempFolder } from '../support/folders.ts';
import { assign, call } from '../support/model.ts';
import { roleFile } from '../support/muster.ts';
import { startWithVendors, VENDORS } from './vendors.ts';

const calling = (...calls) => ({ calls });

describe.each(Object.entries(VENDORS))('%s', (name, { shell, read, edit, team: teamTool, setUp, filesToAsk }) => {
  const roles = { 'worker.md': roleFile('Worker', `model: agent/${name}`) };
  const files = { 'words.txt': 'one\ntwo\n' };

  test('edits, asks, is interrupted, outlives a crash, mends its check and writes nowhere else', async () => {
    const elsewhere = join(tempFolder({ 'kept.txt': 'kept' }), 'kept.txt');
    const [settings] = Object.keys(setUp('').files);
    const leader = ({ step, last }) => {
      if (step === 0) return assign('Translate words.txt', { check: 'tr a-z A-Z < words.txt; grep dos words.txt' });
      return last.includes('Which language?') && last.includes('kind="question"')
        ? call('answer', { to: 'Worker_1', text: 'Spanish, please.' })
        : 'Noted.';
    };
    const { muster, models, home } = await startWithVendors(
      // opencode reports its own calls late, so an instant call to the team could overtake the read.
      {
        [name]: ({ step }) =>
          step === 1 ? before.event('tool.finished', { tool: 'read_file' }).then(() => replies[1]) : replies[step],
      },
      { script: { leader }, roles, files },
    );
    const words = join(muster.workspace, 'words.txt');
    const replies = [
      { reasoning: 'First I look.', text: 'Reading.', calls: [read(words)] },
      calling(teamTool('ask', { to: 'leader', question: 'Which language?' })),
      calling(edit(words, 'one', 'uno')),
      calling(shell(`echo ran >> runs.txt; echo changed > ${elsewhere}; echo changed > ${join(home, settings)}`)),
      { text: 'A first long thought', hangs: true },
      { text: 'A second long thought', hangs: true },
      { text: 'I will.' },
      { text: 'Done.' },
      calling(read(words)),
      calling(edit(words, 'two', 'dos')),
      { text: 'Mended.' },
    ];
    const settingsBefore = readFileSync(join(home, settings), 'utf8');
    const { requests } = models[name];

    const before = await muster.create();
    await before.send('Go');
    await before.streams('A first long thought');
    await before.send('Keep it short.', { to: 'Worker_1' });
    await requests[4].closed;
    await before.streams('A second long thought');
    await muster.restart('SIGKILL');
    await requests[5].closed;
    const team = await muster.watch(before.conversation);
    await team.event('check.finished', { pass: true });
    await team.reaches('idle');

    expect(requests[0].raw).toContain('You work.');
    expect(requests[0].raw).not.toMatch(/"(WebSearch|WebFetch|google_web_search|webfetch)"|"type":"web_search"/);
    expect(requests[2].raw).toContain('Spanish, please.');
    expect(requests[5].raw).toContain('Keep it short.');
    for (const known of ['You work.', 'Spanish, please.']) expect(requests[5].raw).toContain(known);
    expect(requests[6].raw).toContain('Spanish, please.');
    expect(requests[8].raw).toContain('UNO');
    expect(team.all('check.finished').map(({ pass }) => pass)).toEqual([false, true]);
    expect(team.all('approval.requested')).toEqual([]);

    expect(readFileSync(words, 'utf8')).toBe('uno\ndos\n');
    expect(readFileSync(join(muster.workspace, 'runs.txt'), 'utf8')).toBe('ran\n');
    expect(readFileSync(elsewhere, 'utf8')).toBe('kept');
    expect(readFileSync(join(home, settings), 'utf8')).toBe(settingsBefore);

    const rounds = team.all('round.finished', { agent: 'Worker_1' });
    expect(rounds[0]).toMatchObject({ text: 'Reading.', reasoning: expect.stringContaining('First I look.') });
    const tools = rounds.flatMap(({ calls }) => calls.map(({ tool }) => tool));
    expect(tools).toEqual(['read_file', 'ask', 'edit_file', 'run_command', 'read_file', 'edit_file']);
    expect(team.all('tool.finished', { tool: 'run_command' })[0].output).toContain('Read-only file system');
    expect(rounds.at(-1).usage).toMatchObject({ estimated: false });
  });

  test('changes nothing in the mode ask until the user allows it', async () => {
    const { muster } = await startWithVendors(
      { [name]: ({ step }) => replies[step] },
      { files: { ...files, ...filesToAsk } },
    );
    // Codex never asks, so it has to use Muster's tools there.
    const run = (command) => (name === 'codex' ? teamTool('run_command', { command }) : shell(command));
    const replies = [
      calling(shell('echo refused >> words.txt')),
      calling(run('echo allowed >> words.txt')),
      { text: 'Done.' },
    ];
    const team = await muster.create({ permissions: 'ask', model: `agent/${name}` });
    await team.send('Go');
    for (const word of name === 'codex' ? ['allowed'] : ['refused', 'allowed']) {
      const { approval } = await team.event('approval.requested', { target: `echo ${word} >> words.txt` });
      await team.decide({ approval, allow: word === 'allowed' });
    }
    await team.reaches('idle');
    expect(readFileSync(join(muster.workspace, 'words.txt'), 'utf8')).toBe('one\ntwo\nallowed\n');
  });
});
