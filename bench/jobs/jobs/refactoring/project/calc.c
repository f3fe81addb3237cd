#include "calc.h"

#include <stdio.h>
#include <string.h>

#include "lexer.h"

#define MAX_VARIABLES 32

static struct {
  char name[NAME_SIZE];
  double value;
} variables[MAX_VARIABLES];
static int variable_count;
static char error[64];

/* Only the first cause is kept. */
static double fail(const char *cause) {
  if (!*error) snprintf(error, sizeof error, "%s", cause);
  return 0;
}

static int find(const char *name) {
  for (int i = 0; i < variable_count; i++)
    if (strcmp(variables[i].name, name) == 0) return i;
  return -1;
}

static int accept(char symbol) {
  if (token != SYMBOL || token_symbol != symbol) return 0;
  lexer_next();
  return 1;
}

static double sum(void);

static double factor(void) {
  double value;
  if (accept('-')) return -factor();
  if (accept('(')) {
    value = sum();
    return accept(')') ? value : fail("a bracket is not closed");
  }
  if (token == NUMBER) {
    value = token_number;
  } else if (token == NAME) {
    int index = find(token_name);
    value = index < 0 ? fail("unknown name") : variables[index].value;
  } else {
    return fail("a value is missing");
  }
  lexer_next();
  return value;
}

static double product(void) {
  double value = factor();
  for (;;) {
    if (accept('*')) {
      value *= factor();
    } else if (accept('/')) {
      double divisor = factor();
      value = divisor == 0 ? fail("division by zero") : value / divisor;
    } else {
      return value;
    }
  }
}

static double sum(void) {
  double value = product();
  for (;;) {
    if (accept('+')) value += product();
    else if (accept('-')) value -= product();
    else return value;
  }
}

int calc_eval(const char *text, double *value) {
  *error = '\0';
  lexer_start(text);
  *value = sum();
  if (token != END) fail("there is text after the end");
  return *error ? -1 : 0;
}

int calc_set(const char *name, double value) {
  int index = find(name);
  *error = '\0';
  if (index < 0) {
    if (variable_count == MAX_VARIABLES || strlen(name) >= NAME_SIZE) {
      fail("there is no room for that name");
      return -1;
    }
    index = variable_count++;
    strcpy(variables[index].name, name);
  }
  variables[index].value = value;
  return 0;
}

const char *calc_error(void) { return error; }
