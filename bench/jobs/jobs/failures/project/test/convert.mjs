import { equal, ok } from 'node:assert/strict';
import { test } from 'node:test';
import { convert } from '../src/convert.mjs';
import { UNITS } from '../src/units.mjs';

const near = (actual, expected) => ok(Math.abs(actual / expected - 1) < 1e-9, `${actual} is not ${expected}`);

function roundTrips(names) {
  for (const from of names)
    for (const to of names)
      test(`${from} to ${to} and back`, () => near(convert(`${convert(`7 ${from}`, to)} ${to}`, from), 7));
}

roundTrips(Object.keys(UNITS.length));
test('a gallon has eight pints', () => near(convert('1 gal', 'pt'), 8));
roundTrips(Object.keys(UNITS.mass));
test('thousands may be separated', () => equal(convert('1,250 m', 'km'), 1.25));
test('a fluid ounce is a volume', () => near(convert('160 fl oz', 'gal'), 1));
roundTrips(['ml', 'l', 'pt', 'gal']);
