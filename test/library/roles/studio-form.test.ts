import { expect, test } from 'vitest';
import { formOf } from '../../../server/library/roles/form/form.ts';
import { markdownRole } from '../../../server/library/roles/role.ts';

const load = (text) => markdownRole('role.md', text);
const file = (header) => `---\n${header}\n---\n\nYou work.\n\n---\nname: In the prompt\n`;
const set = (field, value) => ({ field, value });
const tick = (item, on = true) => ({ field: 'tools', item, on });
const untick = (item) => tick(item, false);
const member = (item, on = true) => ({ field: 'delegates', item, on });

test.each([
  [
    '# Top\nName:   Old  # why\n\n# Next\ncolor:   red',
    set('name', 'New'),
    '# Top\nName: New  # why\n\n# Next\ncolor:   red',
  ],
  ["name: 'Old'", set('name', "It's"), "name: 'It''s'"],
  ['name: ""', set('name', 'A'), 'name: A'],
  ['name:\ncolor: red', set('name', '007'), 'name: "007"\ncolor: red'],
  ['name: # to do\ncolor: red', set('name', 'A'), 'name: A # to do\ncolor: red'],
  ['  name: A\n  color: red', set('model', 'big'), '  name: A\n  color: red\n  model: big'],
  ['description: Old # why\nx: 1', set('description', 'a: b\n---\nc'), 'description: "a: b\\n---\\nc" # why\nx: 1'],
  ['description: |- # why\n  Old\n\nx: 1', set('description', 'a\nb'), 'description: |- # why\n  a\n  b\n\nx: 1'],
  [
    'description: Use it: often\nuser: "Hi"\n<b>\ncolor: red',
    set('description', 'New'),
    'description: "New"\ncolor: red',
  ],
  ['name: A\ndescription: Use it: often\n<b>', set('name', 'B'), 'name: B\ndescription: Use it: often\n<b>'],
  ["model: ['GPT-5', 'Sonnet']", set('model', 'big'), "model: ['big', 'GPT-5', 'Sonnet']"],
  ['model: big # cheap', set('model', ''), 'model: inherit # cheap'],
  ['tools: Read, Bash(git log:*), Task', tick('edit_file'), 'tools: Read, Bash(git log:*), Task, Edit'],
  ['tools: Read Grep Bash(ls:*)', untick('search_files'), 'tools: Read, Bash(ls:*)'],
  ['tools: Read', untick('read_file'), 'tools: []'],
  ["tools: [ 'search', 'github/*' ]", untick('list_files'), "tools: [ 'search_files', 'github/*' ]"],
  ['allowed-tools: [read_file]', tick('browser'), 'allowed-tools: [read_file, browser]'],
  [
    'tools:\n- Read # always\n# The web\n- WebFetch\n- WebSearch\n# End\nx: 1',
    untick('web_fetch'),
    'tools:\n- Read # always\n# The web\n- WebSearch\n# End\nx: 1',
  ],
  [
    'tools:\n    # First\n    - Read\n    - Grep\n    # - Bash\nx: 1',
    untick('read_file'),
    'tools:\n    # First\n    - Grep\n    # - Bash\nx: 1',
  ],
  ['tools:\n  read: true\n  bash: false # no', tick('run_command'), 'tools:\n  read: true\n  bash: true # no'],
  ['tools:\n  bash: false', untick('browser'), 'tools:\n  bash: false\n  browser: false'],
  ['tools: {bash: false, write: false}', tick('run_command'), 'tools: {write: false}'],
  ['tools: {read: true, bash: false}', untick('read_file'), 'tools: {}'],
  ['name: A', member('scout'), 'name: A\ndelegates: [scout]'],
  ['delegates: * # all\nx: 1', member('*', false), 'delegates: [] # all\nx: 1'],
  ['delegates: Scout, gone', member('scout', false), 'delegates: gone'],
])('in %j, the change %j touches nothing else', (before, change, after) => {
  expect(formOf(file(before), change, load)).toEqual({ text: file(after), values: expect.any(Object) });
});

test('a file that is indented as a whole stays so', () => {
  const text = (tools) => `\n  ---\n  tools:\n${tools}  name: A\n  ---\n  You work.`;
  expect(formOf(text('    - Read\n'), tick('run_command'), load).text).toBe(text('    - Read\n    - Bash\n'));
});

test('a list in brackets that is wrapped over lines stays so', () => {
  const names = ['codebase', 'editFiles', 'findTestFiles', 'githubRepo', 'runCommands', 'terminalSelection', 'usages'];
  const text = (tools) => file(`tools:\n  [\n${tools.map((name) => `    "${name}",\n`).join('')}  ]\nx: 1`);
  expect(formOf(text(names), tick('browser'), load).text).toBe(text([...names, 'browser']));
});

test('a role with every tool loses only the one that is unticked', () => {
  const { tools } = formOf(file('name: A'), undefined, load).values;
  expect(tools).toHaveLength(10);
  for (const tool of tools)
    expect(formOf(file('name: A'), untick(tool), load).values.tools).toEqual(tools.filter((one) => one !== tool));
});

test('a tool that another field denies cannot be ticked', () => {
  const text = file('tools: Read\npermission: {bash: deny}');
  expect(formOf(text, tick('run_command'), load)).toMatchObject({
    text,
    values: { tools: ['read_file'], denied: ['run_command'] },
    fault: expect.stringContaining('another limit in the file decides on run_command'),
  });
});

test.each([
  ['name: [', undefined, 'cannot read this file: the header is not valid YAML'],
  ['name: A', set('name', 'x'.repeat(101)), 'cannot change name: name must be plain text of at most 100'],
  ['{name: A}', set('name', 'B'), 'its header is not lines of the form'],
])('%j stays as it is, with the cause', (header, change, cause) => {
  const text = file(header);
  expect(formOf(text, change, load)).toMatchObject({ text, fault: expect.stringContaining(cause) });
});
