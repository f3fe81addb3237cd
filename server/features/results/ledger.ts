// What one conversation's journal says of findings and runs. It is read only when someone asks, and each event once.
import type { Listing } from '../../../shared/api/conversations.ts';
import { type Finding, FindingFields } from '../../../shared/api/library/studio.ts';
import type { Entry } from '../../../shared/protocol/events.ts';
import { RECORD_FINDING } from '../../../shared/protocol/names.ts';
import { isWithin, liveSpans, type Rewind } from '../../../shared/state/rewinds.ts';
import { unlessFails } from '../../../shared/util/unless-fails.ts';
import type { RoleUsed } from '../../library/roles/identities.ts';
import { Runs } from './runs.ts';

/** An imported journal may hold anything. */
const fieldsIn = (written: string) =>
  unlessFails(() => FindingFields.parse(JSON.parse(written, (_, value) => value ?? undefined)));

export class Ledger {
  readonly runs = new Runs();
  seq = 0;
  private readonly rewinds: Rewind[] = [];
  /** The arguments of each call of the tool. A rewind can reopen one. */
  private readonly calls = new Map<string, string>();
  private readonly recorded: (Omit<Finding, 'conversation' | 'conversationTitle' | 'role'> & { role: RoleUsed })[] = [];

  constructor(public listing: Listing) {}

  get link() {
    return { conversation: this.listing.id, conversationTitle: this.listing.title };
  }

  /** Those that no rewind has taken back. */
  findings(isWanted: (role: RoleUsed) => boolean = () => true): Finding[] {
    const spans = liveSpans(this.rewinds, this.seq);
    return this.recorded
      .filter(({ seq }) => isWithin(spans, seq))
      .filter(({ role }) => isWanted(role))
      .map((finding) => ({ ...finding, role: finding.role.id, ...this.link }));
  }

  apply(entry: Entry): void {
    const { seq, at, event } = entry;
    this.seq = seq;
    this.runs.apply(entry);
    if (event.type === 'conversation.rewound') this.rewinds.push({ seq, to: event.to });
    if (event.type === 'round.finished')
      for (const call of event.calls) if (call.tool === RECORD_FINDING) this.calls.set(call.call, call.arguments);
    if (event.type !== 'tool.finished' || event.tool !== RECORD_FINDING || event.outcome !== 'ok') return;
    const { agent, call } = event;
    const fields = fieldsIn(this.calls.get(call) ?? '');
    if (fields) this.recorded.push({ ...fields, agent, role: this.runs.roleOf(agent), seq, at });
  }
}
