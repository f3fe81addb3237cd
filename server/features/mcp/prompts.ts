// A server's prompts, as commands that a person starts with `/SERVER:PROMPT arguments`.
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { messageOf } from '../../../shared/util/text.ts';
import { redact } from '../../platform/secrets/secrets.ts';
import type { SlashCommand } from '../../team/slash-command.ts';
import type { Connection } from './connection/connection.ts';
import type { RemotePrompt } from './connection/offer.ts';
import type { Server } from './registry.ts';
import { toResult } from './tools/result.ts';

const FIRST_WORD = /^\s*(?:"([^"]*)"|'([^']*)'|(\S+))\s*/;

/** Each argument takes one word, or words in quotes. The last takes all that is left. */
function argumentsIn(text: string, prompt: RemotePrompt): Record<string, string> {
  const given: [string, string][] = [];
  let rest = text.trim();
  for (const [place, { name }] of prompt.arguments.entries()) {
    const [whole = '', ...forms] = FIRST_WORD.exec(rest) ?? [];
    const takesRest = place === prompt.arguments.length - 1 && whole !== rest;
    if (whole) given.push([name, takesRest ? rest : forms.join('')]);
    rest = rest.slice(whole.length);
  }
  return Object.fromEntries(given);
}

function commandOf(server: string, connection: Connection, prompt: RemotePrompt, secrets: () => readonly string[]) {
  const name = `${server}:${prompt.name}`.replace(/[^\p{L}\p{M}\p{N}_.:-]+/gu, '_');
  const hint = prompt.arguments.map((one) => (one.required ? `<${one.name}>` : `[${one.name}]`)).join(' ');

  const fill: SlashCommand['fill'] = async (words, { signal, scope: { conversation } }) => {
    const given = argumentsIn(words, prompt);
    const missing = prompt.arguments.find((one) => one.required && !Object.hasOwn(given, one.name));
    if (missing) throw new Refusal('invalid', `/${name} needs ${missing.name}. Write it as /${name} ${hint}`);
    const { messages } = await connection
      .request('prompts/get', { name: prompt.name, arguments: given }, { signal, conversation })
      .catch((error: unknown) => {
        const cause = redact(messageOf(error), secrets());
        throw new Refusal('conflict', `The MCP server ${server} did not give its prompt. ${cause}`);
      });
    const content = [messages ?? []].flat().flatMap((message) => Object(message).content ?? []);
    if (content.length === 0) throw new Refusal('conflict', `The MCP server ${server} gave an empty prompt.`);
    const result = await toResult({ content }, secrets());
    const text =
      typeof result === 'string' ? result : `${result.text}\n[A command carries no images, so those are left out.]`;
    // Words that no argument took are still the user's.
    return [redact(text, secrets()), hint ? '' : words.trim()].filter(Boolean).join('\n\n');
  };
  return { name, description: prompt.description ?? '', hint: hint || undefined, from: `MCP server ${server}`, fill };
}

/** A server that has never connected is asked for its prompts, as it would be for its tools. */
export async function promptCommands(
  servers: readonly Server[],
  secrets: () => readonly string[],
): Promise<SlashCommand[]> {
  await Promise.all(servers.map(({ connection }) => connection?.discover()));
  return servers.flatMap(
    ({ name, connection }) => connection?.offer?.prompts.map((one) => commandOf(name, connection, one, secrets)) ?? [],
  );
}
