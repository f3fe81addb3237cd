// The keyboard always has somewhere to type: the focus is never left on something that is gone.

/** For an overlay that is about to take the focus. The function gives it back, unless it has moved on by then. */
export function borrowFocus(): () => void {
  const lender = document.activeElement as HTMLElement;
  return () =>
    queueMicrotask(() => {
      if (document.activeElement !== document.body && document.activeElement !== lender) return;
      // When Chromium closes a dialog, it focuses the field again but gives it no caret, so typing goes nowhere.
      lender.blur();
      lender.focus();
    });
}

/** When the focused element is removed, the focus goes to the nearest part around it that takes it, or to the message box. */
export function keepFocus(): void {
  let focused: HTMLElement | undefined;
  let around: HTMLElement[] = [];
  addEventListener('focusin', (event) => {
    [focused, ...around] = event.composedPath().filter((target) => target instanceof HTMLElement);
  });
  // A click elsewhere takes the focus away on purpose, for example to select text.
  addEventListener('pointerdown', ({ target }) => {
    if (!focused?.contains(target as Node)) focused = undefined;
  });

  function rescue(): void {
    if (!focused || focused.isConnected || document.activeElement !== document.body) return;
    focused = undefined;
    const part = around.find((element) => element.isConnected && element.matches('dialog, [tabindex]'));
    // On a touch screen, the message box would raise the keyboard.
    const messageBox = matchMedia('(pointer: fine)').matches ? document.getElementById('message') : null;
    (part ?? messageBox)?.focus({ preventScroll: true });
  }
  // It waits for its turn, so that an overlay can first give the focus back.
  const observer = new MutationObserver(() => focused?.isConnected === false && setTimeout(rescue));
  observer.observe(document.body, { childList: true, subtree: true });
}
