// What `/` offers in a session: the terminal's own commands, and those that the server fills in.

import type { Changes, FileDiff } from '../../../shared/api/changes.ts';
import type { SlashCommandList } from '../../../shared/api/library/skills.ts';
import type { LibraryView } from '../../../shared/api/models.ts';
import { MODES } from '../../../shared/api/modes.ts';
import { matching } from '../../../shared/client/mentions.ts';
import { choosableIn } from '../../../shared/client/model-names.ts';
import { LEADER, PERMISSION_MODES, sameName } from '../../../shared/protocol/names.ts';
import { commandsNamed, OWN_COMMANDS } from '../../../shared/protocol/slash.ts';
import { fetchJson } from '../fetch-json.ts';
import { conversationsIn } from '../terminal/conversations.ts';
import type { Option } from '../terminal/input/composer.ts';
import { note } from '../terminal/output/blocks.ts';
import { diffLines, dim, firstLines, paint, safe } from '../terminal/output/style.ts';
import type { Session } from './session.ts';

/** An argument on offer, which is found by its `name`. */
interface Argument {
  name: string;
  value?: string;
  hint?: string;
}

interface Command {
  name: string;
  description: string;
  /** What follows its name, if anything. */
  hint?: string;
  offers?(): Promise<Argument[]>;
  /** Without this it is sent as a message, which the server carries out. */
  run?(argument: string): unknown;
}

const KEYS = `Enter sends. Alt-Enter, Ctrl-J, or \\ before Enter starts a new line.
Up and Down bring back what you sent. Tab completes.
@NAME sends to a member, and @all to everyone. @ also completes files. / lists the commands.
Esc stops the team. Ctrl-C clears the field, stops the team, or leaves.`;

const MOST_FILES = 50;
const MOST_DIFF_LINES = 400;

async function printChanges({ address, terminal }: Session, conversation: string, only: string): Promise<void> {
  const route = `/conversations/${conversation}`;
  const changes = await fetchJson<Changes>(address, `${route}/changes`);
  const files = changes.files.filter(({ path }) => path.includes(only));
  for (const { path, kind, lines } of files.slice(0, MOST_FILES)) {
    const { diff, withheld } = await fetchJson<FileDiff>(address, `${route}/diff?path=${encodeURIComponent(path)}`);
    const facts = [kind, lines && `+${lines.added} -${lines.removed}`, withheld?.replace('_', ' ')].filter(Boolean);
    const shown = diff ? firstLines(diffLines(diff), MOST_DIFF_LINES) : [];
    terminal.print({ mark: '±', lines: [`${paint('bold', safe(path))} ${dim(facts.join(', '))}`, ...shown] });
  }
  if (files.length === 0) terminal.print(note('No files have changed.'));
  if (files.length > MOST_FILES) terminal.print(note(`${files.length - MOST_FILES} more files are on the page.`));
}

function ownCommands(session: Session, quit: () => void): Command[] {
  const { client, terminal, address, terms } = session;
  function here(): { conversation: string } {
    if (!session.conversation) throw new Error('That command needs a conversation. Start or open one first.');
    return { conversation: session.conversation };
  }
  return [
    { name: 'help', description: 'List the keys', run: () => terminal.print(note(KEYS)) },
    {
      name: 'changes',
      description: 'Show the diff of all files, or of those that you name a part of',
      run: (only) => printChanges(session, here().conversation, only),
    },
    {
      name: 'new',
      description: 'Start a new conversation',
      run() {
        const left = terminal.isAtWork ? ' The last one goes on, and /open returns to it.' : '';
        session.close();
        terminal.print(note(`A new conversation.${left}`));
      },
    },
    {
      name: 'open',
      hint: 'CONVERSATION',
      description: 'Return to a conversation in this workspace',
      offers: async () =>
        (await conversationsIn(address, session.workspace)).map(({ id, title, state, updatedAt }) => ({
          name: title,
          value: id,
          hint: `${state.replace('_', ' ')}, ${new Date(updatedAt).toLocaleString()}`,
        })),
      run: (id) => session.open(id),
    },
    {
      name: 'model',
      hint: 'NAME',
      description: 'Change the model',
      offers: async () => choosableIn(await fetchJson<LibraryView>(address, '/models')).map(({ name }) => ({ name })),
      async run(model) {
        if (session.conversation) await client.request('switch', { ...here(), agent: LEADER, model, everywhere: true });
        else await session.check({ model });
        terms.model = model;
      },
    },
    {
      name: 'permissions',
      hint: 'MODE',
      description: 'Change what agents may do without asking',
      offers: async () => PERMISSION_MODES.map((name) => ({ name, hint: MODES[name].meaning })),
      async run(mode) {
        const permissions = PERMISSION_MODES.find((name) => name === mode);
        if (!permissions) throw new Error(`The modes are ${PERMISSION_MODES.join(', ')}.`);
        if (session.conversation) await client.request('configure', { ...here(), permissions });
        terms.permissions = permissions;
      },
    },
    { name: 'link', description: 'Print the link to this conversation’s page', run: () => session.printLink() },
    { name: 'stop', description: 'Stop the team', run: () => client.request('stop', here()) },
    { name: 'resume', description: 'Go on after a pause', run: () => client.request('resume', here()) },
    {
      name: 'rename',
      hint: 'TITLE',
      description: 'Rename this conversation',
      run: (title) => client.request('rename', { ...here(), title }),
    },
    { name: 'demo', description: 'Watch a scripted team fix a sample project', run: () => session.startDemo() },
    { name: 'exit', description: 'Leave', run: quit },
    { name: 'quit', description: 'The same as /exit', run: quit },
  ];
}

export class Commands {
  private readonly own: Command[];
  private served: Command[] = OWN_COMMANDS;
  /** By command, the arguments on offer. They and the server's commands are read anew each time a slash is typed. */
  private offered?: Map<string, Argument[]>;

  constructor(
    private readonly session: Session,
    quit: () => void,
  ) {
    this.own = ownCommands(session, quit);
  }

  /** How to carry out the typed text, if it is a command. Anything else, such as `/new is a 404`, is for the server. */
  find(typed: string): (() => unknown) | undefined {
    const [, name = '', argument = ''] = /^\/(\S+)\s*(.*)$/s.exec(typed) ?? [];
    const [command] = commandsNamed(this.all(), name);
    if (!command) return undefined;
    const { run, hint } = command;
    if (!run) return () => this.session.send(typed);
    if (hint && !argument) return () => this.session.terminal.composer.set(`/${command.name} `);
    return hint || !/\s/.test(argument) ? () => run(argument) : undefined;
  }

  completions(typed: string): Option[] {
    if (!typed.startsWith('/')) {
      this.offered = undefined;
      return [];
    }
    if (!this.offered) this.read();
    const [, name, argument] = /^\/(\S+) (.*)$/.exec(typed) ?? [];
    if (name) {
      const offers = matching(`/${argument}`, '/', this.offered?.get(name) ?? []);
      return offers.map((offer) => ({
        label: offer.name,
        hint: offer.hint,
        text: `/${name} ${offer.value ?? offer.name}`,
      }));
    }
    const whole = this.all().filter((command) => sameName(`/${command.name}`, typed));
    return [...new Set([...whole, ...matching(typed, '/', this.all())])].map((command) => ({
      label: `/${command.name} ${command.hint ?? ''}`,
      hint: command.description,
      text: `/${command.name}${command.hint && !whole.includes(command) ? ' ' : ''}`,
    }));
  }

  /**
   * A user's command takes the place of the terminal's of that name, as it means the same in every client. `/stop` is
   * the exception, so that no file can take it away.
   */
  private all(): Command[] {
    const served = this.served.filter(({ name }) => !sameName(name, 'stop'));
    return [...this.own.filter(({ name }) => !served.some((other) => sameName(other.name, name))), ...served];
  }

  private read(): void {
    const { address, workspace, terminal } = this.session;
    const offered = new Map<string, Argument[]>();
    this.offered = offered;
    const readServed = async (): Promise<void> => {
      const route = `/slash-commands?workspace=${encodeURIComponent(workspace)}`;
      this.served = (await fetchJson<SlashCommandList>(address, route)).commands;
    };
    const readOffers = this.own.map(async ({ name, offers }) => offered.set(name, (await offers?.()) ?? []));
    // What cannot be read is not offered. The command itself reports a server that has gone away.
    void Promise.allSettled([readServed(), ...readOffers]).then(() => terminal.drawSoon());
  }
}
