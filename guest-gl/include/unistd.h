/* Waiting. */
#pragma once

#include <sys/cdefs.h>

__BEGIN_DECLS

unsigned int sleep(unsigned int seconds);
int usleep(unsigned int microseconds);

__END_DECLS
