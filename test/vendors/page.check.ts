import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startBrowser } from '../browser/browser.ts';
import { writeFiles } from '../support/folders.ts';
import { call, startModel } from '../support/model.ts';
import { startWithVendors, VENDORS } from './vendors.ts';

const { claude, codex, opencode } = VENDORS;

test('from the first screen, Claude leads Codex, opencode and a built-in member through a job', async (context) => {
  const { open } = await startBrowser(context);
  const scripts = Object.fromEntries(
    ['claude', 'codex', 'opencode'].map((name) => [name, ({ step }) => replies[name][step]]),
  );
  const { muster } = await startWithVendors(scripts, {
    files: { 'greet.js': "console.log('Helo');\n", 'README.md': 'It greets.\n' },
  });
  const [greet, readme] = ['greet.js', 'README.md'].map((name) => join(muster.workspace, name));
  const assign = (to, model, task) => ({ calls: [claude.team('assign', { to, model, task, wait: true })] });
  const todos = [
    { content: 'Read the README', status: 'completed', priority: 'high' },
    { content: 'Say how to run it', status: 'in_progress', priority: 'high' },
  ];
  const replies = {
    claude: [
      {
        reasoning: 'The fix comes first.',
        text: 'Codex takes the fix.',
        ...assign('full-stack-engineer', 'agent/codex', 'Fix the greeting.'),
      },
      assign('generalist', 'agent/opencode', 'Say in the README how to run it.'),
      assign('code-reviewer', 'small', 'Review the greeting.'),
      { text: 'The greeting is fixed, documented and reviewed.' },
    ],
    codex: [
      {
        reasoning: 'A letter is missing.',
        calls: [codex.edit(greet, "console.log('Helo');", "console.log('Hello');")],
      },
      { calls: [codex.shell('node greet.js')] },
      { text: 'It prints Hello now.' },
    ],
    opencode: [
      { calls: [opencode.read(readme)] },
      { calls: [{ tool: 'todowrite', args: { todos } }] },
      { calls: [opencode.edit(readme, 'It greets.', 'Run `node greet.js`.')] },
      { text: 'The README says how.' },
    ],
  };
  const small = await startModel({ '*': [call('read_file', { path: 'greet.js' }), 'No defects.'] });
  writeFiles(muster.data, {
    'models.json': JSON.stringify({ models: { small: { baseUrl: small.url, model: 'small' } } }),
  });

  const tab = await open(muster.link);
  const useClaude = tab.page.getByRole('button', { name: 'Use Claude' });
  await useClaude.waitFor();
  await tab.isAccessible();
  await useClaude.click();
  await tab.say('Fix the greeting, document it and have it reviewed.');
  await expect.poll(() => tab.count('The greeting is fixed, documented and reviewed.')).toBe(1);
  await tab.isAccessible();
  expect(await tab.count('agent_')).toBe(0);
  expect(readFileSync(greet, 'utf8')).toBe("console.log('Hello');\n");
  expect(readFileSync(readme, 'utf8')).toBe('Run `node greet.js`.\n');
  expect(small.requests.at(-1).last).toContain("console.log('Hello');");
});
