CFLAGS = -std=c11 -Wall -Wextra -Werror
SOURCES = calc.c lexer.c

calc: main.c $(SOURCES) calc.h lexer.h
	$(CC) $(CFLAGS) -o $@ main.c $(SOURCES)

test: test.c $(SOURCES) calc.h lexer.h
	$(CC) $(CFLAGS) -o calc_test test.c $(SOURCES) && ./calc_test

.PHONY: test
