// The files that pass between the user and a team: instructions, attachments, previews and downloads.
import { basename } from 'node:path';
import { Hono } from 'hono';
import { type Attachment, AttachmentQuery, FileQuery } from '../../../shared/api/files.ts';
import { INPUT_LIMITS } from '../../../shared/protocol/limits.ts';
import type { Image } from '../../../shared/protocol/records.ts';
import { parseOrRefuse, Refusal } from '../../../shared/protocol/refusal.ts';
import type { Feature, Host } from '../../app/feature.ts';
import { createInstructions } from '../instructions/instructions.ts';
import { readAttachments, saveAttachment, saveScaledCopy } from './attachments.ts';
import { previewOf } from './preview.ts';

export interface Files extends Feature {
  /** Refuses a path that is not a file that the user may attach, and gives the content of those that are images. */
  readAttachments(workspace: string, paths: string[]): Image[];
}

function checkSize(bytes: number): void {
  const limit = INPUT_LIMITS.attachmentBytes;
  if (bytes > limit) throw new Refusal('too_large', `The file is larger than the limit of ${limit / 1024 / 1024} MB.`);
}

export function createFiles(host: Host): Files {
  const instructionsFor = createInstructions(host);
  const routes = new Hono();

  routes.post('/conversations/:id/attachments', async (c) => {
    const { name, scaled } = parseOrRefuse(AttachmentQuery, c.req.query());
    checkSize(Number(c.req.header('content-length')));
    const { workspace } = await host.stateOf(c.req.param('id'));
    const bytes = new Uint8Array(await c.req.arrayBuffer());
    checkSize(bytes.length);
    const save = scaled ? saveScaledCopy : saveAttachment;
    return c.json<Attachment>({ path: await save(host, workspace, name, bytes) });
  });

  routes.get('/conversations/:id/file', async (c) => {
    const { path } = parseOrRefuse(FileQuery, c.req.query());
    const { bytes, type, redacted } = previewOf(host, (await host.stateOf(c.req.param('id'))).workspace, path);
    const name = encodeURIComponent(basename(path)).replace(/['()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);
    return c.body(bytes as Uint8Array<ArrayBuffer>, 200, {
      'Content-Type': type,
      'Content-Disposition': `attachment; filename*=UTF-8''${name}`,
      ...(redacted && { 'Muster-Redacted': 'true' }),
    });
  });

  return {
    routes,
    equip: (scope) => (scope.setup.reviews ? {} : { news: { instructions: instructionsFor(scope) } }),
    readAttachments: (workspace, paths) => readAttachments(host, workspace, paths),
  };
}
