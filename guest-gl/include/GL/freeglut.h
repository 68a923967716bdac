/* For programs that name this header, and use only what GLUT has. */
#include <GL/glut.h>
