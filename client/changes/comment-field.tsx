import { Trash2 } from 'lucide-react';
import { useLive } from '../conversation/context.ts';
import { Name } from '../team/identity.tsx';
import { IconButton } from '../ui/button.tsx';
import { type Comment, placeOf, recipientOf, useComments } from './comments.ts';

/** A comment is kept as it is typed. `detached` says that its line is not above it. */
export function CommentField({ comment, detached }: { comment: Comment; detached?: boolean }) {
  const { edit, remove } = useComments();
  const recipient = useLive(({ state }) => (state ? recipientOf(state, comment) : ''));
  const { id, text, code } = comment;
  return (
    <div className="max-w-2xl rounded-lg border bg-raised font-sans text-sm whitespace-normal focus-within:border-accent">
      <div className="flex items-center gap-1 pt-1 pr-1 pl-3 text-xs text-muted">
        To <Name name={recipient} />
        <span className="min-w-0 flex-1 truncate">{detached && `· ${placeOf(comment)}`}</span>
        <IconButton icon={Trash2} label="Delete comment" onClick={() => remove(id)} />
      </div>
      {detached && <p className="code mx-3 mb-1 line-clamp-2 rounded bg-wash px-2">{code.trim()}</p>}
      <textarea
        aria-label={`Comment on ${placeOf(comment)}`}
        placeholder="What should change?"
        // biome-ignore lint/a11y/noAutofocus: the user has just asked to write here
        autoFocus={!text}
        value={text}
        onChange={(event) => edit(id, event.target.value)}
        className="block min-h-9 w-full resize-none px-3 pb-2 outline-none field-sizing-content"
      />
    </div>
  );
}
