	.byte 7
