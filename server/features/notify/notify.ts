// Tells the receivers in settings.json when a conversation that nobody watches needs a person, pauses or finishes.
import type { Entry, TeamEvent } from '../../../shared/protocol/events.ts';
import { USER } from '../../../shared/protocol/names.ts';
import { approvalsForUser, owedBy } from '../../../shared/state/team-queries.ts';
import type { TeamState } from '../../../shared/state/team-state.ts';
import { headline, messageOf } from '../../../shared/util/text.ts';
import type { Feature, Host } from '../../app/feature.ts';
import { log } from '../../platform/log.ts';
import { redact } from '../../platform/secrets/secrets.ts';
import { deliver, RETRY_AFTER_MS } from './deliver.ts';
import type { Notification } from './formats.ts';
import { notifyRoutes } from './routes.ts';

/** A request may be settled at once without a person, as a scheduled run's question is. */
const UNWATCHED_WAIT_MS = 1000;
/** A page can be open with nobody in front of it. */
const WATCHED_WAIT_MS = 60_000;
const TEXT_LENGTH = 300;

/** `request` is the id of the approval or the question that it tells of. */
type News = Pick<Notification, 'state' | 'reason'> & { request?: string };

/** What waits for a person. What is asked stays out of `reason`, since it may be a command or quote a file. */
const requestsIn = (state: TeamState): { id: string; reason: string }[] => [
  ...approvalsForUser(state).map(({ approval, agent }) => ({
    id: approval,
    reason: `${agent} waits for an approval.`,
  })),
  ...owedBy(state, USER, 'question').map(({ message, from }) => ({ id: message, reason: `${from} has a question.` })),
];

/** A pause's reason opens with Muster's own words. What it goes on to quote may be a command, or a command's output. */
const beforeQuotation = (reason: string): string => reason.replace(/(:\s|\.?\s*\n).*/s, '.');

function requestOpenedBy(event: TeamEvent): string | undefined {
  if (event.type === 'approval.requested') return event.approval;
  // A reviewer in doubt leaves the approval to a person.
  if (event.type === 'review.finished') return event.subject;
  return event.type === 'message.queued' && event.kind === 'question' && event.to === USER ? event.message : undefined;
}

export function createNotify(host: Host): Feature {
  /** By conversation, the request of its last post. Whoever follows its link sees the later requests too. */
  const posted = new Map<string, string>();
  const timers = new Set<NodeJS.Timeout>();

  function tell(conversation: string, { title }: TeamState, { state, reason, request }: News): void {
    const tidy = (text: string): string => headline(redact(text, host.secrets()), TEXT_LENGTH);
    const notification = {
      conversation,
      title: tidy(title) || 'Untitled',
      state,
      reason: reason && tidy(reason),
      link: `${host.pageUrl()}/#/c/${conversation}${request ? `/request/${encodeURIComponent(request)}` : ''}`,
    };
    for (const [index, receiver] of host.settings().notify.entries())
      deliver(receiver, notification, RETRY_AFTER_MS).catch((error: unknown) =>
        log.warn(`Receiver ${index + 1} in "notify" missed a notification. ${messageOf(error)}`, { conversation }),
      );
  }

  async function tellIfOpen(conversation: string, opened: string[]): Promise<void> {
    const state = await host.stateOf(conversation);
    const open = requestsIn(state);
    const request = open.find(({ id }) => opened.includes(id));
    if (!request || open.some(({ id }) => id === posted.get(conversation))) return;
    posted.set(conversation, request.id);
    tell(conversation, state, { state: 'needs_user', reason: request.reason, request: request.id });
  }

  function observe(conversation: string, entries: readonly Entry[], state: TeamState): void {
    if (host.settings().notify.length === 0 || state.demo) return;
    const events = entries.map(({ event }) => event);
    const isWatched = host.isWatched(conversation);

    const opened = events.flatMap((event) => requestOpenedBy(event) ?? []);
    if (opened.length > 0) {
      const check = (): void => {
        timers.delete(timer);
        tellIfOpen(conversation, opened).catch(log.debug); // It may have been deleted meanwhile.
      };
      const timer = setTimeout(check, isWatched ? WATCHED_WAIT_MS : UNWATCHED_WAIT_MS).unref();
      timers.add(timer);
    }

    const change = events.findLast((event) => event.type === 'conversation.state');
    // Whoever stopped the team, or rewinds it, knows.
    if (!change || isWatched || change.person || change.rewinding) return;
    if (change.state === 'paused' || change.state === 'idle')
      tell(conversation, state, { state: change.state, reason: change.reason && beforeQuotation(change.reason) });
  }

  return {
    observe,
    routes: notifyRoutes(host),
    release: (conversation) => void posted.delete(conversation),
    close: async () => timers.forEach(clearTimeout),
  };
}
