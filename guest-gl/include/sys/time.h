/* The clock of time.h, in microseconds. */
#pragma once

#include <time.h>
#include <sys/cdefs.h>

__BEGIN_DECLS

struct timeval {
    time_t tv_sec;
    long tv_usec;
};

int gettimeofday(struct timeval *time, void *zone);

__END_DECLS
