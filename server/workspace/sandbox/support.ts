// Whether this computer can confine a command.
import { findProgram } from '../../platform/processes/programs.ts';
import { runProgramSync } from '../../platform/processes/start.ts';

export type Support =
  { kind: 'bubblewrap'; bwrap: string; nsenter: string } | { kind: 'seatbelt' } | { kind: 'none'; reason: string };

export const SANDBOX_EXEC = '/usr/bin/sandbox-exec';

/** Only looks for the programs, so it is cheap enough for a conversation that will run no command. */
export function findSupport(): Support {
  if (process.platform === 'darwin') return { kind: 'seatbelt' };
  if (process.platform !== 'linux') return { kind: 'none', reason: 'Muster has a sandbox only for Linux and macOS.' };
  const [bwrap, nsenter] = [findProgram('bwrap'), findProgram('nsenter')];
  if (bwrap && nsenter) return { kind: 'bubblewrap', bwrap, nsenter };
  const [program, name] = bwrap ? ['nsenter', 'util-linux'] : ['bwrap', 'bubblewrap'];
  return { kind: 'none', reason: `${program} is not on PATH. Install the package ${name} and restart Muster.` };
}

/** Runs an empty command, since a container or a security policy may forbid what is installed. */
export function trySupport(support: Support): Support {
  if (support.kind === 'none') return support;
  const [program, ...args] =
    support.kind === 'seatbelt'
      ? ([SANDBOX_EXEC, '-p', '(version 1)(allow default)'] as const)
      : [support.bwrap, ...'--unshare-all --unshare-user --ro-bind / / --proc /proc --dev /dev'.split(' ')];
  const { status, stderr, error } = runProgramSync(program as string, [...args, '/bin/sh', '-c', ':'], 10_000);
  if (status === 0) return support;
  return { kind: 'none', reason: `${program} does not work here: ${error?.message ?? stderr.trim()}` };
}
