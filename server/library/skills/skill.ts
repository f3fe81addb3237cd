// One SKILL.md, as the Agent Skills standard describes it.
import { basename, dirname } from 'node:path';
import { fold, MAX_NAME_LENGTH } from '../loader/fields.ts';
import { readDocument } from '../loader/header.ts';

export interface Skill {
  name: string;
  description: string;
  body: string;
  file: string;
  /** Its author wants it used only when it is asked for by name. */
  unlisted: boolean;
  notices: string[];
}

/** A name in the form that `//name` and a folder can hold. */
export const slugOf = (name: string): string =>
  (name.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? []).join('-').normalize();

/** Throws the cause if it is no skill. */
export function readSkill(file: string, text: string): Skill {
  const { header, body } = readDocument(text);
  const entries = Object.entries(header.values).map(([key, value]) => ({ key: fold(key), value }));
  if (entries.some(({ key }) => /\p{Cc}/u.test(key))) throw new Error('a key holds a control character');
  function field(name: string): string {
    const [first, second] = entries.filter(({ key }) => key === fold(name));
    if (second) throw new Error(`keys must be unique, and ${name} is there twice`);
    const value: unknown = first?.value ?? '';
    if (typeof value !== 'string') throw new Error(`${name} must be text: put it in quotes`);
    return value.normalize().replace(/\s+/g, ' ').trim();
  }

  const name = field('name') || basename(dirname(file)).normalize();
  if (!slugOf(name)) throw new Error('it needs a name that has a letter or a digit');
  if (name.length > MAX_NAME_LENGTH || /\p{Cc}/u.test(name))
    throw new Error(`name must be plain text of at most ${MAX_NAME_LENGTH} characters`);
  const description = field('description');
  const notices = [
    header.repaired && 'The header is not valid YAML, and was repaired',
    !description && 'It has no description, so agents cannot tell when to use it',
    !body.trim() && 'It has no instructions',
    entries.some(({ key }) => key === 'allowedtools') && 'allowed-tools grants nothing: the role decides on tools',
  ].filter((notice) => notice !== false);
  const unlisted = /^(true|yes|on)$/i.test(field('disable-model-invocation'));
  return { name, description, body: body.trim(), file, unlisted, notices };
}
