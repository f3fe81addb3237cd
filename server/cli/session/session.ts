import { homedir } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { version } from '../../../package.json';
import type { ServerStatus } from '../../../shared/api/conversations.ts';
import type { FileMatches } from '../../../shared/api/files.ts';
import { Attendant } from '../../../shared/client/attendant.ts';
import type { Client } from '../../../shared/client/client.ts';
import { DEMO_JOB } from '../../../shared/client/demo.ts';
import type { CommandOf } from '../../../shared/protocol/commands.ts';
import type { FeedFrame } from '../../../shared/protocol/frames.ts';
import type { PermissionMode } from '../../../shared/protocol/names.ts';
import { linkTo } from '../../../shared/protocol/socket-auth.ts';
import { messageOf } from '../../../shared/util/text.ts';
import type { Options } from '../../app/options.ts';
import type { Address } from '../../platform/data/data-folder.ts';
import { fetchJson } from '../fetch-json.ts';
import type { Choice } from '../terminal/conversations.ts';
import { attendance } from '../terminal/input/attendance.ts';
import { note, warning } from '../terminal/output/blocks.ts';
import { Feed } from '../terminal/output/feed.ts';
import { dim, paint, safe } from '../terminal/output/style.ts';
import { createSandboxNotice } from '../terminal/sandbox-notice.ts';
import type { Terminal } from '../terminal/terminal.ts';
import { trustNotice } from '../terminal/trust-notice.ts';
import { FileCompletion } from './files.ts';

const NO_MODEL =
  'No model is connected yet. Open the link above to connect one, or start Muster with MUSTER_MODEL set to ' +
  'provider/model and that provider’s key. /demo needs no model.';
const MODEL_POLL_MS = 1000;

/** The conversation that the terminal shows. A new one is created by its first message. */
export class Session {
  conversation?: string;
  readonly files = new FileCompletion(
    (query) => this.findFiles(query),
    () => this.terminal.drawSoon(),
  );
  private server?: ServerStatus;
  private creating?: Promise<string>;
  private leave?: () => void;
  /** What the next new conversation starts with. */
  readonly terms: { role?: string; model?: string; workflow?: string; permissions?: PermissionMode };

  constructor(
    readonly terminal: Terminal,
    readonly client: Client,
    readonly address: Address,
    private readonly options: Options & Choice,
  ) {
    const { role, model, workflow, permissions } = options;
    this.terms = { role, model, workflow, permissions };
  }

  get workspace(): string {
    return this.conversation ? this.terminal.state.workspace : this.options.workspace;
  }

  /** Refuses a role, a model or a workflow that does not exist, which the first message would otherwise find out. */
  async check({ role, model, workflow } = this.terms): Promise<void> {
    const named = Object.entries({ role, model, workflow }).filter(([, name]) => name !== undefined);
    if (named.length === 0) return;
    const query = new URLSearchParams({ ...Object.fromEntries(named), workspace: this.workspace });
    await fetchJson(this.address, `/check-start?${query}`);
  }

  async greet(): Promise<void> {
    const folder = safe(this.workspace.replace(`${homedir()}/`, '~/'));
    this.server = await fetchJson<ServerStatus>(this.address, '/status');
    this.terminal.print({ mark: '◆', lines: [`${paint('bold', 'Muster')} ${dim(version)}  ${folder}`] });
    this.printLink();
    // The status row reports a server that has gone away.
    if (!this.server.model && !this.terms.model) this.awaitModel().catch(() => {});
    // Reading the set-up must not hold up the prompt, and `muster check` reports what is wrong with it.
    this.mentionUntrusted().catch(() => {});
  }

  printLink(): void {
    const { publicUrl, url, token } = this.address;
    const [name, value] = this.conversation ? ['conversation', this.conversation] : ['workspace', this.workspace];
    this.terminal.printWhole(`  ${dim(`${linkTo(publicUrl ?? url, token)}&${name}=${encodeURIComponent(value)}`)}`);
  }

  status(): string[] {
    const { state } = this.terminal;
    const [leader] = state.agents;
    const model = leader?.model ?? leader?.context?.model ?? this.terms.model ?? this.server?.model?.model;
    const mode = this.conversation ? state.permissions : (this.terms.permissions ?? this.server?.permissions);
    return this.server ? [model ?? 'no model', `${mode} mode`] : [];
  }

  /** It never counts as the answer to a question, because the composer takes those. */
  async send(text: string, to?: string): Promise<void> {
    const conversation = await (this.creating ??
      this.conversation ??
      this.create({ ...this.terms, workspace: this.workspace }));
    const attachments = this.files.namedIn(text);
    await this.client.request('send', { conversation, text, to, answers: null, attachments });
    this.files.onSent(attachments);
  }

  async startDemo(): Promise<void> {
    await this.create({ demo: true });
    await this.send(DEMO_JOB);
  }

  /** Shows a conversation's latest part, and follows it from there. */
  async open(conversation: string): Promise<void> {
    if (conversation === this.conversation) return;
    const { terminal, client } = this;
    const feed = new Feed();
    const onError = (error: unknown): void => terminal.print(warning(messageOf(error)));
    const notice = createSandboxNotice(this.address, (text) => terminal.print(warning(text)));
    let attendant: Attendant | undefined;

    function onFrames(frames: FeedFrame[]): void {
      for (const frame of frames) feed.apply(frame);
      if (!attendant) return;
      for (const frame of frames) notice.onFrame(frame);
      attendant.check();
      terminal.drawSoon();
    }

    /** A reply that the server refuses, such as one that is too long, is asked for again. */
    function attend(): void {
      attendant = new Attendant(client, conversation, feed.state, attendance(terminal, notice.shown), (error) => {
        onError(error);
        attendant?.leave();
        attend();
      });
      attendant.check();
    }

    const unsubscribe = await new Promise<() => void>((resolve, reject) => {
      const leave = client.subscribe(conversation, {
        onFrames,
        onLive: () => resolve(leave),
        onError: (error) => (attendant ? onError(error) : reject(error)),
      });
    });
    this.close();
    this.conversation = conversation;
    if (feed.state.title)
      terminal.print(note(`${feed.state.title}${feed.isPartial ? ' (its start is on the page)' : ''}`));
    terminal.show(feed);
    attend();
    this.leave = () => {
      attendant?.leave();
      unsubscribe();
    };
  }

  /** Leaves the conversation as it is, at work or not. */
  close(): void {
    this.leave?.();
    this.conversation = undefined;
    this.terminal.show(new Feed());
  }

  private create(fields: Omit<CommandOf<'create'>, 'type' | 'id'>): Promise<string> {
    const create = async (): Promise<string> => {
      const { conversation } = await this.client.request('create', fields);
      await this.open(conversation);
      return conversation;
    };
    this.creating = create().finally(() => {
      this.creating = undefined;
    });
    return this.creating;
  }

  private async awaitModel(): Promise<void> {
    this.terminal.print(warning(NO_MODEL));
    while (!this.server?.model) {
      await sleep(MODEL_POLL_MS);
      this.server = await fetchJson<ServerStatus>(this.address, '/status');
    }
    this.terminal.print(note(`${this.server.model.model} is connected.`));
  }

  private findFiles(query: string): Promise<FileMatches> {
    const route = this.conversation ? `/conversations/${this.conversation}/files` : '/files';
    return fetchJson(this.address, `${route}?${new URLSearchParams({ query, workspace: this.workspace })}`);
  }

  private async mentionUntrusted(): Promise<void> {
    const notice = await trustNotice(this.address, this.workspace, 'at the link above');
    if (notice) this.terminal.print(warning(notice));
  }
}
