// What a team has changed in its workspace, and what a rewind would do. Paths are relative to the workspace.

export interface FileChange {
  path: string;
  kind: 'added' | 'changed' | 'deleted';
  /** Left out for a file that is binary, sensitive or too different to compare. */
  lines?: { added: number; removed: number };
  /** Someone else may have changed it too. A rewind keeps such a file unless `overwrite` names it. */
  contested: boolean;
}

/**
 * `GET /api/conversations/:id/changes`: all that the team has changed.
 *
 * `GET /api/conversations/:id/changes?seq=N`: what it has changed since event N, which is the preview of a rewind to N.
 * That rewind removes what was `added` and brings back what was `deleted`.
 */
export interface Changes {
  files: FileChange[];
  /** Sentences that name what has no way back. */
  unrestorable: string[];
}

/** `GET /api/conversations/:id/diff?path=P`, with `seq` as above: from before the team's changes to the file as it is now. */
export interface FileDiff {
  /** A unified diff. It is empty if `withheld` says why. */
  diff: string;
  withheld?: 'sensitive' | 'binary' | 'too_large';
  /** Only its start is given. */
  cut: boolean;
}
