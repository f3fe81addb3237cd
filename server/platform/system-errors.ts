// The operating system's errors, such as EACCES or ECONNREFUSED, as a cause and what to do about it.
import { messageOf } from '../../shared/util/text.ts';

const CAUSES: [code: RegExp, words: (path: string) => string][] = [
  [/^(EACCES|EPERM)$/, (path) => `Muster is not allowed to use ${path}. Check its owner and permissions.`],
  [/^EROFS$/, (path) => `The disk that holds ${path} is read-only. Make it writable, or use another folder.`],
  [/^(ENOSPC|EDQUOT)$/, (path) => `The disk that holds ${path} is full. Free some space, then try again.`],
  [/^ENOENT$/, (path) => `Muster cannot find ${path}. Check whether it was moved or deleted.`],
  [/^EISDIR$/, (path) => `A folder stands in the place of ${path}. Move it away, or use another name.`],
  [/^(ENOTDIR|EEXIST)$/, (path) => `A file stands in the way of ${path}. Move it away, or use another name.`],
  [/^ELOOP$/, (path) => `The links to ${path} lead in a circle. Correct or remove them.`],
  [/^ENAMETOOLONG$/, () => 'The name is too long for a file or folder. Use a shorter one.'],
  [/^ERR_ENCODING_INVALID/, () => 'It is not UTF-8 text. Save it as UTF-8.'],
  [/^E[MN]FILE$/, () => 'Too many files are open. Raise the limit with `ulimit -n`, then start Muster again.'],
  [/^ECONNREFUSED$/, () => 'The connection was refused. Check the address, and that its server is running.'],
  [/^(ENOTFOUND|EAI_AGAIN)$/, () => 'No host has that name. Check the address and the network.'],
  [/^E(HOST|NET)UNREACH$|TIMEOUT|TIMEDOUT/, () => 'The host does not answer. Check the address and the network.'],
  [/^(ECONNRESET|UND_ERR_SOCKET)$/, () => 'The other side closed the connection. Check the address, then try again.'],
  [
    /CERT|UNABLE_TO_VERIFY/,
    () => 'Its certificate cannot be trusted. If a private authority made it, name its file in NODE_EXTRA_CA_CERTS.',
  ],
  [
    /^(EPROTO|ERR_SSL_|HPE_)/,
    () => 'It speaks another protocol. Check the port, and whether the address should begin with http: or https:.',
  ],
];

/** An error as a person should read it. One that is not the system's keeps its own message. */
export function explain(error: unknown): string {
  const { code, path = 'the file' } = Object(error) as NodeJS.ErrnoException;
  return CAUSES.find(([pattern]) => pattern.test(String(code)))?.[1](path) ?? messageOf(error);
}

export const codeOf = (error: unknown): string | undefined => (error as NodeJS.ErrnoException).code;
