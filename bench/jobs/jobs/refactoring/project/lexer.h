#ifndef LEXER_H
#define LEXER_H

#define NAME_SIZE 16

enum token { END, NUMBER, NAME, SYMBOL };

extern enum token token;
extern double token_number;
extern char token_name[NAME_SIZE];
extern char token_symbol;

void lexer_start(const char *text);
void lexer_next(void);

#endif
