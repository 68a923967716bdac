;=== the operands choose among the forms of an instruction
	lq m[0], (vi01++)
	mul acc, m_0, vf02[y]
	madd.xy vf03, m[0], q
	sq vf03, (--vi01)
;---
	nop				lqi.xy vf01, (vi01++)
	mulay.xy ACC, vf01, vf02y	nop
	maddq.xy vf03, vf01, Q		nop
	nop[E]				sqd vf03, (--vi01)
	nop				nop
;=== names share a register by field, and dead code goes
	.init_vf vf05
	lq.xyz position, 0(vi00)
	lq.w weight, 1(vi00)
	add unused, position, position
	sq.xyz position, 2(vi00)
	mtir count, weightw
	xgkick count
;---
	nop	lq.xyz vf05, 0(vi00)
	nop	lq.w vf05, 1(vi00)
	nop	sq.xyz vf05, 2(vi00)
	nop	mtir vi01, vf05w
	nop	xgkick vi01
	nop[E]	nop
	nop	nop
;=== a constant is added by whichever instruction fits, and a label counts pairs
	iaddiu vi02, vi00, -3
	iaddi vi03, vi00, 100
	--cont
again:	iaddiu vi04, vi00, again
;---
	nop[E]	isubiu vi02, vi00, 3
	nop	iaddiu vi03, vi00, 100
	nop[E]	iaddiu vi04, vi00, 2
	nop	nop
;=== a named program is whole quadwords, and can go in an MPG
	MPG 0, *
	.name draw
	xgkick vi02
	.EndMpg
	.word draw_CodeEnd - draw_CodeStart
;---
	.word 0, 0x4a040000
	nop	xgkick vi02
	nop[E]	nop
	nop	nop
	nop	nop
	.word 32
;=== registers run out
	.init_vi vi01-vi02
	ilw.x first, 0(vi00)
	ilw.y second, 0(vi00)
	ilw.z third, 0(vi00)		; error: live here: first, second, third
	isw.x first, 1(second)
	isw.x first, 1(third)
;=== faulty instructions are each reported
	lq position, 2000(vi00)		; error: outside the range -1024 to 1023
	add[E] a, position, position	; error: sets the E and I bits itself
	mul a, a, a  lq b, 0(vi00)	; error: one instruction a line
	b nowhere			; error: `nowhere` is not defined
	--barier			; error: did you mean `barrier`
;=== a misspelt name is caught
	lq.xyz position, 0(vi00)
	sq positon, 0(vi00)		; error: did you mean `position`
	div q, vf00[w], position[w]	; error: `position[w]` is read but never written
;=== code that is suspect
top:	--LoopCS 1,0			; warning: not pipelined
	lq.xyz position, 0(vi00)
	sq position, 1(vi00)		; warning: `position[w]` is read but never written
	ibeq vi02, vi00, top_again
	b top
	xgkick vi02			; warning: nothing leads to this code
top_again:
	--exit
