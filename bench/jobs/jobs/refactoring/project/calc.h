#ifndef CALC_H
#define CALC_H

/* Each of these returns 0, or else -1 with the cause in calc_error(). */
int calc_eval(const char *text, double *value);
int calc_set(const char *name, double value);

/* Empty if the last call went well. */
const char *calc_error(void);

#endif
