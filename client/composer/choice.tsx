import { Button } from '../ui/button.tsx';

/** What the writer has to settle before a message can go. */
export interface Choice {
  question: string;
  options: { label: string; pick(): void }[];
}

/** It stands under the message field, where the words stay meanwhile. */
export const ChoicePanel = ({ question, options }: Choice) => (
  <fieldset aria-label="Before this is sent" className="min-w-0 space-y-2 border-y bg-panel px-3.5 py-2.5 text-sm">
    <p role="alert">{question}</p>
    <div className="flex max-h-[30dvh] flex-wrap gap-2 overflow-y-auto">
      {options.map(({ label, pick }, place) => (
        <Button key={place} className="h-auto! max-w-full py-1.5 text-left" onClick={pick}>
          <span className="min-w-0">{label}</span>
        </Button>
      ))}
    </div>
  </fieldset>
);
