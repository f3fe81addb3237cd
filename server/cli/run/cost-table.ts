import type { Costs } from '../../../shared/api/costs.ts';
import { CACHE_BREAKS } from '../../../shared/costs/causes.ts';
import type { Usage } from '../../../shared/protocol/records.ts';
import { cachedShare, describeUsage, formatCost } from '../../../shared/state/usage.ts';
import { printable } from '../../../shared/util/printable.ts';
import { headline, messageOf } from '../../../shared/util/text.ts';
import type { Address } from '../../platform/data/data-folder.ts';
import { fetchJson } from '../fetch-json.ts';

const number = (count: number): string => count.toLocaleString('en');

/** The name comes last, so that its width does not matter. */
const row = (name: string, usage: Usage): string[] => [
  formatCost(usage),
  `${usage.estimated ? '~' : ''}${number(usage.input)}`,
  cachedShare(usage),
  number(usage.output),
  name,
];

function costTable({ usage, agents, breaks, refreshes }: Costs): string {
  const rows = [
    ['Cost', 'In', 'Cached', 'Out', ''],
    ...agents.flatMap((account) => [
      row(account.agent, account.usage),
      ...account.tasks.map((line) => row(`  ${line.task} ${headline(line.title, 40)}`, line.usage)),
    ]),
    row('In all', usage),
  ];
  const widths = [0, 1, 2, 3].map((column) => Math.max(...rows.map((cells) => cells[column]?.length ?? 0)));
  const lines = rows.map((cells) => cells.map((cell, column) => cell.padStart(widths[column] ?? 0)).join('  '));
  for (const { cause, agent, tokens } of breaks)
    lines.push(`${CACHE_BREAKS[cause]}: ${agent} paid in full for ${number(tokens)} tokens.`);
  if (refreshes.count > 0) lines.push(`Keeping the cache during waits took ${describeUsage(refreshes.usage)}.`);
  return lines.map((line) => printable(line.trimEnd())).join('\n');
}

export const costsOf = (address: Address, conversation: string): Promise<string> =>
  fetchJson<Costs>(address, `/conversations/${conversation}/costs`).then(
    costTable,
    (error) => `The costs could not be read. ${messageOf(error)}`,
  );
