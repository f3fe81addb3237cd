// What a hook finds at `transcript_path`: a file for each agent, with a line of JSON in Claude Code's form for each message.
import { appendFile, mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Entry } from '../../../shared/protocol/events.ts';
import { isWithin, rewoundSpans } from '../../../shared/state/rewinds.ts';
import { unlessFails } from '../../../shared/util/unless-fails.ts';
import type { Host } from '../../app/feature.ts';
import { keyedMutex } from '../../platform/keyed-mutex.ts';
import { parseEntry, readPages } from '../../team/journal/replay.ts';
import type { Scope } from '../../team/tool.ts';
import { namesIn } from '../../workspace/files/paths.ts';
import { privateFoldersOf } from '../../workspace/sandbox/places.ts';
import { namesOf, toolInputOf } from './tool-names.ts';

/** How far a conversation's files have been written. */
interface Progress {
  seq: number;
  /** The texts of the messages that are yet to be delivered. */
  queued: Map<string, string>;
  /** By agent, the latest summary of its history. */
  summaries: Map<string, string>;
}

type Message = [agent: string, role: 'user' | 'assistant', content: unknown];

function messageOf({ event }: Entry, { queued, summaries }: Progress, scope: Scope): Message | undefined {
  switch (event.type) {
    case 'message.queued':
    case 'message.edited':
    case 'message.screened':
      if (event.text !== undefined) queued.set(event.message, event.text);
      return undefined;
    case 'message.delivered': {
      const text = queued.get(event.message) ?? '';
      queued.delete(event.message);
      return [event.agent, 'user', text];
    }
    case 'round.finished': {
      const uses = event.calls.map(({ call, tool, arguments: json }) => ({
        type: 'tool_use',
        id: call,
        name: namesOf(tool)[0],
        input: toolInputOf(
          tool,
          unlessFails(() => JSON.parse(json)),
          scope,
        ),
      }));
      const content = [...(event.text ? [{ type: 'text', text: event.text }] : []), ...uses];
      return event.discarded ? undefined : [event.agent, 'assistant', content];
    }
    case 'tool.finished': {
      const result = { type: 'tool_result', tool_use_id: event.call, content: event.output };
      return [event.agent, 'user', [{ ...result, is_error: event.outcome !== 'ok' }]];
    }
    case 'context.compacted':
      summaries.set(event.agent, event.summary);
      return [event.agent, 'user', event.summary];
    default:
      return undefined;
  }
}

export function openTranscripts({ dataFolder, store }: Host) {
  const written = new Map<string, Progress>();
  const alone = keyedMutex();
  const pathOf = (conversation: string, agent: string): string =>
    join(privateFoldersOf(dataFolder, conversation).root, 'transcripts', `${encodeURIComponent(agent)}.jsonl`);

  async function entriesAfter(conversation: string, seq: number): Promise<Entry[]> {
    const pages: Entry[][] = [];
    for await (const page of readPages(store, conversation, seq)) pages.push(page.map(parseEntry));
    return pages.flat();
  }

  async function update(scope: Scope): Promise<Progress> {
    const { conversation, project } = scope;
    const known = written.get(conversation);
    // If a write fails, the next update starts again.
    written.delete(conversation);
    const progress = known ?? { seq: 0, queued: new Map(), summaries: new Map() };
    const entries = await entriesAfter(conversation, progress.seq);
    const rewinds = entries.flatMap(({ seq, event }) =>
      event.type === 'conversation.rewound' ? [{ seq, to: event.to }] : [],
    );
    if (known && rewinds.length > 0) return update(scope);
    if (!known) {
      const folder = dirname(pathOf(conversation, scope.agent));
      await mkdir(folder, { recursive: true, mode: 0o700 });
      for (const name of namesIn(folder)) await writeFile(join(folder, name), '');
    }
    const rewound = rewoundSpans(rewinds);
    const lines = new Map([[scope.agent, '']]);
    for (const entry of entries.filter(({ seq }) => !isWithin(rewound, seq))) {
      const [agent, role, content] = messageOf(entry, progress, scope) ?? [];
      if (!agent) continue;
      const about = { uuid: `${conversation}-${entry.seq}`, sessionId: conversation, cwd: project };
      const line = { type: role, ...about, timestamp: new Date(entry.at), message: { role, content } };
      lines.set(agent, `${lines.get(agent) ?? ''}${JSON.stringify(line)}\n`);
    }
    for (const [agent, text] of lines) await appendFile(pathOf(conversation, agent), text);
    progress.seq = entries.at(-1)?.seq ?? progress.seq;
    written.set(conversation, progress);
    return progress;
  }

  return {
    pathOf,
    /** Brings the conversation's files up to date with what its journal has committed. */
    update: (scope: Scope): Promise<Progress> => alone(() => update(scope), [scope.conversation]),
    forget: (conversation: string): void => void written.delete(conversation),
  };
}
