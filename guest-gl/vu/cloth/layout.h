/* VU0's data memory, in quadwords, as step.vcl and src/cloth share it. */

/* Integers: the substeps, and where the spheres, the bodies and the links end. */
#define COUNTS 0
/* Integers: where the rays and the triggers end. A word of contacts for each sphere follows those. */
#define QUERY_ENDS 1
/* What gravity adds to a substep's move, and in w the share of it that the air takes. */
#define PULL 2
/* The box's least corner, and in w 1 plus the bounce. */
#define LOW 3
#define HIGH 4
/* In x and z, the share of a move that the floor takes. */
#define FRICTION 5
/* A result: the square of the longest move on each axis. */
#define MOTION 6
/* Spheres, and then other bodies. */
#define BODIES 7

/* Each body, set of links, ray and trigger takes this many. */
#define RECORD 2
