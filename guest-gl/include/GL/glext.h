/* gl.h has every extension that the library offers. */
#include <GL/gl.h>
