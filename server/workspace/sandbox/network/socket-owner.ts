// Finds which command has made a connection that bears no password. Java sends none unless the program has code for it.
import { readdirSync, readlinkSync } from 'node:fs';
import { unlessFails } from '../../../../shared/util/unless-fails.ts';
import { readProcessFile } from '../../../platform/processes/proc.ts';

const targetOf = (link: string): string | undefined => unlessFails(() => readlinkSync(link));
const hex = (port: number): string => port.toString(16).toUpperCase().padStart(4, '0');

/** The proxy login of the process that has connected from one port to another, in the network of process `pid`. */
export function loginOfOwner(pid: number, from: number, to: number): string | undefined {
  const table = readProcessFile(pid, 'net/tcp') + readProcessFile(pid, 'net/tcp6');
  const inode = new RegExp(`:${hex(from)} \\w+:${hex(to)} 01(?: +\\S+){5} +(\\d+)`).exec(table)?.[1];
  const network = targetOf(`/proc/${pid}/ns/net`);
  const holdsSocket = (id: string): boolean =>
    (unlessFails(() => readdirSync(`/proc/${id}/fd`)) ?? []).some(
      (descriptor) => targetOf(`/proc/${id}/fd/${descriptor}`) === `socket:[${inode}]`,
    );
  const processes = inode ? readdirSync('/proc').filter((name) => /^\d+$/.test(name)) : [];
  const owner = processes.find((id) => targetOf(`/proc/${id}/ns/net`) === network && holdsSocket(id));
  return owner && /(?:^|\0)https_proxy=http:\/\/([^@\0]+)@/.exec(readProcessFile(owner, 'environ'))?.[1];
}
