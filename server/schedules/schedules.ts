import type { CommandOf } from '../../shared/commands.ts';
import type { ListFrame } from '../../shared/frames.ts';
import type { Feature, Host } from '../feature.ts';

/** How a schedule starts and follows its runs. */
export interface Runner {
  create(fields: Omit<CommandOf<'create'>, 'type' | 'id'>): Promise<string>;
  /** Safe to repeat with the same `id`. */
  send(conversation: string, id: string, text: string): Promise<void>;
  /** Closes a question to the user with no answer. */
  decline(conversation: string, message: string): Promise<void>;
  watch(listener: (frame: ListFrame) => void): void;
}

/** `start` is called by `muster serve` once it has recovered, and never by `muster run`. */
export function createSchedules(_host: Host, _runner: Runner): Feature & { start(): void } {
  return { start() {} };
}
