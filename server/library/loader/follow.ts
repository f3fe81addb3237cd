// Follows one file that people write, as a layer follows a folder of them.
import type { Files } from '../../workspace/approved/files.ts';
import type { Stamp } from '../../workspace/files/stamps.ts';
import { causeOf, readText } from './files.ts';

/** It has neither `value` nor `fault` if the file is missing. */
export interface Followed<Value> {
  file: string;
  value?: Value;
  fault?: string;
}

/** Gives the same object for as long as the file is unchanged, at the cost of one `stat`. What `parse` throws is the fault. */
export function followFile<Value>(file: string, parse: (text: string) => Value): (files: Files) => Followed<Value> {
  let last: { stamp: Stamp; followed: Followed<Value> } | undefined;

  function read(files: Files): Followed<Value> {
    try {
      return { file, value: parse(readText(file, files)) };
    } catch (error) {
      return { file, fault: causeOf(error) };
    }
  }

  return (files) => {
    const stamp = files.stampOf(file);
    if (last?.stamp !== stamp) last = { stamp, followed: stamp === 'missing' ? { file } : read(files) };
    return last.followed;
  };
}
