import { equal } from 'node:assert/strict';

export const task =
  'The calculator keeps its state in globals, so two of them cannot be used at once. Move all state into a `struct calc`, defined in calc.h and set up by `calc_init(struct calc *)`, and make a pointer to it the first argument of `calc_eval`, `calc_set` and `calc_error`. Behaviour must not change, and `make test` must pass.';

export function check({ run }) {
  run('make -B test calc');
  equal(
    run('cc -c calc.c -o /tmp/a.o && cc -c lexer.c -o /tmp/b.o && nm /tmp/a.o /tmp/b.o | grep " [bBdDC] " || true'),
    '',
  );
  run(
    'cc -x c - -x none calc.c lexer.c -I. -o /tmp/two && /tmp/two',
    `#include <assert.h>
#include <string.h>
#include "calc.h"
int main(void) {
  struct calc a, b; double value;
  calc_init(&a); calc_init(&b); calc_set(&a, "x", 2); calc_set(&b, "x", 5);
  assert(calc_eval(&a, "x * (x + 1)", &value) == 0 && value == 6);
  assert(calc_eval(&b, "x / 0", &value) != 0 && strstr(calc_error(&b), "zero") && !*calc_error(&a));
}`,
  );
}
