import type { PermissionMode } from '../protocol/names.ts';

export const MODES: Record<PermissionMode, { label: string; meaning: string }> = {
  readonly: { label: 'Read only', meaning: 'The team reads files and changes nothing.' },
  ask: { label: 'Ask first', meaning: 'Each edit and each command asks first.' },
  workspace: {
    label: 'Edit workspace',
    meaning: 'Edits and sandboxed commands run unasked. Anything beyond the workspace asks first.',
  },
  auto: { label: 'Auto', meaning: 'A reviewer judges what goes beyond the workspace, and asks you when in doubt.' },
  unrestricted: {
    label: 'Unrestricted',
    meaning: 'Nothing needs approval. Commands run with all your rights on this machine.',
  },
};
