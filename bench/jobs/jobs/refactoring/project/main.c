#include <stdio.h>

#include "calc.h"

int main(void) {
  char line[256];
  double value;
  while (fgets(line, sizeof line, stdin)) {
    if (calc_eval(line, &value) != 0) {
      printf("error: %s\n", calc_error());
      continue;
    }
    calc_set("last", value);
    printf("%g\n", value);
  }
}
