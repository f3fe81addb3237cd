// Gathers the features' slash commands, and finds the one that a message names.
import { existsSync } from 'node:fs';
import { Hono } from 'hono';
import { InWorkspace } from '../../shared/api/conversations.ts';
import { SlashCommandList } from '../../shared/api/library/skills.ts';
import { Refusal } from '../../shared/protocol/refusal.ts';
import { commandsNamed, OWN_COMMANDS } from '../../shared/protocol/slash.ts';
import { log } from '../platform/log.ts';
import { forOperators } from '../platform/route.ts';
import type { SlashCommand } from '../team/slash-command.ts';
import type { App } from './host.ts';

type Offerers = Pick<App, 'host' | 'features'>;

const MAX_SUGGESTIONS = 5;
const LEAST_LIKENESS = 0.4;

async function commandsIn({ features }: Offerers, workspace: string): Promise<SlashCommand[]> {
  const offers = features.map(async (feature) => feature.slashCommands?.(workspace));
  const offered = await Promise.all(offers.map((offer) => offer.catch(log.error)));
  const taken = new Set(OWN_COMMANDS.map(({ name }) => name));
  const isFirst = ({ name }: SlashCommand) => !taken.has(name.toLowerCase()) && taken.add(name.toLowerCase());
  return offered.flatMap((commands) => commands ?? []).filter(isFirst);
}

const pairsIn = (word: string): Set<string> =>
  new Set([...` ${word.toLowerCase()}`].map((first, index, all) => first + (all[index + 1] ?? ' ')));

/** The share of their pairs of neighbouring letters that two words have in common. */
function likeness(a: string, b: string): number {
  const [ofA, ofB] = [pairsIn(a), pairsIn(b)];
  return (2 * [...ofA].filter((pair) => ofB.has(pair)).length) / (ofA.size + ofB.size);
}

const listed = (commands: readonly { name: string }[]): string =>
  commands
    .slice(0, MAX_SUGGESTIONS)
    .map(({ name }) => `/${name}`)
    .join(', ');

function unknown(typed: string, commands: readonly { name: string }[]): Refusal {
  const scoreOf = (name: string): number => Math.max(likeness(typed, name), likeness(typed, name.replace(/.*:/, '')));
  const near = commands
    .map(({ name }) => ({ name, score: scoreOf(name) }))
    .filter(({ score }) => score >= LEAST_LIKENESS)
    .sort((a, b) => b.score - a.score);
  const advice = near.length > 0 ? `Did you mean ${listed(near)}?` : `The commands include ${listed(commands)}.`;
  return new Refusal('not_found', `There is no command /${typed}. ${advice} To send it as words, put it in quotes.`);
}

const isPath = (name: string): boolean => /[/.]/.test(name) || existsSync(`/${name}`);

/** Undefined if the name is a path, such as `etc/hosts` or `tmp`. The refusal says which commands may have been meant. */
export async function findCommand(
  app: Offerers,
  workspace: string,
  name: string,
): Promise<SlashCommand | Refusal | undefined> {
  const commands = await commandsIn(app, workspace);
  const named = commandsNamed(commands, name);
  if (named.length > 1) return new Refusal('conflict', `/${name} could mean several commands: ${listed(named)}.`);
  return named[0] ?? (isPath(name) ? undefined : unknown(name, [...commands, ...OWN_COMMANDS]));
}

const LIST = forOperators('What a message can start with `/NAME`', SlashCommandList, { query: InWorkspace });

export const slashCommandRoutes = (app: Offerers): Hono =>
  new Hono().get('/slash-commands', LIST, async (c) => {
    const offered = await commandsIn(app, app.host.workspaceAt(c.req.query('workspace')));
    const commands = offered.map(({ name, description, hint, from }) => ({ name, description, hint, from }));
    return c.json({ commands: [...OWN_COMMANDS, ...commands] });
  });
