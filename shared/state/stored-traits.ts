import type { Call, Trait } from '../protocol/records.ts';

/** Version 0.1.0 stored no traits with a call, so those of its tools are known by name. Tools now declare their own. */
export function traitsOfStoredCall(call: Call): Trait[] | undefined {
  switch (call.tool) {
    case 'write_file':
    case 'edit_file':
      return ['writes'];
    case 'web_fetch':
    case 'web_search':
      return ['finds-urls'];
    case 'activate_skill':
      return ['activates-skill'];
    default:
      return undefined;
  }
}
