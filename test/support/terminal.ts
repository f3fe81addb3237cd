import { execFileSync } from 'node:child_process';
import { expect, onTestFinished } from 'vitest';
import { MUSTER } from './command.ts';
import { tempFolder } from './folders.ts';
import { needs } from './programs.ts';

/** Runs `line` in a real terminal, with `"$@"` for the command. The shell then shows the next line that it reads. */
export function inTerminal(context, { folders, environment }, line = '"$@"', args = ['run', 'Go']) {
  const program = needs(context, 'tmux');
  const socket = `${tempFolder()}/tmux`;
  const tmux = (...args) =>
    execFileSync(program, ['-u', '-S', socket, ...args], { env: environment, encoding: 'utf8' });
  const script = `${line}; echo "exit $?"; read next; echo "the shell got: $next"; read next`;
  const command = [process.execPath, MUSTER, ...folders, ...args];
  tmux('new-session', '-d', '-x', '160', '-y', '50', 'bash', '-c', script, 'bash', ...command);
  onTestFinished(() => tmux('kill-server'));
  const screen = () => tmux('capture-pane', '-p');
  return { screen, type: (...keys) => tmux('send-keys', ...keys), shows: (text) => expect.poll(screen).toMatch(text) };
}
