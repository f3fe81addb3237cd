// How a message names a command. The server and the composer must agree on it.

/** The server's own commands, which act on the conversation and need no filling in. */
export const OWN_COMMANDS = [
  { name: 'goal', description: 'Work until a reviewer finds this met', hint: 'TEXT', from: 'Muster' },
  { name: 'workflow', description: 'Start a workflow, or leave one', hint: 'NAME [TEXT]', from: 'Muster' },
];

/** The parts of `/NAME arguments`, if the text has that form. */
export function typedCommand(text: string): { name: string; args: string } | undefined {
  const [, name, args = ''] = /^\/([\p{L}\p{N}_][\p{L}\p{M}\p{N}_.:/-]{0,200})(?:\s+(.*))?$/su.exec(text.trim()) ?? [];
  return name && !OWN_COMMANDS.some((own) => own.name === name) ? { name, args } : undefined;
}

/** opencode puts a slash between a folder and a name, and Claude Code a colon. */
const keyOf = (name: string): string => name.normalize().toLowerCase().replaceAll('/', ':');

/** The command of exactly this name, or else those whose names end so, as `tools:review` does for `review`. */
export function commandsNamed<Command extends { name: string }>(commands: readonly Command[], name: string): Command[] {
  const key = keyOf(name);
  const exact = commands.find((command) => keyOf(command.name) === key);
  return exact ? [exact] : commands.filter((command) => keyOf(command.name).endsWith(`:${key}`));
}
