#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "calc.h"

static void gives(const char *text, double expected) {
  double value;
  assert(calc_eval(text, &value) == 0 && value == expected);
}

static void fails(const char *text, const char *cause) {
  double value;
  assert(calc_eval(text, &value) != 0 && strstr(calc_error(), cause));
}

int main(void) {
  gives("1 + 2 * 3", 7);
  gives("-(4 - 6) / 4", 0.5);
  calc_set("width", 3);
  gives("width * width", 9);
  fails("height", "unknown");
  fails("(1 + 2", "bracket");
  fails("1 / (2 - 2)", "zero");
  fails("1 2", "after the end");
  puts("All tests passed.");
}
