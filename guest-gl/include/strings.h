/* string.h has all of this header's functions, as it does on a desktop. */
#include <string.h>
