// The files that a command line plainly reads or changes, so that a rule about a file also covers `cat` and `>`.
import { homedir } from 'node:os';
import { basename, relative, resolve } from 'node:path';
import type { Action } from '../../team/tool.ts';
import { isInside } from '../files/paths.ts';
import { isHarmlessRedirect, visitNodes, WRAPPER } from './command-line.ts';

const READS = /^(cat|head|tail|less|more|nl|tac|sort|uniq|cut|diff|strings|xxd|od|hexdump|base64|source|\.|cp|mv)$/;
/** Their first operand is a pattern or a program. */
const FILTERS = /^([ef]?grep|rg|sed|[gm]?awk|jq|perl)$/;
const CHANGES = /^(tee|rm|mv|touch|truncate|chmod|unlink|shred)$/;

type Named = [kind: 'read' | 'write', path: string];

function namedBy(words: string[]): Named[] {
  const isKnown = (word: string) => [READS, FILTERS, CHANGES].some((names) => names.test(basename(word)));
  const start = WRAPPER.test(words[0] ?? '') ? Math.max(words.findIndex(isKnown), 0) : 0;
  const [path = '', ...args] = words.slice(start);
  const program = basename(path);
  const isFilter = FILTERS.test(program);
  const operands = args.filter((arg) => !arg.startsWith('-')).slice(isFilter ? 1 : 0);
  const editsInPlace = /^(sed|perl)$/.test(program) && args.some((arg) => /^(-[a-z]*i|--in-place)/i.test(arg));
  const copies = /^(cp|ln)$/.test(program) ? operands.slice(-1) : [];
  return [
    ...(isFilter || READS.test(program) ? operands : []).map((file): Named => ['read', file]),
    ...(editsInPlace || CHANGES.test(program) ? operands : copies).map((file): Named => ['write', file]),
  ];
}

/** A target outside `project` is absolute. What a script opens by itself cannot be known. */
export function filesNamedIn(line: string, project: string): Action[] {
  const actions: Action[] = [];
  const locate = (folder: string, path: string) => resolve(folder, path.replace(/^(~|\$HOME)(?=\/|$)/, homedir));
  // A `cd` may have failed or been in a subshell, so a path counts from the project too.
  let current = project;
  function add([kind, path]: Named): void {
    for (const file of new Set([locate(project, path), locate(current, path)]))
      actions.push({ kind, target: isInside(project, file) ? relative(project, file) : file });
  }
  visitNodes(line, (node) => {
    if (node.type === 'Redirect' && node.target && !isHarmlessRedirect(node))
      add([node.operator.includes('>') ? 'write' : 'read', node.target.value]);
    if (node.type !== 'Command' || !node.name) return;
    const words = [node.name, ...node.args].flatMap((word) => (word.type === 'Word' ? word.value : []));
    if (words[0] === 'cd') current = locate(current, words.at(-1) ?? '');
    namedBy(words).forEach(add);
  });
  return actions;
}
