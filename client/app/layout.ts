import { createStore } from '../ui/store.ts';

/** What lies over the page. Drawers exist only on narrow screens. */
export const layout = createStore<{ drawer?: 'conversations' | 'team'; dialog?: 'search' | 'model' | 'shortcuts' }>({});

export const closeOverlays = (): void => layout.set({ drawer: undefined, dialog: undefined });

export const openDialog = (dialog: ReturnType<typeof layout.get>['dialog']): void =>
  layout.set({ drawer: undefined, dialog });
