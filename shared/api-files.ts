// The HTTP API for files in a conversation's workspace.

/**
 * `POST /api/conversations/ID/attachments?name=NAME` takes a file's bytes as its body, up to
 * `INPUT_LIMITS.attachmentBytes`, and gives this.
 */
export interface Attachment {
  /** Relative to the workspace, for the `attachments` of a `send`. */
  path: string;
}

/**
 * `GET /api/conversations/ID/file?path=PATH` gives a file's bytes, up to `INPUT_LIMITS.attachmentBytes`, as a download
 * with one of these as its `Content-Type`. HTML and SVG come as plain text, so that neither the response nor a blob of
 * it can run script: a page shows them in a sandboxed frame.
 */
export type FileType =
  'text/plain; charset=utf-8' | 'image/png' | 'image/jpeg' | 'image/gif' | 'image/webp' | 'application/octet-stream';
