// The manual's generated tables. Each follows a comment `<!-- generated: NAME -->` in its page.
import { Help } from 'commander';
import { TEAM_LIMITS } from '../../shared/api/limits.ts';
import { ScheduleFields } from '../../shared/api/schedules.ts';
import { Settings } from '../../shared/api/settings.ts';
import { INPUT_LIMITS } from '../../shared/protocol/limits.ts';
import { table } from '../api/people/reference.ts';
import { program } from './muster-command.ts';

const code = (text) => `\`${text}\``;
const count = (number) => number.toLocaleString('en');
const megabytes = (bytes) => `${bytes / 2 ** 20} MB`;
const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1).replaceAll('’', "'")}.`;

const SETTING_GUIDES = {
  permissions: '[Safety](safety.md#permission-modes)',
  supervision: '[Teams](teams.md)',
  limits: '[Limits](limits.md#settings)',
  hosts: '[Safety](safety.md#let-commands-reach-a-host)',
  search: '[The web](web.md#set-up-search)',
  mcp: '[MCP](mcp.md)',
  grants: '[The web](web.md#grants-for-unattended-work)',
  skills: '[Skills](skills.md#settings)',
  hooks: '[Hooks](hooks.md)',
  unsandboxedHooks: '[Hooks](hooks.md#the-sandbox)',
  notify: '[Notifications](notifications.md)',
  retentionDays: '[Storage](storage.md#retention)',
  trusted: '[Set-up](set-up.md#trust)',
  approvals: '[Set-up](set-up.md#keep-an-approval)',
};

/** Defaults that are too long for a cell. */
const IN_WORDS = { limits: 'Each has its own', hosts: 'The public package registries' };

function defaultOf(key) {
  const value = Settings.parse({})[key];
  if (Object.keys(value ?? {}).length === 0 && typeof value !== 'number') return 'None';
  return IN_WORDS[key] ?? code(JSON.stringify(value));
}

function descriptionOf(key, { description }) {
  if (!description) throw new Error(`${key} has no description.`);
  return description;
}

const leavesOf = (command) => (command.commands.length > 0 ? command.commands.flatMap(leavesOf) : [command]);
const nameOf = (command) =>
  command.parent === program ? command.name() : `${nameOf(command.parent)} ${command.name()}`;
const argumentOf = (argument) => (argument.required ? `<${argument.name()}>` : `[${argument.name()}]`);
const commands = leavesOf(program);

function usageOf(command) {
  const needed = command.options.filter(({ mandatory }) => mandatory).map(({ flags }) => flags);
  return code(['muster', nameOf(command), ...command.registeredArguments.map(argumentOf), ...needed].join(' '));
}

/** As `--help` has it, with its choices, default and variable. */
const optionRow = (option) => [code(option.flags), sentence(new Help().optionDescription(option))];

/** What several commands take in the same sense has one row. */
function ownOptionRows() {
  const rows = new Map();
  for (const command of commands) {
    const argumentRows = command.registeredArguments.map((one) => [code(argumentOf(one)), sentence(one.description)]);
    for (const [term, meaning] of [...argumentRows, ...command.options.map(optionRow)]) {
      const takers = [rows.get(term + meaning)?.[1] ?? [], code(nameOf(command))].flat();
      rows.set(term + meaning, [term, takers.join(', '), meaning]);
    }
  }
  return [...rows.values()];
}

const input = INPUT_LIMITS;

export const TABLES = {
  settings: table(
    ['Key', 'Sets', 'Default', 'Guide'],
    Object.entries(Settings.shape).map(([key, schema]) => [
      code(key),
      descriptionOf(key, schema),
      defaultOf(key),
      SETTING_GUIDES[key] ?? '',
    ]),
  ),
  'team limits': table(
    ['Key in `limits`', 'Default', 'Limits'],
    Object.entries(TEAM_LIMITS).map(([key, { byDefault, meaning }]) => [code(key), count(byDefault), meaning]),
  ),
  'input limits': table(
    ['Input', 'Limit', 'Past it'],
    [
      ['A message', `${count(input.textLength)} characters`, 'Error reply'],
      ["A message's outside data", `${count(input.dataLength)} characters`, 'Error reply'],
      ['A title', `${count(input.titleLength)} characters`, 'Error reply'],
      ['A command or HTTP body', megabytes(input.commandBytes), 'Error reply or 413'],
      [
        "Commands on one token, or on one socket of an owner's",
        `${count(input.commandsPerSecond)} a second, in bursts of ${count(input.commandBurst)}`,
        'Error reply',
      ],
      ['Open sockets', `${count(input.sockets)}, in [shares](people.md#shares-of-the-server)`, '429'],
      ["A viewer's backlog", megabytes(input.backlogBytes), 'The socket closes with 1013, and the viewer can resume'],
      [
        'Attachments',
        `${input.attachments} with a message, of ${megabytes(input.attachmentBytes)} each`,
        'Error reply or 413',
      ],
      ['An import', megabytes(input.importBytes), '413'],
    ],
  ),
  'schedule fields': table(
    ['Field', 'Means'],
    Object.entries(ScheduleFields.shape).map(([key, schema]) => [
      code(key),
      descriptionOf(key, schema.description ? schema : schema.unwrap()),
    ]),
  ),
  commands: table(
    ['Command', 'What it does'],
    commands.map((command) => [usageOf(command), sentence(command.description())]),
  ),
  'common options': table(['Option', 'Means'], program.options.map(optionRow)),
  'own options': table(['Argument or option', 'Of', 'Means'], ownOptionRows()),
};
