#include "lexer.h"

#include <ctype.h>
#include <stdlib.h>

enum token token;
double token_number;
char token_name[NAME_SIZE];
char token_symbol;

static const char *cursor;

void lexer_start(const char *text) {
  cursor = text;
  lexer_next();
}

static void read_name(void) {
  int length = 0;
  while (isalnum((unsigned char)*cursor)) {
    if (length < NAME_SIZE - 1) token_name[length++] = *cursor;
    cursor++;
  }
  token_name[length] = '\0';
}

void lexer_next(void) {
  while (isspace((unsigned char)*cursor)) cursor++;
  if (*cursor == '\0') {
    token = END;
  } else if (isdigit((unsigned char)*cursor)) {
    char *end;
    token = NUMBER;
    token_number = strtod(cursor, &end);
    cursor = end;
  } else if (isalpha((unsigned char)*cursor)) {
    token = NAME;
    read_name();
  } else {
    token = SYMBOL;
    token_symbol = *cursor++;
  }
}
