import type { Permit } from '../team/ports.ts';

export const permit: Permit = ({ kind }, { permissions: mode }) => {
  if (kind === 'read' || mode === 'unrestricted') return { effect: 'allow' };
  if (mode === 'readonly') return { effect: 'deny', reason: 'This conversation is read-only.' };
  return kind === 'write' && mode !== 'ask'
    ? { effect: 'allow' }
    : { effect: 'ask', reason: 'It needs approval.', remember: [] };
};
