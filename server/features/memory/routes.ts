import { type Context, Hono } from 'hono';
import { z } from 'zod';
import { InWorkspace } from '../../../shared/api/conversations.ts';
import { MemoryEdit, MemoryFile, MemoryQuery } from '../../../shared/api/library/memory.ts';
import { parseOrRefuse, Refusal } from '../../../shared/protocol/refusal.ts';
import { clip, messageOf } from '../../../shared/util/text.ts';
import type { Host } from '../../app/feature.ts';
import { digestOf } from '../../library/roles/key-log.ts';
import { bodyOf, forOperators } from '../../platform/route.ts';
import type { Notes } from './notes.ts';
import type { Place, Places } from './places.ts';

const Files = z.array(MemoryFile);
const LIST = forOperators('Your memory in a workspace', Files, { query: InWorkspace });
const SAVE = forOperators('Replace the text of one file of it', Files, { query: MemoryQuery, body: MemoryEdit });

export function memoryRoutes(host: Host, places: Places, notes: Notes): Hono {
  const placesFor = (c: Context): Place[] =>
    places.ofPerson(c.get('person').name, host.workspaceAt(c.req.query('workspace')));

  function describe(place: Place): MemoryFile {
    try {
      const text = notes.read(place.file);
      return { ...place, text, version: digestOf(text) };
    } catch (error) {
      return { ...place, text: '', version: '', error: messageOf(error) };
    }
  }

  return new Hono()
    .get('/memory', LIST, (c) => c.json(placesFor(c).map(describe)))
    .put('/memory', SAVE, async (c) => {
      const { scope, role } = parseOrRefuse(MemoryQuery, c.req.query());
      const { text, version } = await bodyOf(c, MemoryEdit);
      const place = placesFor(c).find((one) => one.scope === scope && (scope !== 'role' || one.role === role));
      if (!place) throw new Refusal('not_found', `There is no role "${clip(role ?? '', 100)}" that has a memory.`);
      await notes.replace(place.file, text, version);
      return c.json(placesFor(c).map(describe));
    });
}
