import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { StructuredPatchHunk } from 'diff';
import { inScratchFolder } from '../../../platform/scratch-folder.ts';
import { jsdiff } from '../../files/unified-diff.ts';
import { type GitError, runGit } from '../../git/git.ts';

/** The time that jsdiff takes grows with the square of this. Beyond it, starting git is quicker. */
const MAX_EDITED_LINES = 200;

function hunksByGit(before: string, after: string, context: number): Promise<StructuredPatchHunk[]> {
  return inScratchFolder(async (folder) => {
    await Promise.all([writeFile(join(folder, 'a'), before), writeFile(join(folder, 'b'), after)]);
    const options = ['--no-index', '--text', '--no-ext-diff', '--no-textconv', '--no-color', `--unified=${context}`];
    // Exit code 1 says that they differ.
    const output = await runGit(['-C', folder, '--git-dir=none', 'diff', ...options, 'a', 'b']).catch(
      (error: GitError) => (error.result?.exitCode === 1 ? error.result.stdout : Promise.reject(error)),
    );
    return jsdiff().parsePatch(output.toString())[0]?.hunks ?? [];
  });
}

/** How two texts differ, with `context` unchanged lines around each change. */
export async function hunksOf(before: string, after: string, context: number): Promise<StructuredPatchHunk[]> {
  const options = { context, maxEditLength: before && after ? MAX_EDITED_LINES : Infinity };
  const patch = jsdiff().structuredPatch('a', 'b', before, after, undefined, undefined, options);
  return patch?.hunks ?? hunksByGit(before, after, context);
}
