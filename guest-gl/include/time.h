/* Clocks, which count from the first time that the program asks. */
#pragma once

#include <stddef.h>
#include <sys/cdefs.h>

__BEGIN_DECLS

#define CLOCKS_PER_SEC 1000000L

typedef long clock_t;
typedef long time_t;

clock_t clock(void);
time_t time(time_t *copy);
double difftime(time_t end, time_t start);

__END_DECLS
