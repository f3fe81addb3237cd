/** Decides which server starts a run, and when. */
export interface Alarms {
  /** At the time `at`, one server's listener is called with `id`. Setting an alarm that is pending or running does nothing. */
  set(id: string, at: number): Promise<void>;
  /** Sets this server's listener. If the server dies while `ring` runs, another server's listener is called. */
  listen(ring: (id: string) => Promise<void>): void;
}

/** For a server that is alone. */
export function localAlarms(): Alarms {
  const timers = new Map<string, NodeJS.Timeout | 'ringing'>();
  let ring: ((id: string) => Promise<void>) | undefined;
  return {
    async set(id, at) {
      const key = `${id} ${at}`;
      if (timers.get(key) === 'ringing') return;
      // A timer stands still while the computer sleeps, so it is made anew.
      clearTimeout(timers.get(key));
      const goOff = async (): Promise<void> => {
        timers.set(key, 'ringing');
        await ring?.(id);
        timers.delete(key);
      };
      timers.set(key, setTimeout(goOff, Math.max(at - Date.now(), 0)).unref());
    },
    listen(listener) {
      ring = listener;
    },
  };
}
