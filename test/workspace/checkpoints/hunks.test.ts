import { applyPatch } from 'diff';
import { expect, test } from 'vitest';
import { hunksOf } from '../../../server/workspace/checkpoints/changes/hunks.ts';
import { formatPatch } from '../../../server/workspace/files/unified-diff.ts';
import { times } from '../../support/model.ts';
import { needs } from '../../support/programs.ts';

test.for([
  [5, '\n'],
  [900, '\n'],
  [900, '\r\n'],
])('the hunks between texts of %i lines that end with %j lead from one to the other', async ([count, end], context) => {
  needs(context, 'git');
  const before = times(count, (line) => `-- café ${line}`).join(end);
  const after = times(count, (line) => (line % 3 ? `-- café ${line}` : `++ 端数 ${line}`)).join(end) + end;
  for (const around of [0, 3]) {
    const patch = formatPatch({ oldFileName: 'a', newFileName: 'b', hunks: await hunksOf(before, after, around) });
    expect(applyPatch(before, patch, { autoConvertLineEndings: false })).toBe(after);
  }
});
