// `@…` at the end of what is typed completes to a file, which then goes with the message.
import type { FileMatches } from '../../../shared/api/files.ts';
import { asWord, bestFiles, typedFile } from '../../../shared/client/file-mentions.ts';
import { INPUT_LIMITS } from '../../../shared/protocol/limits.ts';
import type { Option } from '../terminal/input/composer.ts';

export class FileCompletion {
  private query?: string;
  private paths: string[] = [];
  private readonly picked = new Set<string>();

  constructor(
    private readonly search: (query: string) => Promise<FileMatches>,
    private readonly onFound: () => void,
  ) {}

  /** Until the server has answered, the last answer is narrowed. */
  options(typed: string): Option[] {
    const query = typedFile(typed);
    if (query !== this.query) void this.ask(query);
    if (query === undefined) return [];
    const before = typed.slice(0, -`@${query}`.length);
    return bestFiles(query, this.paths).map((path) => ({
      label: path,
      text: `${before}${asWord(path)} `,
      onPick: () => this.picked.add(path),
    }));
  }

  /** The picked files that a message still names. */
  namedIn(text: string): string[] | undefined {
    const named = [...this.picked].filter((path) => text.includes(path)).slice(0, INPUT_LIMITS.attachments);
    return named.length > 0 ? named : undefined;
  }

  /** They go with one message only, but stay for a refused one, which returns to the field. */
  onSent(paths: string[] = []): void {
    for (const path of paths) this.picked.delete(path);
  }

  private async ask(query: string | undefined): Promise<void> {
    this.query = query;
    // What cannot be read is not offered.
    const found = query === undefined ? undefined : await this.search(query).catch(() => undefined);
    if (query !== this.query) return;
    this.paths = found?.paths ?? [];
    this.onFound();
  }
}
