import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { WORK_TOOLS } from '../../../shared/protocol/names.ts';
import { read, readHeader, roleFile } from './support.ts';

const allBut = (...tools) => WORK_TOOLS.filter((tool) => !tools.includes(tool));

describe('tools', () => {
  test.each([
    ['tools:', []],
    ['tools: none', []],
    ['tools: {}', []],
    ['Tools: READ; Search-Files', ['read_file', 'search_files']],
    ['tools\u200b: Ｒｅａｄ', ['read_file']],
    ['tools: Read，Bash', ['read_file', 'run_command']],
    ['tools: [read_file, ask, tell]', ['read_file']],
    ['allowed-tools: Read Bash(*)', ['read_file', 'run_command']],
    ['tools: Read, Bash\nallowedTools: Read, Write', ['read_file']],
    ['tools: Bash(git:*), Bash', ['run_command']],
    ['tools: [Read, Bash(git show --format=a,Write,b)]', ['read_file', 'run_command'], 'scoped-tool'],
    ['tools: all except Bash', [], 'unknown-tool'],
    ['tools: [github/search, constructor]', [], 'unknown-tool'],
    ['tools: {write: false, bash: No}', allBut('write_file', 'run_command')],
    ['tools: {read: true, "*": false}', ['read_file']],
    ['tools: {"*": true, "web*": false}', allBut('web_fetch', 'web_search')],
    ['tools: {write: true, edit: false}', []],
    ['disallowedTools: Edit', allBut('edit_file', 'write_file')],
    ['disallowedTools: Bash Teleport', allBut('run_command'), 'unknown-tool'],
    ['disallowedTools: Bash (rm:*)', WORK_TOOLS, 'scoped-tool'],
    ['permission: deny', []],
    ['permission: {"*": deny, edit: allow}', ['write_file', 'edit_file']],
    ['permission: {read: allow, "*": deny}', []],
    ['permission: {bash: {"rm *": deny}}', WORK_TOOLS, 'scoped-tool'],
    ['tools: Read\npermission: {bash: allow}', ['read_file']],
    ['tools: Bash\npermission: {bash: ask}', ['run_command'], 'scoped-tool'],
  ])('%j', (header, tools, ...notices) => {
    expect(readHeader(header)).toMatchObject({ tools, notices });
  });

  test('no description, however broken, hides the list that follows it', () => {
    const piece = fc.constantFrom('Use: this', '"', "'", '\n', '\n  ', ' #', '[', '{', '|', '>', '*', 'user: hi', '- ');
    const list = fc.constantFrom('tools: Read', 'Tools: Read', 'TOOLS : [Read]', '"tools": Read', 'tools:Read');
    const property = fc.property(fc.array(piece, { maxLength: 6 }), list, (pieces, list) => {
      const { tools, reason } = read(roleFile(`description: ${pieces.join('')}\n${list}`));
      if (!reason) expect(tools).toEqual(['read_file']);
    });
    fc.assert(property, { seed: 2, numRuns: 300 });
  });

  test('a bullet in a description is not a key', () => {
    expect(read(roleFile('description: Use: often\n- Name: any\ntools: Read'))).toMatchObject({
      description: 'Use: often\n- Name: any',
      tools: ['read_file'],
    });
  });

  test('a header with both usual faults is repaired, whatever the case of its keys', () => {
    expect(read(roleFile('Description: Rule: be kind\nMax_Turns: 4\nTools: *'))).toMatchObject({
      description: 'Rule: be kind',
      maxTurns: 4,
      tools: WORK_TOOLS,
      notices: ['repaired'],
    });
  });
});

describe('fields', () => {
  test.each([
    ['name: Révision Générale', { id: 'révision-générale' }],
    ['name: हिन्दी लेखक', { id: 'हिन्दी-लेखक' }],
    ['id: 潮汐', { id: '潮汐', name: '潮汐' }],
    ['name: 🪴', { id: 'sample', name: '🪴' }],
    ['name: 007', { id: '007', name: '007' }],
    ['name: "Two\\nLines"', { name: 'Two Lines' }],
    ['MAX-TURNS: "12"\ntimeout: 1.5', { maxTurns: 12, timeout: 1.5 }],
    ['max_turns:\nmodel: Inherit', { maxTurns: undefined, model: null, notices: [] }],
    ['model: {provider_id: acme, model_id: heron}', { model: 'acme/heron', notices: ['unknown-model'] }],
    ['thinking_mode: Thinking', { thinking: 'thinking', sampling: undefined }],
    ['temperature: 0\ntopP: .95\nmaxTokens: 900', { sampling: { temperature: 0, top_p: 0.95, max_tokens: 900 } }],
    ['frequency_penalty: -1\npresence_penalty: 2', { sampling: { frequency_penalty: -1, presence_penalty: 2 } }],
    ['stop: 007\nseed: 7', { sampling: { stop: ['007'], seed: 7 } }],
    ['tool_choice: Auto\nparallel_tool_calls: no', { sampling: { tool_choice: 'auto', parallel_tool_calls: false } }],
    [
      'seed: 1\nextra_body: {seed: 2, k: 40, o: {on: true, id: "7"}}',
      { sampling: { seed: 1, k: 40, o: { on: true, id: '7' } } },
    ],
    ['delegates: researcher, generalist', { delegates: ['researcher', 'generalist'] }],
    ['delegates: [researcher]', { delegates: ['researcher'] }],
    ['delegates: *', { delegates: ['*'] }],
    ['id: Team-Leader', { id: 'team-leader', delegates: ['*'], delegatable: false }],
    ['name: Team Leader\ndelegates: []', { id: 'team-leader', delegates: [] }],
    ['delegatable: false', { delegatable: false }],
    ['hidden: Yes', { delegatable: false }],
    ['mode: Primary', { delegatable: false }],
    ['mode: all\nhidden: false', { delegatable: true }],
  ])('%j', (header, role) => {
    expect(readHeader(header)).toMatchObject(role);
  });

  test.each([
    ['a BOM', (text) => `\ufeff${text}`],
    ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
    ['CR', (text) => text.replaceAll('\n', '\r')],
    ['spaces after the fences', (text) => text.replaceAll('---', '--- ')],
    ['no-break spaces', (text) => text.replaceAll(' ', '\u00a0')],
    ['decomposed accents', (text) => text.normalize('NFD')],
  ])('a file with %s reads like a clean one', (_, save) => {
    const clean = roleFile('name: Café\ndescription: Rule: be kind\ntools: Read', 'One.\nTwo.');
    expect(read(clean)).toMatchObject({ id: 'café', prompt: 'One.\nTwo.' });
    expect(read(save(clean))).toEqual(read(clean));
  });
});

describe('refusals', () => {
  test.each([
    ['max_turns: lots', 'max_turns must be a whole number above 0, not "lots"'],
    ['steps: 0', 'steps must be a whole number'],
    ['max_turns: 1.000', 'max_turns must be a whole number'],
    ['timeout: 5m', 'timeout must be a number of seconds'],
    ['timeout_mins: 99999999', 'up to 7 days'],
    ['thinking_mode: deep', 'thinking_mode must be fast or thinking'],
    ['temperature: 0,7', 'temperature must be a number from 0 to 2'],
    ['top_p: 95', 'top_p must be a number from 0 to 1'],
    ['max_tokens: 4.000', 'max_tokens must be a whole number'],
    ['tool_choice: always', 'tool_choice must be auto'],
    ['extra_body: {messages: []}', 'extra_body must be a map of request fields other than model, messages'],
    ['hidden: perhaps', 'hidden must be true or false'],
    ['mode: primry', 'mode must be primary, subagent or all'],
    ['delegates: true', 'delegates must be a list of role ids'],
    ['tools: {bash: never}', 'tools must be a list of tool names'],
    ['permission: {edit: denied}', 'permission must be a map'],
    ['disallowedTools: Bash(rm, Write', 'brackets do not pair up'],
    [`name: ${'n'.repeat(101)}`, 'at most 100 characters'],
    ['name: "\\e[2J"', 'name must be plain text'],
    ['tools: Read\nTools: Bash', 'tools means the same as Tools'],
    ['timeout: 5\ntimeout_mins: 5', 'keys must be unique'],
    ['\x1b[1mtools: Read', 'control character'],
    ['  tools: Read', 'not valid YAML'],
    ['name: a\nname: b', 'at line 4'],
    ['a: &a [x]\nb: *a', 'aliases are not read'],
  ])('%j', (header, reason) => {
    expect(readHeader(header).reason).toContain(reason);
  });

  test.each([
    ['no front matter', ''],
    ['no closing --- line', '---\nname: a\nYou help.'],
    ['the header is empty', '---\n---\ntools: Read\n---\n'],
    ['"key: value"', roleFile('- Read')],
    ['only YAML front matter is read', '---json\n{"name": "a"}\n---\n'],
    ['only YAML front matter is read', '---JavaScript\n{name: "a"}\n---\n'],
    ['over 1000 lines', roleFile(`name: a${'\n'.repeat(20_000)}`)],
    ['longer than 32000 characters', roleFile(`name: a${'\n'.repeat(900_000)}`)],
    ['larger than 1 MB', roleFile('name: a', 'x'.repeat(1024 * 1024))],
    ['save it as UTF-8', Buffer.from(roleFile('name: Café'), 'latin1')],
  ])('%s', (reason, content) => {
    expect(read(content).reason).toContain(reason);
  });
});
