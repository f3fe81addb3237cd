// Brings one session up to date with its member's history. Whatever broke its last prompt off, be it an interrupt, a long
// wait or a crash, the next one tells it what it has missed.
import type { ContentBlock } from '@agentclientprotocol/sdk/unstable';
import { COMMENT } from '../../team/decisions/settle.ts';
import { fromSystem } from '../../team/mail/envelope.ts';
import type { Message } from '../../team/ports.ts';
import { accountOf, briefing } from './account.ts';
import type { Request } from './bookmark.ts';
import type { Prompt } from './prompt.ts';
import type { Terms } from './terms.ts';

const imagesIn = (messages: readonly Message[]): { type: 'image'; mimeType: string; data: string }[] =>
  messages
    .flatMap((message) => (message.role === 'assistant' ? [] : (message.images ?? [])))
    .map(({ mediaType, data }) => ({ type: 'image', mimeType: mediaType, data }));

const mailIn = (messages: readonly Message[]): Message[] => messages.filter(({ role }) => role === 'user');

export class Messenger {
  /** Own calls that ended without the agent's knowing why, as by a refusal, with their results. */
  private readonly unexplained: Message[] = [];
  private heardBeforePrompt?: Message;

  constructor(
    /** Remarks that go with whatever the agent is sent next. */
    private readonly notes: Set<string>,
    /** The last message of the history that the session has been sent. */
    private heard?: Message,
  ) {}

  get hasUnexplained(): boolean {
    return this.unexplained.length > 0;
  }

  /** False if the history is no longer the one that the session has followed. */
  fits({ messages }: Request): boolean {
    return !this.heard || messages.includes(this.heard);
  }

  /** Lets the agent go on with `prompt`, and says whether it can. If not, it needs a new one. */
  carryOn(prompt: Prompt, request: Request): boolean {
    const news = this.newsIn(request);
    const [first] = prompt.taken;
    const mail = mailIn(news);
    if (prompt.isCancelled || !first) return false;
    if (first.type === 'own') {
      const hasComment = !first.isHeard && news.some(({ text }) => text.includes(COMMENT));
      if (first.stage !== 'over' || mail.length > 0 || hasComment) return false;
      if (!first.isHeard) this.unexplained.push(...news);
    } else {
      const answers = prompt.taken.flatMap((call) => {
        const result = news.find((message) => message.role === 'tool' && message.providerId === call.id);
        return result && call.type === 'team' && !call.signal.aborted ? [{ call, result }] : [];
      });
      // Agents distrust orders in a tool's result, so the user's words get a prompt of their own.
      const isFromUser = request.urgent && mail.length > 0;
      if (answers.length < prompt.taken.length || prompt.ending || isFromUser) return false;
      for (const [index, { call, result }] of answers.entries()) {
        const told = index === 0 ? [result, ...this.takeNotes(), ...mail] : [result];
        call.answer({ content: [...told.map(({ text }) => ({ type: 'text', text }) as const), ...imagesIn(told)] });
      }
    }
    this.heard = request.messages.at(-1);
    return true;
  }

  nextPrompt(request: Request, terms: Terms, takesImages: boolean): ContentBlock[] {
    const news = this.newsIn(request);
    // A session knows its own last reply. That is repeated only if more than mail has followed it.
    const isOnlyMail = this.heard && news.slice(1).every(({ role }) => role === 'user');
    const told = [...this.unexplained.splice(0), ...(isOnlyMail ? mailIn(news) : news)];
    const opening = this.heard ? [] : [briefing(request.system, terms)];
    const text = [...opening, ...this.takeNotes().map((note) => note.text), accountOf(told)].join('\n\n');
    [this.heardBeforePrompt, this.heard] = [this.heard, request.messages.at(-1)];
    return [
      { type: 'text', text: text || fromSystem('notice', 'Carry on.') },
      ...(takesImages ? imagesIn(told.slice(-2)) : []),
    ];
  }

  /** The session has forgotten its last prompt, so the next one tells it all of that again. */
  takeBack(): void {
    this.heard = this.heardBeforePrompt;
    this.unexplained.length = 0;
  }

  private newsIn({ messages }: Request): Message[] {
    return messages.slice(this.heard ? messages.lastIndexOf(this.heard) + 1 : 0);
  }

  private takeNotes(): Message[] {
    const text = [...this.notes].join('\n');
    this.notes.clear();
    return text ? [{ role: 'user', text: fromSystem('notice', text) }] : [];
  }
}
