import { useSyncExternalStore } from 'react';

/** A value that lives outside React. `use` is the hook that follows it. */
export function createStore<Value extends object>(value: Value) {
  const listeners = new Set<() => void>();
  const subscribe = (listener: () => void) => {
    listeners.add(listener);
    return () => listeners.delete(listener);
  };
  return {
    get: (): Value => value,
    set(change: Partial<Value>): void {
      value = { ...value, ...change };
      for (const listener of listeners) listener();
    },
    use: <Key extends keyof Value>(key: Key): Value[Key] => useSyncExternalStore(subscribe, () => value[key]),
  };
}
