// The field at the bottom of the terminal. What is entered is the reply to the request above it, or else a message.
import stringWidth from 'string-width';
import type { Picture } from '../output/screen.tsx';
import { dim, paint, safeLine } from '../output/style.ts';
import { hang } from '../output/wrap.ts';
import { Editor } from './editor.ts';
import type { History } from './history.ts';

/** A line of the menu. Picking it puts `text` in the field, and enters that unless it ends in a space. */
export interface Option {
  label: string;
  hint?: string;
  text: string;
  onPick?(): void;
}

/** An approval or a question. */
export interface Request {
  title: string;
  placeholder: string;
  options: Option[];
  /** Is called when the request takes the field. */
  onOpen?(): void;
  reply(text: string): void;
}

interface Owner {
  completions(typed: string): Option[];
  /** Whether the text is a command or names an agent, and so replies to no request. */
  isDirected(typed: string): boolean;
  submit(typed: string): void;
}

const MENU_ROWS = 8;
const FIELD_ROWS = 8;

export class Composer {
  readonly editor = new Editor();
  private request?: Request;
  private isRequestOpen = false;
  private selected?: number;
  private isMenuClosed = false;

  constructor(
    private readonly history: History,
    private readonly owner: Owner,
  ) {}

  /** With no request, the field is for messages again, and what was typed so far stays. */
  ask(request: Request | undefined): void {
    this.request = request;
    this.isRequestOpen = false;
    this.changed();
  }

  /** Hides the completions until the text changes. False if none were shown. */
  closeMenu(): boolean {
    const wasOpen = this.editor.text !== '' && this.menu().options.length > 0;
    this.isMenuClosed ||= wasOpen;
    return wasOpen;
  }

  set(text: string): void {
    this.editor.set(text);
    this.changed();
  }

  type(text: string): void {
    this.editor.insert(text);
    this.changed();
  }

  press(key: string): void {
    const { options, selected } = this.menu();
    const option = options[selected ?? -1];
    const by = key === 'up' ? -1 : key === 'down' ? 1 : 0;
    if (by && options.length > 0)
      this.selected = ((selected ?? Math.min(-by, 0)) + by + options.length) % options.length;
    else if (option && (key === 'tab' || key === 'return')) this.pick(option, key === 'return');
    else if (this.editor.press(key)) this.changed();
    else if (by) this.set(this.history.step(by === 1 ? -1 : 1, this.editor.text));
    else if (key === 'return') this.enter();
  }

  picture(width: number, height: number, placeholder: string): Required<Picture> {
    const { request, isRequestOpen, editor } = this;
    const rule = paint(request ? 'yellow' : 'dim', '─'.repeat(width));
    const title = isRequestOpen ? request?.title : request && 'The team needs you, once you send or clear this.';
    const above = title ? [rule, paint(['bold', 'yellow'], safeLine(title))] : [rule];
    const room = Math.max(height - above.length - 1, 1);
    const menu = this.menuRows(width, Math.min(room - 1, MENU_ROWS));
    const field = editor.picture(Math.max(width - 2, 3), Math.min(room - menu.length, FIELD_ROWS));
    const typed = editor.text ? field.rows : [dim((isRequestOpen && request?.placeholder) || placeholder)];
    return {
      rows: [...above, ...hang(paint('cyan', '> '), typed), ...menu, rule],
      cursor: { x: field.cursor.x + 2, y: field.cursor.y + above.length },
    };
  }

  /** No reply is selected at first, so that a stray Enter allows nothing. */
  private menu(): { options: Option[]; selected?: number } {
    const { text } = this.editor;
    if (this.isRequestOpen && !text) return { options: this.request?.options ?? [], selected: this.selected };
    const isClosed = this.isMenuClosed || this.history.shows(text);
    return { options: isClosed ? [] : this.owner.completions(text), selected: this.selected ?? 0 };
  }

  private menuRows(width: number, height: number): string[] {
    const { options, selected } = this.menu();
    const top = Math.max((selected ?? 0) - height + 1, 0);
    const shown = options.slice(top, top + height).map(({ label, hint = '' }) => [safeLine(label), safeLine(hint)]);
    const column = Math.min(Math.max(...shown.map(([label = '']) => stringWidth(label))), width / 2);
    return shown.map(([label = '', hint = ''], index) => {
      const name = top + index === selected ? paint(['bold', 'cyan'], `❯ ${label}`) : `  ${label}`;
      return `${name}${' '.repeat(Math.max(column - stringWidth(label), 0))}  ${dim(hint)}`.trimEnd();
    });
  }

  private pick({ text, onPick }: Option, enters: boolean): void {
    onPick?.();
    this.set(text);
    if (enters && !text.endsWith(' ')) this.enter();
  }

  private enter(): void {
    const text = this.editor.text.trim();
    if (!text) return;
    this.editor.set('');
    const request = this.isRequestOpen && !this.owner.isDirected(text) ? this.request : undefined;
    // A reply too, so that Up brings back one that the server refused.
    if (!request?.options.some((option) => option.text === text)) this.history.add(text);
    if (request) request.reply(text);
    else this.owner.submit(text);
    this.changed();
  }

  private changed(): void {
    this.selected = undefined;
    this.isMenuClosed = false;
    // A message that is half typed must not become the reply to something that the person has not seen.
    if (!this.request || this.isRequestOpen || this.editor.text) return;
    this.isRequestOpen = true;
    this.request.onOpen?.();
  }
}
