// The files that pass between the user and a team: attachments and their completion, previews and downloads.
import { rm } from 'node:fs/promises';
import { basename } from 'node:path';
import { Hono } from 'hono';
import { z } from 'zod';
import { DocumentQuery, DocumentView } from '../../../shared/api/documents.ts';
import {
  Attachment,
  AttachmentQuery,
  CompletionQuery,
  FILE_TYPES,
  FileMatches,
  FileMentions,
  FileQuery,
  FoundFile,
  WorkspaceCompletionQuery,
} from '../../../shared/api/files.ts';
import { INPUT_LIMITS } from '../../../shared/protocol/limits.ts';
import { parseOrRefuse } from '../../../shared/protocol/refusal.ts';
import type { Feature, Host } from '../../app/feature.ts';
import { bodyOf, forOperators } from '../../platform/route.ts';
import { createCheckouts } from '../../workspace/checkouts/checkouts.ts';
import { attachmentsOf } from '../../workspace/files/attachments.ts';
import { namesIn } from '../../workspace/files/paths.ts';
import { documentOf } from './document-view.ts';
import type { TeamFolder } from './locate.ts';
import { createFileNames } from './names.ts';
import { downloadOf, previewOf } from './preview.ts';
import { saveAttachment } from './storage.ts';

const upload = { query: AttachmentQuery, body: 'application/octet-stream', maxBytes: INPUT_LIMITS.attachmentBytes };
const UPLOAD = forOperators('Upload a file for a message', Attachment, upload);
const DOWNLOAD = forOperators('A file of its workspace', [...FILE_TYPES], { query: FileQuery });
const VIEW = forOperators('A page of a PDF, Office or CSV file, for a preview', DocumentView, { query: DocumentQuery });
const COMPLETE = forOperators("Complete a file's name in its workspace", FileMatches, { query: CompletionQuery });
const COMPLETE_IN = forOperators("Complete a file's name", FileMatches, { query: WorkspaceCompletionQuery });
const FIND = forOperators('Which of these mentions are files of its workspace', z.array(FoundFile), {
  body: FileMentions,
});

/** A header's file name must also escape the marks that `encodeURIComponent` leaves. */
const encodeFileName = (name: string): string =>
  encodeURIComponent(name).replace(/['()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`);

async function folderOf(host: Host, conversation: string): Promise<TeamFolder> {
  const state = await host.stateOf(conversation);
  const workspace = await host.use(createCheckouts).teamFolder(conversation, state);
  return { conversation, workspace, project: state.workspace };
}

const newsOf = (folder: string): string =>
  `Uploaded files are in ${folder}, even where a message names another conversation's folder. To change one, copy it into the workspace.`;

export function createAttachments(host: Host): Feature {
  const names = createFileNames(host);
  const routes = new Hono()
    .post('/conversations/:id/attachments', UPLOAD, async (c) => {
      const { name } = parseOrRefuse(AttachmentQuery, c.req.query());
      const conversation = c.req.param('id');
      const bytes = new Uint8Array(await c.req.arrayBuffer());
      await host.stateOf(conversation); // Refuses one that does not exist, or was deleted during the upload.
      return c.json<Attachment>({ path: await saveAttachment(host, conversation, name, bytes) });
    })
    .get('/conversations/:id/file', DOWNLOAD, async (c) => {
      const { path, as } = parseOrRefuse(FileQuery, c.req.query());
      const folder = await folderOf(host, c.req.param('id'));
      const { bytes, type, redacted } = await (as ? previewOf : downloadOf)(host, folder, path);
      return c.body(bytes as Uint8Array<ArrayBuffer>, 200, {
        'Content-Type': type,
        'Content-Disposition': `attachment; filename*=UTF-8''${encodeFileName(basename(path))}`,
        ...(redacted && { 'Muster-Redacted': 'true' }),
      });
    })
    .get('/conversations/:id/document', VIEW, async (c) => {
      const { path, page } = parseOrRefuse(DocumentQuery, c.req.query());
      return c.json(await documentOf(host, await folderOf(host, c.req.param('id')), path, page));
    })
    .get('/conversations/:id/files', COMPLETE, async (c) => {
      const { query } = parseOrRefuse(CompletionQuery, c.req.query());
      const { workspace } = await folderOf(host, c.req.param('id'));
      return c.json<FileMatches>({ paths: await names.complete(workspace, query) });
    })
    .get('/files', COMPLETE_IN, async (c) => {
      const { query, workspace } = parseOrRefuse(WorkspaceCompletionQuery, c.req.query());
      return c.json<FileMatches>({ paths: await names.complete(host.workspaceAt(workspace), query) });
    })
    .post('/conversations/:id/files/find', FIND, async (c) => {
      const { mentions } = await bodyOf(c, FileMentions);
      return c.json(await names.find(await folderOf(host, c.req.param('id')), mentions));
    });
  return {
    routes,
    equip({ conversation }) {
      const folder = attachmentsOf(host.dataFolder, conversation);
      return namesIn(folder).length > 0 ? { news: { attachments: newsOf(folder) } } : {};
    },
    erase: (conversation) => rm(attachmentsOf(host.dataFolder, conversation), { recursive: true, force: true }),
  };
}
