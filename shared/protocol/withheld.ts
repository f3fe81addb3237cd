// Every event that reaches a person passes through `shownTo`. What was rewound is for the conversation's creator and
// the owners, so everyone else gets an `event.withheld` in the place of each rewound event, under the same `seq`.

import { isWithin } from '../state/rewinds.ts';
import type { EventOf, TeamEvent } from './events.ts';
import { RECALL, USER } from './names.ts';
import type { Person } from './people.ts';
import { isCreatorOrOwner, type Standing, whyNotAttend, whyNotSeeRewound, withheldFrom } from './rights.ts';

/** Gives an entry, whose event is JSON, as one person may see it. An entry that needs no change comes back itself. */
export type Show = <Stored extends { seq: number; json: string }>(entry: Stored) => Stored;

/** Memory and `recall` draw on the creator's other conversations, which sharing this one does not share. */
export const RECALL_WITHHELD = "Only the conversation's creator and the owners see what was recalled.";

/** News from the creator's memory or home folder. A topic may go on after its first word, as with a file's name. */
export const isPersonalNews = (topic: string): boolean => /^(memory|preferences)( |$)/.test(topic);

export function shownTo(person: Person, standing: Standing): Show {
  const withheld = withheldFrom(person, standing);
  const seesRewound = !whyNotSeeRewound(person, standing);
  const seesFiles = !whyNotAttend(person, standing);
  const seesMemory = isCreatorOrOwner(person, standing);
  // A reviewer's `changes` and an agent's `git` status tell of the whole workspace, which may hold anybody's files.
  const isHidden = (topic: string): boolean =>
    (!seesFiles && ['changes', 'git'].includes(topic)) || (!seesMemory && isPersonalNews(topic));
  return (entry) => {
    const { seq, json } = entry;
    const changed = <Event>(change: (event: Event) => TeamEvent) => ({
      ...entry,
      json: JSON.stringify(change(JSON.parse(json))),
    });
    if (isWithin(withheld, seq)) return changed(standInFor);
    if (!(seesRewound && seesFiles) && isOfType(json, 'conversation.rewound')) return changed(withoutFiles);
    if (!(seesFiles && seesMemory) && isOfType(json, 'round.started') && json.includes('"news":'))
      return changed((event: EventOf<'round.started'>) => withoutNews(event, isHidden));
    if (!seesMemory && isOfType(json, 'tool.finished') && json.includes(`"tool":"${RECALL}"`))
      return changed((event: EventOf<'tool.finished'>) => ({ ...event, output: RECALL_WITHHELD }));
    return entry;
  };
}

/** Every event is stored with its type first, which spares parsing it. */
export const isOfType = (json: string, type: TeamEvent['type']): boolean => json.startsWith(`{"type":"${type}"`);

/** The files that a rewind put back were named by the work that it took away, or by someone beside the team. */
const withoutFiles = (event: EventOf<'conversation.rewound'>): TeamEvent => ({ ...event, files: [] });

function withoutNews(event: EventOf<'round.started'>, isHidden: (topic: string) => boolean): TeamEvent {
  const kept = Object.entries(event.news ?? {}).filter(([topic]) => !isHidden(topic));
  return { ...event, news: Object.fromEntries(kept) };
}

/** All that is left of a rewound event: whatever the state after the rewind still depends on. */
function standInFor(event: TeamEvent): TeamEvent {
  const withheld = (kept?: Omit<EventOf<'event.withheld'>, 'type'>): TeamEvent => ({ type: 'event.withheld', ...kept });
  switch (event.type) {
    // No rewind takes back the conversation's terms, or a title that a person gave.
    case 'conversation.configured':
    case 'conversation.copied':
    case 'conversation.renamed':
    case 'conversation.resumed':
    case 'conversation.shared':
    case 'event.withheld':
      return event;
    case 'conversation.state':
      return { type: event.type, state: event.state };
    case 'conversation.rewound':
      return withheld({ to: event.to });
    case 'message.queued':
      if (event.from === USER) return withheld({ mail: 'user' });
      return withheld({ mail: event.kind === 'task' && event.task ? 'task' : 'other' });
    case 'round.started':
      return withheld({ round: event.round });
    case 'round.finished':
    case 'review.finished':
    case 'cache.refreshed':
      return withheld({ usage: event.usage });
    default:
      return withheld();
  }
}
