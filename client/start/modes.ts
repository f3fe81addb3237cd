import type { PermissionMode } from '../../shared/names.ts';

const WORKSPACE = 'Edits and sandboxed commands run unasked. Anything beyond the workspace asks first.';

export const MODES: Record<PermissionMode, { label: string; meaning: string }> = {
  readonly: { label: 'Read only', meaning: 'The team reads files and changes nothing.' },
  ask: { label: 'Ask first', meaning: 'Each edit and each command asks first.' },
  workspace: { label: 'Edit workspace', meaning: WORKSPACE },
  auto: { label: 'Auto', meaning: WORKSPACE },
  unrestricted: {
    label: 'Unrestricted',
    meaning: 'Nothing needs approval. Commands run with all your rights on this machine.',
  },
};

/** `auto` does what `workspace` does, so it is listed only where it is the current one. */
export const offeredModes = (current: PermissionMode): PermissionMode[] => [
  ...new Set<PermissionMode>(['readonly', 'ask', 'workspace', 'unrestricted', current]),
];
