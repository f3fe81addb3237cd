// The programs that confine a command on this system. Whether they work is for the probe to say.
import { existsSync } from 'node:fs';
import { findProgram } from '../../platform/processes/programs.ts';

export interface Bubblewrap {
  kind: 'bubblewrap';
  bwrap: string;
  nsenter: string;
  /** Whether `--disable-userns` works. It came with bubblewrap 0.8, and needs a writable `/proc/sys`. */
  canForbidNamespaces: boolean;
}
export type Support = Bubblewrap | { kind: 'seatbelt' };

/** The ways to confine a command, the strictest first. There are none if a program is missing. */
export function candidates(): Support[] {
  if (process.platform === 'darwin') return [{ kind: 'seatbelt' }];
  const [bwrap, nsenter] = [findProgram('bwrap'), findProgram('nsenter')];
  if (process.platform !== 'linux' || !bwrap || !nsenter) return [];
  return [true, false].map((canForbidNamespaces) => ({ kind: 'bubblewrap', bwrap, nsenter, canForbidNamespaces }));
}

/** A program can be uninstalled while the server runs. */
export const isInstalled = (support: Support): boolean =>
  support.kind === 'seatbelt' || [support.bwrap, support.nsenter].every(existsSync);
