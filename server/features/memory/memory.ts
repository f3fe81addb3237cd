// Notes that outlast a conversation: `remember` writes them, each agent is told an index, and `recall` searches.
import { z } from 'zod';
import { MEMORY_LIMITS } from '../../../shared/api/library/memory.ts';
import { RECALL } from '../../../shared/protocol/names.ts';
import { Refusal } from '../../../shared/protocol/refusal.ts';
import { messageOf } from '../../../shared/util/text.ts';
import type { Feature, Host } from '../../app/feature.ts';
import { log } from '../../platform/log.ts';
import type { Action, Scope, Tool } from '../../team/tool.ts';
import { switchOf } from './claude-memory.ts';
import { withoutCredentials } from './credentials.ts';
import { HEADINGS, indexOf, type Section } from './index-news.ts';
import { createNotes, linesOf } from './notes.ts';
import { createPlaces, type Place } from './places.ts';
import { recall } from './recall.ts';
import { memoryRoutes } from './routes.ts';

const ROLE_DUTY =
  'Your role keeps a memory. Before you finish, remember with scope "role" what would help it next time.';

const SHARED = 'This conversation is shared, so it has no private notes.';

const Note = z.object({
  text: z.string().describe('One fact, clear by itself'),
  scope: z.enum(['workspace', 'role', 'user']).optional().describe('Default workspace'),
});

function lineFor(text: string): string {
  const words = text.replace(/[\s\0]+/g, ' ').trim();
  if (!words) throw new Refusal('invalid', 'The text is empty.');
  if (words.length > MEMORY_LIMITS.note)
    throw new Refusal('too_large', `A note has ${MEMORY_LIMITS.note} characters at most. Shorten it, or split it.`);
  return `- ${words}`;
}

export function createMemory(host: Host): Feature {
  const places = createPlaces(host);
  const notes = createNotes(host, places.root);

  function sectionOf({ scope, file }: Place): Section {
    try {
      return { heading: HEADINGS[scope], lines: linesOf(notes.read(file)) };
    } catch (error) {
      // One broken file must stop neither the team nor the rest of the memory.
      return { heading: HEADINGS[scope], lines: [`These notes cannot be read: ${messageOf(error)}`] };
    }
  }
  const memoryOf = (person: string | undefined, scope: Scope): Section[] =>
    places.ofAgent(person, scope).map(sectionOf);

  const rememberTool: Tool<z.infer<typeof Note>> = {
    name: 'remember',
    description:
      'Keep a note for later conversations. Call it at once, unasked, when the user states a lasting convention, preference or decision, or a point is left open.',
    parameters: Note,
    access: 'write',
    carriesWords: true,
    prepare({ text, scope: asked = 'workspace' }, scope) {
      const line = lineFor(text);
      const person = scope.privateTo;
      const wanted = !person && asked === 'workspace' ? 'shared' : asked;
      const place = places.ofAgent(person, scope).find((one) => one.scope === wanted);
      if (!place) {
        const cause = person ? 'Your role cannot write to that memory' : 'This conversation is shared';
        throw new Refusal('invalid', `${cause}, so only the scope "workspace" is open to you.`);
      }
      const action: Action = { kind: 'write', target: place.file, diff: () => `@@ -0,0 +1 @@\n+${line}` };
      // The mode applies to a note, but rules for the workspace's paths do not.
      const isJudged = scope.permissions === 'readonly' || scope.permissions === 'ask';
      return {
        action: isJudged ? action : undefined,
        async run(context) {
          await notes.add(place.file, line, context);
          return `Kept in the ${place.scope} memory, which the user can edit in the studio.`;
        },
      };
    },
  };

  const recallTool: Tool<{ query: string }> = {
    name: RECALL,
    description:
      'Search memory, findings and earlier conversations by keywords. Use it first when the user refers to earlier work or open points.',
    parameters: z.object({ query: z.string() }),
    access: 'read',
    prepare: ({ query }) => ({
      async run(context) {
        const creator = context.privateTo;
        const circle = { workspace: context.project, creator, except: context.conversation };
        return withoutCredentials(await recall(host.store, query, memoryOf(creator, context), circle));
      },
    }),
  };

  /** A server may have died between storing a rewind and changing the notes. */
  async function finishRewinds(): Promise<void> {
    const writers = new Set(notes.writers());
    if (writers.size === 0) return;
    for (const { id, rewinds = [] } of await host.store.list())
      if (rewinds.length > 0 && writers.has(id)) await followRewinds(id);
  }

  async function followRewinds(conversation: string): Promise<void> {
    const listing = await host.store.find(conversation);
    await notes.follow(conversation, listing?.rewinds ?? []);
  }

  return {
    routes: memoryRoutes(host, places, notes),
    async equip(scope) {
      // A reviewer judges by the work alone, and the demo's workspace is thrown away.
      const state = await host.stateOf(scope.conversation);
      if (scope.setup.reviews || state.demo) return {};
      const person = scope.privateTo;
      const emptied = scope.told?.includes('memory') ? 'Memory: no notes are in force now.' : '';
      const mayWrite = switchOf(host, scope.project)?.values.autoMemoryEnabled !== false;
      const tools = mayWrite ? [rememberTool, recallTool] : [recallTool];
      const duty = mayWrite && person && places.roleIn(scope.project, scope.role)?.memory ? ROLE_DUTY : '';
      const index = indexOf(memoryOf(person, scope));
      const memory = index && !person ? `${index}\n${SHARED}` : index || emptied;
      return { tools, news: { memory, remembering: duty } };
    },
    recover: () => finishRewinds().catch(log.error),
    rewound: (conversation) => followRewinds(conversation).catch(log.error),
    erase: notes.forget,
  };
}
