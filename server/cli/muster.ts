import { realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { Command, CommanderError, InvalidArgumentError, Option } from 'commander';
import { description, version } from '../../package.json';
import { PERMISSION_MODES } from '../../shared/protocol/names.ts';
import { Access } from '../../shared/protocol/people.ts';
import { printable } from '../../shared/util/printable.ts';
import { messageOf } from '../../shared/util/text.ts';
import { tryParseJson, unlessFails } from '../../shared/util/unless-fails.ts';
import { originOf } from '../api/http/site.ts';
import { startServerLog } from '../platform/log.ts';
import { explain } from '../platform/system-errors.ts';
import { WrongUsage } from './usage.ts';

function folder(path: string): string {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory())
    throw new InvalidArgumentError('There is no such folder.');
  return realpathSync(path);
}

function port(text: string): number {
  if (!/^\d+$/.test(text) || Number(text) > 65_535)
    throw new InvalidArgumentError('A port is a number from 0 to 65535.');
  return Number(text);
}

function publicUrl(text: string): string {
  try {
    return text && originOf(text);
  } catch (error) {
    throw new InvalidArgumentError(messageOf(error));
  }
}

/** An empty word is mostly a variable that was not set. As `--host`, it would mean every address. */
function filled(text: string): string {
  if (!text.trim()) throw new InvalidArgumentError('It is empty.');
  return text;
}

function jsonObject(text: string): object {
  const value = tryParseJson(text);
  if (value?.constructor === Object) return value;
  throw new InvalidArgumentError('It must be a JSON object, such as \'{"path": "README.md"}\'.');
}

const currentFolder = unlessFails(() => process.cwd());

async function refuseUnusablePlace(): Promise<void> {
  if (!currentFolder) throw new Error('The current folder has been deleted. Change to another one.');
  if (process.platform !== 'win32') return;
  const { describeObstacle, NEEDS_WSL_2 } = await import('../../shared/api/sandbox.ts');
  throw new Error(describeObstacle(NEEDS_WSL_2));
}

/** Loads a subcommand only when it runs, and calls it with its arguments and then all the options. */
const lazy = (load: () => Promise<(...args: never[]) => unknown>) =>
  async function (this: Command): Promise<void> {
    const args = [...this.processedArgs, this.optsWithGlobals()];
    await (await load())(...(args as never[]));
  };

const foldersOption = (kind: string): Option =>
  new Option(`--${kind} <dir>`, `folder of ${kind} that shadow all others; repeatable`)
    .argParser((path, earlier: string[]) => [...earlier, folder(path)])
    .default([], 'none');

const program = new Command('muster')
  .description(description)
  .version(version)
  .option('--port <number>', 'port to listen on; 0 takes a free one', port, 4870)
  .option('--host <address>', 'address to listen on', filled, '127.0.0.1')
  .addOption(
    new Option('--public-url <url>', 'where a reverse proxy serves Muster')
      .env('MUSTER_PUBLIC_URL')
      .argParser(publicUrl),
  )
  .addOption(
    new Option('--workspace <dir>', 'folder that the team works in')
      .argParser(folder)
      .default(currentFolder, 'the current folder'),
  )
  .addOption(
    new Option('--data <dir>', 'folder for conversations and settings')
      .argParser(filled)
      .default(join(homedir(), '.muster'), '~/.muster'),
  )
  .addOption(foldersOption('roles'))
  .addOption(foldersOption('skills'))
  .addOption(foldersOption('workflows'))
  .addOption(
    new Option('--permissions <mode>', 'what agents may do without asking; by default as in settings.json').choices(
      PERMISSION_MODES,
    ),
  )
  .hook('preAction', refuseUnusablePlace)
  .configureHelp({ showGlobalOptions: true })
  .exitOverride();

const SETS_UP = ['model', 'workflow', 'role'];

const startsTeam = (command: Command): Command =>
  command
    .option('--model <name>', 'the model of every agent whose role names none', filled)
    .option('--role <id>', 'the first agent’s role', filled);

/** A command that holds a conversation, new or old. */
const converse = (command: Command, resume: Option): Command =>
  startsTeam(command)
    .addOption(new Option('-c, --continue', 'return to this workspace’s latest conversation').conflicts(SETS_UP))
    .addOption(resume.argParser(filled).conflicts(['continue', ...SETS_UP]))
    .option('--workflow <name>', 'a workflow to follow', filled);

/** As the default command, the session is also given every word that names no other. */
function requireTerminal({ args: [word] }: Command): void {
  if (word) program.error(`error: unknown command '${word}'. See "muster --help", or give a task to "muster run".`);
  if (!process.stdin.isTTY || !process.stderr.isTTY) program.help({ error: true });
}

converse(
  program.command('session', { isDefault: true }),
  new Option('-r, --resume [id]', 'return to that conversation, or pick one from a list'),
)
  .description('talk to the team in this terminal; the default command')
  .allowExcessArguments()
  .hook('preAction', requireTerminal)
  .action(lazy(async () => (await import('./session/interactive.ts')).interactive));

program
  .command('serve')
  .description('start the server, or find the one that is running, and print its link')
  .hook('preAction', startServerLog)
  .action(lazy(async () => (await import('./serve.ts')).serve));

converse(program.command('run'), new Option('-r, --resume <id>', 'return to that conversation'))
  .description('run one task, and print the answer')
  .argument('<task...>', 'what to do', (word, earlier?: string) => (earlier ? `${earlier} ${word}` : filled(word)))
  .option('--json', 'print each event frame, one a line, in place of the answer')
  .option('--costs', 'end with what each agent and task cost, on stderr')
  .action(lazy(async () => (await import('./run/run.ts')).run));

startsTeam(program.command('mcp'))
  .description('offer the team as an MCP server over stdio')
  .action(lazy(async () => (await import('./mcp.ts')).mcp));

startsTeam(program.command('acp'))
  .description('offer the team to an editor as one agent, over stdio')
  .action(lazy(async () => (await import('./acp/acp.ts')).acp));

const roles = program.command('roles').description('work with role files');

roles
  .command('list')
  .description('list the roles, and the files that were refused')
  .option('--json', 'print JSON')
  .action(lazy(async () => (await import('./library.ts')).listRoles));

roles
  .command('show')
  .description('show a role as it is in force, with its prompt and the files that it shadows')
  .argument('<id>', 'the role')
  .option('--json', 'print JSON')
  .action(lazy(async () => (await import('./library.ts')).showRole));

roles
  .command('create')
  .description('write a new role file in the workspace, and print its path')
  .argument('<name>', 'what its members are named after')
  .requiredOption('--description <text>', 'the line by which the leader picks it')
  .option('--prompt <text>', 'its system prompt; by default made from the description')
  .option('--tools <names>', 'its tools, with commas; by default those that read files')
  .option('--extends <id>', 'a role to build on, whose tools it takes')
  .option('--user', 'write it in the data folder, for every workspace')
  .action(lazy(async () => (await import('./library.ts')).createRole));

roles
  .command('debug')
  .description('really run one tool as this role would, and print what a model would get')
  .argument('<id>', 'the role')
  .requiredOption('--tool <name>', 'the tool')
  .option('--params <json>', 'its arguments', jsonObject, {})
  .action(lazy(async () => (await import('./debug.ts')).debugRole));

program
  .command('skills')
  .description('work with skills')
  .command('list')
  .description('list the skills, and the files that were refused')
  .option('--json', 'print JSON')
  .action(lazy(async () => (await import('./library.ts')).listSkills));

const plugins = program.command('plugins').description('work with plugins in Claude Code’s form');

plugins
  .command('add')
  .description('show what a plugin would add and run, and install or update it')
  .argument('<source>', 'a folder, a git URL or OWNER/REPO, with #REF for a branch, tag or commit', filled)
  .argument('[name]', 'the plugin to take, if the source is a marketplace')
  .option('-y, --yes', 'do not ask, even on a terminal')
  .option('--dry-run', 'only show it')
  .action(lazy(async () => (await import('./plugins.ts')).add));

plugins
  .command('list')
  .description('list the installed plugins')
  .option('--json', 'print JSON')
  .action(lazy(async () => (await import('./plugins.ts')).list));

plugins
  .command('remove')
  .description('remove a plugin and its data')
  .argument('<name>', 'the plugin')
  .action(lazy(async () => (await import('./plugins.ts')).remove));

const tokens = program.command('tokens').description('give other people access');

tokens
  .command('create')
  .description('make a token, and print it this once')
  .argument('<name>', 'whose it is', filled)
  .addOption(new Option('--access <kind>', 'what they may do').choices(Access.options).makeOptionMandatory())
  .option('--in <dir>', 'a workspace for an operator; repeatable', (path, earlier: string[] = []) => [
    ...earlier,
    folder(path),
  ])
  .option('--inherit', 'give an operator the conversations of a revoked token of this name')
  .option('--json', 'print JSON')
  .action(lazy(async () => (await import('./tokens.ts')).createToken));

tokens
  .command('list')
  .description('list the named tokens')
  .option('--json', 'print JSON')
  .action(lazy(async () => (await import('./tokens.ts')).listTokens));

tokens
  .command('revoke')
  .description('revoke a token, and close its sockets')
  .argument('<name>', 'whose it is', filled)
  .action(lazy(async () => (await import('./tokens.ts')).revokeToken));

program
  .command('approve')
  .description('show the roles, hooks and the like that a command changed, and approve or discard each')
  .action(lazy(async () => (await import('./approve.ts')).approve));

program
  .command('check')
  .description('validate all files, and say what is missing on this machine')
  .option('--live [model]', 'also test a model with real requests, which cost money; by default the default one')
  .action(lazy(async () => (await import('./check.ts')).check));

program
  .command('backup')
  .description('write a consistent copy of the SQLite store, also while a server runs')
  .argument('<file>', 'a new file', filled)
  .action(lazy(async () => (await import('./backup.ts')).backup));

program
  .command('migrate')
  .description('copy the SQLite store into MUSTER_DATABASE_URL, and verify the copy')
  .action(lazy(async () => (await import('./migrate.ts')).migrate));

let isOutputLost = false;
process.stdout.on('error', (error: NodeJS.ErrnoException) => {
  // A reader such as `head` may leave early, and that needs no words.
  if (!isOutputLost && error.code !== 'EPIPE')
    console.error(`muster: The output could not be written. ${explain(error)}`);
  isOutputLost = true;
  process.exitCode = 1;
});

try {
  await program.parseAsync();
} catch (error) {
  if (error instanceof CommanderError) process.exitCode = error.exitCode === 0 ? 0 : 2;
  else {
    console.error(`muster: ${printable(explain(error))}`);
    process.exitCode = error instanceof WrongUsage ? 2 : 1;
  }
}
// Commands that still run are killed by this process's end, not waited for. A failed write is reported a moment later.
process.stdout.write('', () => setImmediate(process.exit));
