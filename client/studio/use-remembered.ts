import { useState } from 'react';
import { ownKey } from '../session/own-key.ts';

/** A choice that outlasts a reload of this tab. */
export function useRemembered(name: string) {
  const key = ownKey(`studio.${name}`);
  const [value, setValue] = useState(() => sessionStorage.getItem(key) ?? '');
  function remember(next: string): void {
    sessionStorage.setItem(key, next);
    setValue(next);
  }
  return [value, remember] as const;
}
