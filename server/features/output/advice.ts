import { messageOf } from '../../../shared/util/text.ts';
import { codeOf } from '../../platform/system-errors.ts';

const ADVICE: Record<string, string> = {
  EACCES: 'Permission is denied. Use another file, or tell the user.',
  ELOOP: 'Its symbolic links form a loop. Use another path.',
  ENAMETOOLONG: 'The name is too long. Use a shorter one.',
  ENOSPC: 'The disk is full. Tell the user.',
  ENOTDIR: 'A part of the path is a file, not a folder. Check it with list_files.',
};

/** The system's error in words that a model can act on. */
export function withAdvice(error: Error): string {
  const advice = ADVICE[codeOf(error) ?? ''];
  return advice ? `${error.message}. ${advice}` : messageOf(error);
}
