// The files that pass between the user and a team: attachments, previews and downloads.
import { basename } from 'node:path';
import { Hono } from 'hono';
import { Attachment, AttachmentQuery, FILE_TYPES, FileQuery } from '../../../shared/api/files.ts';
import { INPUT_LIMITS } from '../../../shared/protocol/limits.ts';
import { parseOrRefuse } from '../../../shared/protocol/refusal.ts';
import type { Feature, Host } from '../../app/feature.ts';
import { forOperators } from '../../platform/route.ts';
import { previewOf } from './preview.ts';
import { saveAttachment, saveScaledCopy } from './storage.ts';

export function createAttachments(host: Host): Feature {
  const routes = new Hono();

  routes.post(
    '/conversations/:id/attachments',
    forOperators('Upload a file for a message', Attachment, {
      query: AttachmentQuery,
      body: 'application/octet-stream',
      maxBytes: INPUT_LIMITS.attachmentBytes,
    }),
    async (c) => {
      const { name, scaled } = parseOrRefuse(AttachmentQuery, c.req.query());
      const { workspace } = await host.stateOf(c.req.param('id'));
      const bytes = new Uint8Array(await c.req.arrayBuffer());
      const save = scaled ? saveScaledCopy : saveAttachment;
      return c.json<Attachment>({ path: await save(host, workspace, name, bytes) });
    },
  );

  routes.get(
    '/conversations/:id/file',
    forOperators('A file of its workspace', [...FILE_TYPES], { query: FileQuery }),
    async (c) => {
      const { path } = parseOrRefuse(FileQuery, c.req.query());
      const { bytes, type, redacted } = previewOf(host, (await host.stateOf(c.req.param('id'))).workspace, path);
      const name = encodeURIComponent(basename(path)).replace(
        /['()*]/g,
        (mark) => `%${mark.charCodeAt(0).toString(16)}`,
      );
      return c.body(bytes as Uint8Array<ArrayBuffer>, 200, {
        'Content-Type': type,
        'Content-Disposition': `attachment; filename*=UTF-8''${name}`,
        ...(redacted && { 'Muster-Redacted': 'true' }),
      });
    },
  );

  return { routes };
}
