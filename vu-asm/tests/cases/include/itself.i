	.include "itself.i"
