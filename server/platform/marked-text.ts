// Muster's own files as people save them: in UTF-8, or in UTF-16 with a byte-order mark, as PowerShell and Notepad write it.
const ENCODINGS: Record<string, string> = { fffe: 'utf-16le', feff: 'utf-16be' };

export const encodingOf = (bytes: Buffer): string => ENCODINGS[bytes.toString('hex', 0, 2)] ?? 'utf-8';

/** Without its mark. Throws if the bytes are in another encoding. */
export const decodeText = (bytes: Buffer): string => new TextDecoder(encodingOf(bytes), { fatal: true }).decode(bytes);
