import { useState } from 'react';
import { Button } from '../ui/button.tsx';
import type { Draft } from './draft.ts';

/** What the writer has to settle before a message can go. */
export interface Choice {
  question: string;
  options: { label: string; pick(): void }[];
}

/** Asks under the message field. The words stay where they are, and changing them takes the question away. */
export function useChoice(draft: Draft) {
  const [asked, setAsked] = useState<Choice & { about: string }>();
  const panel = asked?.about === draft.id && (
    <fieldset aria-label="Before this is sent" className="min-w-0 space-y-2 border-y bg-panel px-3.5 py-2.5 text-sm">
      <p role="alert">{asked.question}</p>
      <div className="flex max-h-40 flex-wrap gap-2 overflow-y-auto">
        {asked.options.map(({ label, pick }, place) => (
          <Button
            key={place}
            className="max-w-full"
            onClick={() => {
              setAsked(undefined);
              pick();
            }}
          >
            <span className="truncate">{label}</span>
          </Button>
        ))}
      </div>
    </fieldset>
  );
  return { panel, ask: (choice: Choice): void => setAsked({ ...choice, about: draft.id }) };
}
