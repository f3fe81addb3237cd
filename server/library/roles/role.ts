// Turns the text of a role's files into a role. Throws, with the cause, when it cannot.
import { LEADER_ROLE, sameName } from '../../../shared/protocol/names.ts';
import type { Role } from '../../team/ports.ts';
import { type Fields, fieldOf, MAX_NAME_LENGTH, readFields, slugOf, splitNames } from '../loader/fields.ts';
import { type Header, readDocument, readHeader, typedValue } from '../loader/header.ts';
import { nameInPath } from '../loader/replaced.ts';
import { digestOf } from './key-log.ts';
import { grantTools, type Notice } from './permissions/grants.ts';
import { SAMPLING } from './sampling.ts';

/** What a role is made from, kept for the roles that extend it. */
interface Source {
  fields: Fields;
  body: string;
  repaired: boolean;
  /** The header's keys that are no field of Muster's. */
  unread: string[];
}

export interface LoadedRole {
  file: string;
  source: Source;
  role: Role;
  notices: Notice[];
}

export const fileStem = (file: string): string =>
  nameInPath(file)
    .normalize()
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .slice(0, MAX_NAME_LENGTH)
    .trim();

function delegatesOf(fields: Fields, isLeader: boolean): string[] {
  if (fields.delegates === undefined) return isLeader ? ['*'] : [];
  const ids = splitNames(fields.delegates.normalize());
  if (ids.some((id) => /^(true|false)$/i.test(id))) throw new Error('delegates must be a list of role ids, or "*"');
  return ids;
}

function samplingOf(fields: Fields): Role['sampling'] {
  const named = Object.entries(fields).filter(([field]) => field in SAMPLING);
  const sampling = { ...fields.extraBody, ...Object.fromEntries(named) };
  return Object.keys(sampling).length > 0 ? sampling : undefined;
}

function listOf(names = ''): string[] | undefined {
  const list = [...new Set(splitNames(names.normalize()))];
  return list.length > 0 ? list : undefined;
}

function promptOf({ body, fields: { language, tone } }: Source): string {
  const manner = [language && `Write to people in this language: ${language}`, tone && `Your tone: ${tone}`];
  return `${body}\n\n${manner.filter(Boolean).join('\n')}`.trim();
}

export function toRole(file: string, source: Source): LoadedRole {
  const { fields } = source;
  const written = fields.id || slugOf(fields.name ?? '') || fileStem(file);
  if (!written) throw new Error('the role has no id or name');
  const isLeader = sameName(written, LEADER_ROLE);
  const id = isLeader ? LEADER_ROLE : written;
  const { tools, rules, mcp, notices: ofTools } = grantTools(fields);
  const notices = [...ofTools];
  const role: Role = {
    id,
    source: digestOf(file),
    name: fields.name || id,
    description: fields.description ?? '',
    prompt: promptOf(source),
    tools,
    rules: rules.length > 0 ? rules : undefined,
    mcp,
    model: fields.model && !sameName(fields.model, 'inherit') ? fields.model : undefined,
    thinking: fields.thinkingMode,
    sampling: samplingOf(fields),
    delegates: delegatesOf(fields, isLeader),
    delegatable: !isLeader && fields.delegatable !== false && !fields.hidden && fields.mode !== 'primary',
    maxTurns: fields.maxTurns,
    timeout: fields.timeout ?? fields.timeoutMins,
    commandTimeout: fields.commandTimeout,
    output: fields.output,
    guardrails: fields.guardrails,
    handoffs: listOf(fields.handoffs),
    plans: fields.execution === 'plan' || undefined,
    skills: listOf(fields.skills),
    permissionMode: fields.permissionMode === 'inherit' ? undefined : fields.permissionMode,
    isolated: fields.isolation === 'worktree' || undefined,
    memory: fields.memory === 'none' ? undefined : fields.memory,
    hooks: fields.hooks,
    mcpServers: fields.mcpServers,
  };
  const note = (code: string, message: string) => notices.push({ code, message });
  if (source.repaired) note('repaired', 'The header is not valid YAML, so its description or * was taken literally');
  if (!role.description) note('no-description', 'The leader picks roles by description, and this one has none');
  if (!source.body) note('no-prompt', 'The role has no system prompt');
  return { file, source, role, notices };
}

const sourceOf = (header: Header, body: string, defaults: Fields = {}): Source => ({
  fields: { ...defaults, ...readFields(header.values, (key) => typedValue(header, key)) },
  body: body.trim(),
  repaired: header.repaired,
  unread: Object.keys(header.values).filter((key) => !fieldOf(key)),
});

export function markdownRole(file: string, text: string): LoadedRole {
  const { header, body } = readDocument(text);
  return toRole(file, sourceOf(header, body));
}

/** Flocks keeps header and prompt in two files, and grants no tool that is not listed. */
export const flocksRole = (file: string, yaml: string, prompt: string): LoadedRole =>
  toRole(file, sourceOf(readHeader(yaml), prompt, { tools: '' }));
