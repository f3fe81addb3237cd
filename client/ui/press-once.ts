// One press of a button or form does its action once, however fast or slow the server is.

/** The buttons and forms whose action has not ended. */
const held = new WeakSet<Element>();
/** The latest press, and whether it started an action. */
let latest: { event: Event; control: Element | null; acted: boolean } | undefined;

/** The second click of a double click, or an Enter that is held down. */
const isRepeat = (event: Event): boolean =>
  event instanceof KeyboardEvent ? event.repeat : event instanceof MouseEvent && event.detail > 1;

function onPress(event: Event): void {
  const control = (event.target as Element).closest(event.type === 'submit' ? 'form' : 'button');
  // A quick action has ended before the repeat comes, which may then land on the button that took its place.
  if ((latest?.acted && isRepeat(event)) || (control && held.has(control))) {
    event.preventDefault();
    event.stopPropagation();
  } else latest = { event, control, acted: false };
}

/** The first click of a double click opens a dialog, and the second lands outside it. That must not close it. */
function keepDialogs(event: MouseEvent): void {
  if (!isRepeat(event)) return;
  const keep = (cancel: Event): void => cancel.preventDefault();
  addEventListener('cancel', keep, true);
  setTimeout(() => removeEventListener('cancel', keep, true));
}

export function ignoreRepeatedPresses(): void {
  addEventListener('mouseup', keepDialogs, true);
  addEventListener('click', onPress, true);
  addEventListener('submit', onPress, true);
  addEventListener('keydown', (event) => event.key === 'Enter' && onPress(event), true);
}

/** If a press is being handled, its button or form takes no other until `action` has ended. */
export function holdPress(action: Promise<unknown>): void {
  if (!latest || latest.event.eventPhase === Event.NONE) return;
  latest.acted = true;
  const { control } = latest;
  if (!control) return;
  held.add(control);
  void Promise.allSettled([action]).then(() => held.delete(control));
}
