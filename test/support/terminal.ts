import { execFileSync } from 'node:child_process';
import { expect, onTestFinished } from 'vitest';
import { unlessFails } from '../../shared/util/unless-fails.ts';
import { MUSTER } from './command.ts';
import { tempFolder } from './folders.ts';
import { needs } from './programs.ts';

/** Runs `line` in a real terminal, with `"$@"` for the command. The shell then shows the next line that it reads. */
export function inTerminal(context, { folders, environment }, line = '"$@"', args = ['run', 'Go'], size = [160, 50]) {
  const program = needs(context, 'tmux');
  const socket = `${tempFolder()}/tmux`;
  const tmux = (...args) =>
    execFileSync(program, ['-u', '-S', socket, ...args], { env: environment, encoding: 'utf8' });
  const script = `${line}; echo "exit $?"; read next; echo "the shell got: $next"; read next`;
  const command = [process.execPath, MUSTER, ...folders, ...args];
  tmux('new-session', '-d', '-x', `${size[0]}`, '-y', `${size[1]}`, 'bash', '-c', script, 'bash', ...command);
  onTestFinished(() => {
    const group = Number.parseInt(tmux('display', '-p', '#{pane_pid}'), 10);
    tmux('kill-server');
    // Left to shut down by itself, Muster would write to its folders while they are being removed.
    unlessFails(() => process.kill(-group, 'SIGKILL'));
  });
  const screen = () => tmux('capture-pane', '-p');
  return {
    tmux,
    screen,
    /** The screen and all that has scrolled out of it, with the lines that the terminal wrapped made whole. */
    scrollback: () => tmux('capture-pane', '-p', '-J', '-S', '-'),
    shows: (text) => expect.poll(screen).toMatch(text),
    type: (...keys) => tmux('send-keys', ...keys),
    paste: (text) => tmux('set-buffer', text, ';', 'paste-buffer', '-p'),
    resize: (width, height) => tmux('resize-window', '-x', `${width}`, '-y', `${height}`),
  };
}
