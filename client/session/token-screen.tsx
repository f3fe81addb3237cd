import { Button } from '../ui/button.tsx';
import { saveToken, takeLink } from './token.ts';

function enter(form: FormData): void {
  const text = String(form.get('token')).trim();
  const hash = text.match(/#token=.*/)?.[0];
  // A notification's link brings a new phone here, and must still lead to its conversation.
  const wanted = location.href;
  if (!hash || !takeLink(hash)) saveToken(text);
  history.replaceState(null, '', wanted);
  location.reload();
}

export function TokenScreen({ reason }: { reason: string }) {
  return (
    <main className="mx-auto flex min-h-dvh max-w-md flex-col justify-center gap-3 p-6 pb-24">
      <img src="/icon.svg" alt="" className="size-9" />
      <h1 className="text-xl font-semibold tracking-tight">Open Muster with its link</h1>
      <p role="alert">{reason}</p>
      <p className="text-muted">
        Muster prints a link in the terminal when it starts, after “Muster is ready”. If it is someone else’s server,
        ask its owner for a link of your own. Open the link, or paste it here.
      </p>
      <form action={enter} className="flex gap-2">
        <input
          name="token"
          required
          aria-label="Link or token"
          placeholder="Link or token"
          autoComplete="off"
          className="field"
        />
        <Button type="submit" look="primary">
          Continue
        </Button>
      </form>
    </main>
  );
}
