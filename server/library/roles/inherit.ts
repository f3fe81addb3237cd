// `extends`: a role takes from another what it does not say itself.
import type { Fields } from '../loader/fields.ts';
import { causeOf } from '../loader/files.ts';
import type { Ranked } from '../loader/library.ts';
import type { RefusedFile } from '../loader/walk.ts';
import { keyOf } from './merge.ts';
import { type LoadedRole, toRole } from './role.ts';

const MAX_DEPTH = 8;

/** The base's id, name and visibility are not inherited. Prompts, denials and guardrails add up. */
function combine({ source: base, role }: LoadedRole, { file, source }: LoadedRole): LoadedRole {
  const { id, name, hidden, mode, delegatable, ...inherited } = base.fields;
  const fields: Fields = { ...inherited, delegates: role.delegates.join(), ...source.fields };
  if (source.fields.timeoutMins) fields.timeout = undefined;
  if (inherited.guardrails) fields.guardrails = [...inherited.guardrails, ...(source.fields.guardrails ?? [])];
  if (inherited.disallowedTools)
    fields.disallowedTools = `${inherited.disallowedTools},${source.fields.disallowedTools ?? ''}`;
  return toRole(file, { ...source, fields, body: `${base.body}\n\n${source.body}`.trim() });
}

/** Gives the function that completes a role from `layers`, or throws the cause. */
export function inheritFrom(layers: Ranked<LoadedRole>[]): (loaded: LoadedRole) => LoadedRole {
  const byId = new Map<string, LoadedRole[]>();
  for (const loaded of layers.flatMap(({ items }) => items))
    byId.set(keyOf(loaded), [...(byId.get(keyOf(loaded)) ?? []), loaded]);

  function inherit(loaded: LoadedRole, descendants: LoadedRole[]): LoadedRole {
    const id = loaded.source.fields.extends;
    if (!id) return loaded;
    const chain = [...descendants, loaded];
    if (descendants.includes(loaded)) throw new Error(`extends leads in a circle: ${chain.map(keyOf).join(', ')}`);
    if (descendants.length >= MAX_DEPTH) throw new Error(`extends goes through more than ${MAX_DEPTH} roles`);
    // A role that extends its own id builds on the one that it shadows.
    const candidates = byId.get(id.toLowerCase()) ?? [];
    const base = candidates[candidates.indexOf(loaded) + 1];
    if (!base) throw new Error(`extends names ${id}, and there is no such role`);
    const combined = combine(inherit(base, chain), loaded);
    return loaded.role.untrusted ? { ...combined, role: { ...combined.role, untrusted: true } } : combined;
  }
  return (loaded) => inherit(loaded, []);
}

/** `failures` has, for each layer, the roles that could not be completed. */
export function inheritAll(all: Ranked<LoadedRole>[]): { layers: Ranked<LoadedRole>[]; failures: RefusedFile[][] } {
  const inherit = inheritFrom(all);
  const failures: RefusedFile[][] = all.map(() => []);
  function complete(loaded: LoadedRole, rank: number): LoadedRole[] {
    try {
      return [inherit(loaded)];
    } catch (error) {
      failures[rank]?.push({ file: loaded.file, reason: causeOf(error) });
      return [];
    }
  }
  const layers = all.map(({ origin, items }, rank) => ({ origin, items: items.flatMap((one) => complete(one, rank)) }));
  return { layers, failures };
}
