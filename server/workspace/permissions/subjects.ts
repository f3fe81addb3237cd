// An action as rules see it: one subject, or one for each program in a command line.
import { resolve } from 'node:path';
import type { Action } from '../../team/tool.ts';
import { commandsIn, interpretationsOf, quote, runsAnything, type SimpleCommand } from './command-line.ts';
import { globOf, matchesCommand, matchesHost, matchesName, matchesPath } from './patterns.ts';

export interface Subject {
  /** Whether it certainly is what the pattern says, as a rule that allows needs. */
  is(pattern: string): boolean;
  /** Whether it could be, which is enough for a rule that asks or denies. */
  mayBe(pattern: string): boolean;
  /** The narrowest useful pattern that allows it, if one is safe. */
  pattern?: string;
}

/** Subcommands whose further words name what to work on, and no program to run. */
const ROUTINE =
  /^(git (status|diff|log|show|add|commit)|(npm|pnpm|yarn) (test|run [\w:-]+)|(cargo|go) (build|test|check|vet)|ls|pytest)(?= |$)/;

function commandSubject(command: SimpleCommand, exact: boolean): Subject {
  const line = command.words.map(quote).join(' ');
  const routine = !exact && ROUTINE.exec(line)?.[0];
  return {
    is: (pattern) => pattern === '*' || (command.plain && matchesCommand(pattern, command)),
    mayBe: (pattern) => interpretationsOf(command).some((reading) => matchesCommand(pattern, reading)),
    pattern: command.plain && !runsAnything(command.words) ? (routine ? `${routine} *` : line) : undefined,
  };
}

/** A path's pattern that starts with a slash is absolute, and `project` is what a relative target then starts from. */
export function subjectsOf(action: Action, project = '/'): Subject[] {
  const { kind, target, fullName = target, hasNamesake, caution } = action;
  switch (kind) {
    case 'review':
      return [];
    case 'command':
    case 'escalate':
      return commandsIn(target).map((command) => commandSubject(command, kind === 'escalate' || !!caution));
    case 'read':
    case 'write': {
      const pathFor = (pattern: string) => (pattern.startsWith('/') ? resolve(project, target) : target);
      const is = (pattern: string) => matchesPath(pattern, pathFor(pattern));
      // Some disks take no notice of letter case.
      const mayBe = (pattern: string) => matchesPath(pattern.toLowerCase(), pathFor(pattern).toLowerCase());
      return [{ is, mayBe, pattern: `${target.includes('/') ? '' : './'}${globOf(target)}` }];
    }
    case 'host':
    case 'private-host': {
      const is = (pattern: string) => matchesHost(pattern, target);
      const mayBe = (pattern: string) => matchesHost(pattern, target, true);
      return [{ is, mayBe, pattern: target.includes('*') ? undefined : target }];
    }
    case 'role':
    case 'skill': {
      const names = (pattern: string, name: string) => matchesName(pattern.toLowerCase(), name.toLowerCase());
      // A plugin's is also known without `PLUGIN:`.
      const mayBe = (pattern: string) => names(pattern, target) || names(`*:${pattern}`, target);
      return [{ is: (pattern) => names(pattern, target), mayBe }];
    }
    case 'mcp': {
      const mayBe = (pattern: string) => matchesName(pattern, target) || matchesName(pattern, fullName);
      const is = (pattern: string) => (hasNamesake ? matchesName(pattern, target) : mayBe(pattern));
      return [{ is, mayBe, pattern: target.includes('*') ? undefined : target }];
    }
  }
}
