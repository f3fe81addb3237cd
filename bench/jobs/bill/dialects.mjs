// A script holds calls of Muster's tools. A dialect makes the same reads, edits, commands and delegations with another's.
//
// `plan` gives an agent's rounds, `translate` gives one round's calls, and `wait` the calls with which a leader waits.
import { existsSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { structuredPatch } from 'diff';

const quoted = (text) => `'${text.replaceAll("'", `'\\''`)}'`;
const described = (task) => task.split(/\s+/, 4).join(' ');

const listCommand = ({ pattern = '*', path = '.' }) =>
  `git -C ${quoted(path)} ls-files -co --exclude-standard ${quoted(pattern.replace('**/', ''))}`;
const searchCommand = ({ pattern, path = '.', context }) =>
  `grep -rnIP --exclude-dir=.git ${context ? `-C${context} ` : ''}${quoted(pattern)} ${quoted(path)}`;

/** One patch for all the changes of a round, with the three lines of context that the tool asks for. */
function patchFor(changes, workspace) {
  const textOf = (path) => readFileSync(resolve(workspace, path), 'utf8');
  const sections = [...Map.groupBy(changes, ({ args }) => args.path)].map(([path, calls]) => {
    const isEdit = calls.every(({ tool }) => tool === 'edit_file') && existsSync(resolve(workspace, path));
    let text = isEdit ? textOf(path) : '';
    for (const { tool, args } of calls)
      if (tool === 'write_file') text = args.content;
      else text = text[args.all ? 'replaceAll' : 'replace'](args.old_text, () => args.new_text);
    if (!isEdit) return `*** Add File: ${path}\n${text.replace(/\n$/, '').replace(/^/gm, '+')}`;
    const { hunks } = structuredPatch(path, path, textOf(path), text, '', '', { context: 3 });
    return [`*** Update File: ${path}`, ...hunks.flatMap(({ lines }) => ['@@', ...lines])].join('\n');
  });
  return `*** Begin Patch\n${sections.join('\n')}\n*** End Patch`;
}

/** `tools` has a function for each of Muster's tools. With `patch`, it makes all writes and edits. */
function peer(workspace, { patch, ...tools }) {
  const isChange = ({ tool }) => tool === 'write_file' || tool === 'edit_file';
  return {
    plan(rounds, name, script) {
      // A peer's sub-agent has to read for itself the files that Muster hands over with the task.
      const assigns = script.threads.leader.flatMap(({ calls }) => calls).filter(({ tool }) => tool === 'assign');
      const files = assigns.find(({ args }) => args.task === script.tasks[name])?.args.files ?? [];
      const reading = { text: '', calls: files.map((path) => ({ tool: 'read_file', args: { path } })) };
      return files.length > 0 ? [reading, ...rounds] : rounds;
    },
    translate: (calls) =>
      calls.flatMap((call) => {
        if (!patch || !isChange(call)) return call.native ?? tools[call.tool](call.args);
        return call === calls.find(isChange) ? patch(patchFor(calls.filter(isChange), workspace)) : [];
      }),
  };
}

const muster = () => ({
  plan: (rounds) => rounds,
  translate: (calls) => calls.map(({ tool, args }) => ({ name: tool, args })),
});

function claude(workspace) {
  const bash = (command) => ({ name: 'Bash', args: { command } });
  const onFile = (name, path, args) => ({ name, args: { file_path: resolve(workspace, path), ...args } });
  return peer(workspace, {
    read_file: ({ path, offset, limit }) => onFile('Read', path, { offset, limit }),
    write_file: ({ path, content }) => onFile('Write', path, { content }),
    edit_file: (edit) =>
      onFile('Edit', edit.path, { old_string: edit.old_text, new_string: edit.new_text, replace_all: edit.all }),
    list_files: (args) => bash(listCommand(args)),
    search_files: (args) => bash(searchCommand(args)),
    run_command: ({ command }) => bash(command),
    assign: ({ task }) => ({
      name: 'Agent',
      args: { description: described(task), prompt: task, run_in_background: false },
    }),
  });
}

function opencode(workspace, provider) {
  const onFile = (name, path, args) => ({ name, args: { filePath: resolve(workspace, path), ...args } });
  return peer(workspace, {
    read_file: ({ path, offset, limit }) => onFile('read', path, { offset, limit }),
    write_file: ({ path, content }) => onFile('write', path, { content }),
    edit_file: (edit) =>
      onFile('edit', edit.path, { oldString: edit.old_text, newString: edit.new_text, replaceAll: edit.all }),
    patch: provider === 'openai' && ((patchText) => ({ name: 'apply_patch', args: { patchText } })),
    // Its own tools for these would first download ripgrep.
    list_files: (args) => ({ name: 'bash', args: { command: listCommand(args) } }),
    search_files: (args) => ({ name: 'bash', args: { command: searchCommand(args) } }),
    run_command: ({ command }) => ({ name: 'bash', args: { command } }),
    assign: ({ task }) => ({
      name: 'task',
      args: { description: described(task), prompt: task, subagent_type: 'general' },
    }),
  });
}

function codex(workspace) {
  const exec = (cmd) => ({ name: 'exec_command', args: { cmd } });
  const namespace = 'multi_agent_v1';
  const { plan, translate } = peer(workspace, {
    read_file: ({ path, offset = 1, limit }) =>
      exec(
        limit || offset > 1
          ? `sed -n ${offset},${limit ? offset + limit - 1 : '\\$'}p ${quoted(path)}`
          : `cat ${quoted(path)}`,
      ),
    patch: (input) => ({ name: 'apply_patch', item: { type: 'custom_tool_call', name: 'apply_patch', input } }),
    list_files: (args) => exec(listCommand(args)),
    search_files: (args) => exec(searchCommand(args)),
    run_command: ({ command }) => exec(command),
    assign: ({ task }) => ({ namespace, name: 'spawn_agent', args: { message: task } }),
  });
  const args = { query: 'spawn and wait for sub-agents', limit: 2 };
  const search = {
    name: 'tool_search',
    args,
    item: { type: 'tool_search_call', execution: 'client', arguments: args },
  };
  return {
    translate,
    // Its tools for sub-agents have to be found first. That is added to a round that it makes anyway.
    plan(rounds, name, script) {
      const [first, ...rest] = rounds;
      const delegates = name === 'leader' && Object.keys(script.tasks).length > 0;
      return plan(
        delegates ? [{ ...first, calls: [...first.calls, { native: search }] }, ...rest] : rounds,
        name,
        script,
      );
    },
    wait(tasks, texts) {
      const agents = [...texts.join().matchAll(/"agent_id":"([^"]+)"/g)].map(([, id]) => id);
      return tasks.map((task) => ({
        namespace,
        name: 'wait_agent',
        args: { targets: [agents[task.slice(1) - 1]], timeout_ms: 600_000 },
      }));
    },
  };
}

export const DIALECTS = { muster, claude, opencode, codex };
