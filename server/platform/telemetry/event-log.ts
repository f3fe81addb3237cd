import type { TeamEvent } from '../../../shared/protocol/events.ts';
import { log } from '../log.ts';

/** The events that an operator would want to hear of. Nothing that people, models or tools wrote is logged. */
export function logEvent(conversation: string, event: TeamEvent): void {
  switch (event.type) {
    case 'conversation.recovered':
      log.info('A conversation was recovered.', { conversation });
      break;
    case 'conversation.state':
      log[event.state === 'paused' ? 'info' : 'debug'](`A conversation is ${event.state}.`, { conversation });
      break;
    case 'round.finished':
      if (event.error) log.info('A model call failed.', { conversation, agent: event.agent, error: event.error });
      break;
    case 'tool.finished':
      log.debug('A tool call ended.', { conversation, agent: event.agent, call: event.call, outcome: event.outcome });
  }
}
