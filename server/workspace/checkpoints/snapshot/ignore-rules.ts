// Applies a workspace's .gitignore files without starting git.
import ignore, { type Ignore } from 'ignore';
import { unlessFails } from '../../../../shared/util/unless-fails.ts';
import { LINK, readEntry } from '../../files/entries.ts';
import type { Path } from '../../files/paths.ts';
import { MAX_STORED_BYTES } from '../../git/blobs.ts';
import { ALWAYS_IGNORED } from '../../git/git.ts';
import { type FolderTree, folderOf, PACKAGE_FOLDERS } from '../../watcher/folder-tree.ts';

export const DEFAULT_RULES = [...ALWAYS_IGNORED, ...PACKAGE_FOLDERS];

export const isIgnoreFile = (path: Path): boolean => path === '.gitignore' || path.endsWith('/.gitignore');

/** As git reads the file: in bytes, with letter case, and after any byte order mark. */
const parse = (text: string): Ignore =>
  ignore({ ignorecase: false, allowRelativePaths: true }).add(text.replace(/^\xef\xbb\xbf/, ''));

/** The rules of one folder's file, with the length of that folder's part of a path. */
type Layer = { rules: Ignore; skip: number };

/** Each file is read once, so make new rules when one changes. */
export class IgnoreRules {
  /** By folder: the outermost ignored folder around it, or else the rules for what it holds, strongest first. */
  private readonly folders = new Map<Path, Path | Layer[]>();
  private readonly texts = new Map<Path, string>();
  private readonly defaults: Layer = { rules: parse(DEFAULT_RULES.join('\n')), skip: 0 };

  constructor(
    private readonly root: string,
    private readonly tree: FolderTree,
    /** Further files, and folders with a closing slash, to ignore. */
    private readonly leftOut: ReadonlySet<Path>,
  ) {}

  /** The outermost ignored folder around `path`, with a closing slash, or else `path` itself if it is ignored. */
  ignoredPartOf(path: Path, isFolder = this.tree.kindOf(path) === 'folder'): Path | undefined {
    const layers = this.rulesIn(folderOf(path));
    if (typeof layers === 'string') return layers;
    const name = isFolder ? `${path}/` : path;
    if (this.leftOut.has(name)) return name;
    for (const { rules, skip } of layers) {
      const { ignored, unignored } = rules.test(name.slice(skip));
      if (ignored || unignored) return ignored ? name : undefined;
    }
    return undefined;
  }

  /** Whether a file that it has read has been rewritten. */
  isStale(): boolean {
    return [...this.texts].some(([file, text]) => this.read(file) !== text);
  }

  private read(file: Path): string {
    const entry = unlessFails(() => readEntry(this.root, file, MAX_STORED_BYTES));
    return entry && entry.mode !== LINK ? entry.bytes.toString('latin1') : '';
  }

  private rulesIn(folder: Path): Path | Layer[] {
    const known = this.folders.get(folder);
    if (known) return known;
    const found = (folder && this.ignoredPartOf(folder, true)) || this.layersOf(folder);
    this.folders.set(folder, found);
    return found;
  }

  private layersOf(folder: Path): Layer[] {
    const prefix = folder && `${folder}/`;
    const outer = folder ? (this.rulesIn(folderOf(folder)) as Layer[]) : [this.defaults];
    // An outer file's rule against this folder has been overruled, and must not count against what it holds.
    const inherited = outer.map(({ rules, skip }) => {
      const way = prefix.slice(skip);
      if (!way || !rules.ignores(way)) return { rules, skip };
      return {
        rules: parse('')
          .add(rules)
          .add(`!/${way.replace(/[\\*?[ ]/g, '\\$&')}`),
        skip,
      };
    });
    const file = `${prefix}.gitignore`;
    if (!this.tree.kindOf(file)) return inherited;
    const text = this.read(file);
    this.texts.set(file, text);
    return [{ rules: parse(text), skip: prefix.length }, ...inherited];
  }
}
