// The files that pass between the user and a team: attachments, previews and downloads.
import { basename } from 'node:path';
import { Hono } from 'hono';
import { Attachment, AttachmentQuery, FILE_TYPES, FileQuery } from '../../../shared/api/files.ts';
import { INPUT_LIMITS } from '../../../shared/protocol/limits.ts';
import { parseOrRefuse } from '../../../shared/protocol/refusal.ts';
import type { Feature, Host } from '../../app/feature.ts';
import { forOperators } from '../../platform/route.ts';
import { createCheckouts } from '../../workspace/checkouts/checkouts.ts';
import { downloadOf, previewOf } from './preview.ts';
import { saveAttachment } from './storage.ts';

const upload = { query: AttachmentQuery, body: 'application/octet-stream', maxBytes: INPUT_LIMITS.attachmentBytes };
const UPLOAD = forOperators('Upload a file for a message', Attachment, upload);
const DOWNLOAD = forOperators('A file of its workspace', [...FILE_TYPES], { query: FileQuery });

/** A header's file name must also escape the marks that `encodeURIComponent` leaves. */
const encodeFileName = (name: string): string =>
  encodeURIComponent(name).replace(/['()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);

const folderOf = async (host: Host, conversation: string): Promise<string> =>
  host.use(createCheckouts).teamFolder(conversation, await host.stateOf(conversation));

export const createAttachments = (host: Host): Feature => ({
  routes: new Hono()
    .post('/conversations/:id/attachments', UPLOAD, async (c) => {
      const { name } = parseOrRefuse(AttachmentQuery, c.req.query());
      const workspace = await folderOf(host, c.req.param('id'));
      const bytes = new Uint8Array(await c.req.arrayBuffer());
      return c.json<Attachment>({ path: await saveAttachment(host, workspace, name, bytes) });
    })
    .get('/conversations/:id/file', DOWNLOAD, async (c) => {
      const { path, as } = parseOrRefuse(FileQuery, c.req.query());
      const workspace = await folderOf(host, c.req.param('id'));
      const { bytes, type, redacted } = await (as ? previewOf : downloadOf)(host, workspace, path);
      return c.body(bytes as Uint8Array<ArrayBuffer>, 200, {
        'Content-Type': type,
        'Content-Disposition': `attachment; filename*=UTF-8''${encodeFileName(basename(path))}`,
        ...(redacted && { 'Muster-Redacted': 'true' }),
      });
    }),
});
