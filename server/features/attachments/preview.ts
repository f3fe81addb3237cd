// A workspace's file for the user to see or keep.
import { isUtf8 } from 'node:buffer';
import type { FileType } from '../../../shared/api/files.ts';
import { INPUT_LIMITS } from '../../../shared/protocol/limits.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import type { Host } from '../../app/feature.ts';
import { holdsSecret, redact } from '../../platform/secrets/secrets.ts';
import { readBytes } from '../../workspace/files/disk.ts';
import { imageFormatOf } from '../../workspace/files/images.ts';
import { isSensitive } from '../../workspace/files/sensitive.ts';
import { decode, encode } from '../../workspace/files/text-files.ts';
import { locate, noSuchFile } from './locate.ts';

/** The type follows from the content, and is never one that a browser runs. */
export function previewOf(
  host: Host,
  workspace: string,
  path: string,
): { bytes: Buffer; type: FileType; redacted?: boolean } {
  const { file, name } = locate(host, workspace, path);
  if (isSensitive(name) || isSensitive(path)) {
    throw new Refusal('forbidden', `${path} may hold credentials, so Muster does not serve it.`);
  }
  const bytes = readBytes(file, path, INPUT_LIMITS.attachmentBytes);
  if (!bytes) throw noSuchFile(path);
  const found = decode(bytes);
  if (found) {
    const type = isUtf8(bytes) ? 'text/plain; charset=utf-8' : 'application/octet-stream';
    const text = redact(found.text, host.secrets());
    return text === found.text ? { bytes, type } : { bytes: encode(text, found), type, redacted: true };
  }
  if (holdsSecret(bytes.toString('latin1'), host.secrets())) {
    throw new Refusal('forbidden', `${path} holds one of Muster's secrets, so Muster does not serve it.`);
  }
  return { bytes, type: imageFormatOf(bytes)?.mediaType ?? 'application/octet-stream' };
}
