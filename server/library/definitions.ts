import type { Files } from '../workspace/approved/files.ts';
import type { Plugin } from './plugins/installed.ts';

/** A kind of Markdown file that users write: roles, skills or workflows. One editor and one proposing tool serve all. */
export interface DefinitionKind {
  kind: 'role' | 'skill' | 'workflow';
  /** Where a new one goes, below the data folder or a workspace's `.muster`, such as `roles/NAME.md`. */
  pathFor(name: string): string;
  /** Reads a file's text as if it were saved in this workspace. Throws a `Refusal` that names the fault. */
  check(text: string, workspace: string): { name: string; notices: string[] };
  /** Those in effect, as the files are now, and the files that could not be read. */
  list(workspace: string): {
    items: { name: string; description: string; file: string }[];
    refused: { file: string; reason: string }[];
  };
}

/** Where the files of one kind come from, besides the workspace. */
export interface DefinitionFolders {
  builtIn: string;
  user: string;
  /** From the command line. These shadow all others. */
  trusted: string[];
  plugins?(): readonly Plugin[];
  /** What to read the files in a workspace, or in the home folder, through. Without it, the disk as it is. */
  filesOf?(root: string, thorough?: boolean): Files;
}
