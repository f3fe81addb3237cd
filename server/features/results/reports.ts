// Ledgers as people read them: a role's dashboard and findings, and findings as a document.
import type { Finding, RoleDashboard } from '../../../shared/api/library/studio.ts';
import { addUsage, noUsage } from '../../../shared/state/usage.ts';
import { fenced, inline } from '../../../shared/transcript/markdown-text.ts';
import type { RoleUsed } from '../../library/roles/identities.ts';
import type { Ledger } from './ledger.ts';

const RECENT = 100;
const sum = (numbers: number[]): number => numbers.reduce((total, each) => total + each, 0);

/** Whether a role that was used in a workspace is the one that is asked about. */
export type IsRole = (workspace: string, role: RoleUsed) => boolean;

export function dashboardOf(isRole: IsRole, ledgers: Ledger[]): RoleDashboard {
  const runs = ledgers.flatMap(({ runs, link, listing }) =>
    runs.all.filter(({ role }) => isRole(listing.workspace, role)).map((run) => ({ ...run, ...link })),
  );
  const tools = new Map<string, RoleDashboard['tools'][number]>();
  for (const [tool, { calls, errors }] of runs.flatMap((run) => [...run.tools])) {
    const before = tools.get(tool) ?? { calls: 0, errors: 0 };
    tools.set(tool, { tool, calls: before.calls + calls, errors: before.errors + errors });
  }
  return {
    runs: runs.length,
    failures: runs.filter(({ outcome }) => outcome === 'failed').length,
    ms: sum(runs.map(({ ms }) => ms)),
    usage: runs.map(({ usage }) => usage).reduce(addUsage, noUsage()),
    tools: [...tools.values()].sort((a, b) => b.calls - a.calls),
    recent: runs
      .sort((a, b) => b.at - a.at || b.seq - a.seq)
      .slice(0, RECENT)
      .map(({ role, task, tools, ...run }) => ({
        ...run,
        toolCalls: sum([...tools.values()].map(({ calls }) => calls)),
      })),
  };
}

export function findingsOf(isRole: IsRole, ledgers: Ledger[]): Finding[] {
  const all = ledgers.flatMap((ledger) => ledger.findings((role) => isRole(ledger.listing.workspace, role)));
  // A fork repeats the findings of its original.
  const distinct = new Map(all.map((finding) => [`${finding.at} ${finding.seq} ${finding.title}`, finding]));
  return [...distinct.values()].sort((a, b) => a.at - b.at || a.seq - b.seq);
}

/** What a model wrote is escaped or fenced, so it cannot become a heading, image or tag. */
export function findingsAsMarkdown(title: string, findings: Finding[]): string {
  const blocks = findings.flatMap(({ title, status, deliverable, agent, conversationTitle, at, evidence, files }) => [
    `## ${inline(title)}`,
    `${deliverable ? 'Deliverable' : 'Finding'}, ${status}. By ${inline(agent)} in “${inline(conversationTitle)}”, ${new Date(at).toISOString()}.`,
    fenced(evidence),
    files?.length ? `Files:\n\n${fenced(files.join('\n'))}` : '',
  ]);
  return `${[`# Findings: ${inline(title)}`, ...blocks].filter(Boolean).join('\n\n')}\n`;
}
