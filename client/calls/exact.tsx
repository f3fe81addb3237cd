/** Characters that draw nothing, pass for a space or reorder their neighbours. */
const INVISIBLE = /((?![ \t\n])[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800])/u;

export const spelledOut = (text: string) =>
  text.split(INVISIBLE).map((part, place) =>
    place % 2 === 0 ? (
      part
    ) : (
      <mark key={place} title="An invisible character" className="mx-px rounded bg-bad/15 px-0.5 text-bad">
        U+{part.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0')}
      </mark>
    ),
  );

/** Text in the order that a program reads it, with every invisible character spelled out. */
export const Exact = ({ text }: { text: string }) => <bdo dir="ltr">{spelledOut(text)}</bdo>;
