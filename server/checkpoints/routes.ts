import { isUtf8 } from 'node:buffer';
import { setImmediate as breathe } from 'node:timers/promises';
import { FILE_HEADERS_ONLY, formatPatch, type StructuredPatch, structuredPatch } from 'diff';
import { Hono } from 'hono';
import { type Changes, ChangesQuery, DiffQuery, type FileChange, type FileDiff } from '../../shared/api-changes.ts';
import { parseOrRefuse, Refusal } from '../../shared/refusal.ts';
import { clip } from '../../shared/text.ts';
import type { Host } from '../feature.ts';
import { isSensitive } from '../workspace/protected.ts';
import { redact } from '../workspace/secrets.ts';
import { MAX_KEPT_BYTES, withEntries } from './blobs.ts';
import { type Entry, nameOf, readEntry } from './entries.ts';
import type { Step } from './plan.ts';
import type { Recorder } from './recorder.ts';

const MAX_COMPARED_BYTES = 2 ** 20;
const MAX_EDITED_LINES = 2000;
const MAX_DIFF_LENGTH = 200_000;
/** The files that remain after this long are listed without their line counts. */
const COUNTING_MS = 5000;

type Comparison = StructuredPatch | NonNullable<FileDiff['withheld']>;

export function changeRoutes(host: Host, recorderOf: (project: string) => Recorder): Hono {
  async function planOf(conversation: string, seq: number) {
    const recorder = recorderOf((await host.stateOf(conversation)).workspace);
    return { ...recorder.repository, ...(await recorder.plan(conversation, seq)) };
  }

  async function compare(tree: string, { path }: Step, original: () => Promise<Entry | null>): Promise<Comparison> {
    const name = nameOf(path);
    if (isSensitive(name)) return 'sensitive';
    const sides = [(await original())?.bytes, readEntry(tree, path, MAX_KEPT_BYTES)?.bytes];
    if (sides.some((bytes) => bytes && (bytes.includes(0) || !isUtf8(bytes)))) return 'binary';
    if (sides.some((bytes) => bytes && bytes.length > MAX_COMPARED_BYTES)) return 'too_large';
    const [before = '', after = ''] = sides.map((bytes) => bytes && redact(bytes.toString(), host.secrets()));
    const names = [sides[0] ? `a/${name}` : '/dev/null', sides[1] ? `b/${name}` : '/dev/null'] as const;
    const options = { context: 3, maxEditLength: before && after ? MAX_EDITED_LINES : Infinity };
    return structuredPatch(...names, before, after, undefined, undefined, options) ?? 'too_large';
  }

  const app = new Hono();
  app.get('/conversations/:id/changes', async (c) => {
    const { seq } = parseOrRefuse(ChangesQuery, c.req.query());
    const { directory, tree, steps, unrestorable } = await planOf(c.req.param('id'), seq);
    const deadline = Date.now() + COUNTING_MS;
    const files: FileChange[] = [];
    for await (const [step, original] of withEntries(directory, steps, (step) => step.original)) {
      const patch = Date.now() < deadline ? await compare(tree, step, original).catch(() => undefined) : undefined;
      files.push({
        path: nameOf(step.path),
        kind: !step.original ? 'added' : step.current ? 'changed' : 'deleted',
        lines: typeof patch === 'object' ? countLines(patch) : undefined,
        contested: step.contested,
      });
      await breathe();
    }
    return c.json({ files, unrestorable } satisfies Changes);
  });

  app.get('/conversations/:id/diff', async (c) => {
    const { seq, path } = parseOrRefuse(DiffQuery, c.req.query());
    const { directory, tree, steps } = await planOf(c.req.param('id'), seq);
    const named = steps.filter((step) => nameOf(step.path) === path);
    for await (const [step, original] of withEntries(directory, named, (step) => step.original)) {
      const patch = await compare(tree, step, original);
      if (typeof patch === 'string') return c.json({ diff: '', withheld: patch, cut: false } satisfies FileDiff);
      const diff = formatPatch(patch, FILE_HEADERS_ONLY);
      return c.json({ diff: clip(diff, MAX_DIFF_LENGTH), cut: diff.length > MAX_DIFF_LENGTH } satisfies FileDiff);
    }
    throw new Refusal('not_found', `The team has no change to ${clip(path, 300)}.`);
  });
  return app;
}

function countLines({ hunks }: StructuredPatch): FileChange['lines'] {
  const signs = hunks.flatMap(({ lines }) => lines.map((line) => line[0]));
  return { added: signs.filter((sign) => sign === '+').length, removed: signs.filter((sign) => sign === '-').length };
}
