import { UNITS } from './units.mjs';

const ALL = Object.entries(UNITS).flatMap(([kind, sizes]) =>
  Object.entries(sizes).map(([name, size]) => ({ kind, name, size })),
);

function parse(text) {
  const unit = ALL.find(({ name }) => text.endsWith(` ${name}`));
  if (!unit) throw new Error(`No unit in "${text}".`);
  return { unit, amount: Number.parseFloat(text) };
}

export function convert(text, to) {
  const { unit, amount } = parse(text.trim());
  const target = ALL.find(({ name }) => name === to);
  if (target?.kind !== unit.kind) throw new Error(`${unit.name} cannot be converted to ${to}.`);
  return (amount * unit.size) / target.size;
}
