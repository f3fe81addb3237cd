import type { Permit } from '../team/ports.ts';

/** Commands have no sandbox, so each one needs a person's approval unless the user has waived that. */
export const permit: Permit = (mode, { access }) => {
  if (access === 'read' || mode === 'unrestricted') return 'allow';
  if (mode === 'readonly') return 'deny';
  return access === 'write' && mode !== 'ask' ? 'allow' : 'ask';
};
