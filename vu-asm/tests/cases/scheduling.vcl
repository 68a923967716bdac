;=== the operands choose among the forms of an instruction
	lq m[0], (vi01++)
	mul acc, m_0, vf02[y]
	madd.xy vf03, m[0], q		; warning: `q` is read but never written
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
	isw.x second, 2(third)
;=== faulty instructions are each reported
	lq position, 2000(vi00)		; warning: outside the range -1024 to 1023
	add[E] a, position, position	; error: sets the E and I bits itself
	mul a, a, a  lq b, 0(vi00)	; error: one instruction a line
	b nowhere			; error: `nowhere` is not defined
	--barier			; error: did you mean `barrier`
;=== a misspelt name is caught
	lq.xyz position, 0(vi00)
	sq positon, 0(vi00)		; error: did you mean `position`
	div q, vf00[w], position[w]	; error: `position[w]` is read but never written
;=== code that is suspect
top:
	lq.xyz position, 0(vi00)
	sq position, 1(vi00)		; warning: `position[w]` is read but never written
	ibeq vi02, vi00, top_again
	b top
	xgkick vi02			; warning: nothing leads to this code
top_again: --LoopCS 1,0			; warning: not pipelined
	--exit

;=== gasp passes a literal through
	loi \(1.5)
	add vf01, vf00, i
;---
	nop[E]			loi 1.5
	addi vf01, vf00, i	nop
;=== a constant that is too wide is cut, as dvp-as cuts it
	iaddiu vi02, vi02, 0xffe0	; warning: becomes 32736
;---
	nop[E]	iaddiu vi02, vi02, 0x7fe0
	nop	nop
;=== a name that is tied to a register needs none from the pool
	.init_vf
	--enter
	in_vf scale (vf01)
	in_vf.xy vf02
	--endenter
	mul vf20, vf02, scale
	--exit
	out_vf vf20
	--endexit
;---
	mul[E] vf20, vf02, vf01	nop
	nop			nop
;=== a source may write the labels of its name itself
	.name demo
	.global demo_CodeStart, demo_CodeEnd
	--enter
	--endenter
demo_CodeStart:
	xgkick vi02
	--exit
	--endexit
demo_CodeEnd:
	.word demo_CodeEnd - demo_CodeStart
;---
	nop	xgkick vi02
	nop[E]	nop
	nop	nop
	nop	nop
	.word 32
;=== each name after an exit starts a program
	.name first
	iaddiu vi02, vi00, 1
	--exit
	--endexit
	.name second
	.name other
	iaddiu vi02, vi00, 2
	.word first_CodeEnd, second_CodeStart, other_CodeEnd
;---
	nop[E]	iaddiu vi02, vi00, 1
	nop	nop
	nop[E]	iaddiu vi02, vi00, 2
	nop	nop
	.word 16, 16, 32
;=== letter case need not match
	--enter
	--endenter
	iaddiu count, vi00, 3
Again:	isubiu Count, COUNT, 1
	ibne count, vi00, again
;---
	nop	iaddiu vi01, vi00, 3
again:	nop	isubiu vi01, vi01, 1
	nop	nop
	nop	ibne vi01, vi00, again
	nop	nop
	nop[E]	nop
	nop	nop
;=== two spellings that each stand alone are two names
	--enter
	--endenter
	lq m, 0(vi00)
	lq M, 1(vi00)
	sq m, 2(vi00)			; warning: `m` and `M` are two names here
	sq M, 3(vi00)
;=== hand-paired code keeps its pairs, and its names get registers
	iaddiu n, vi00, 4
	.vsm
top:	add sum, vf05, vf05	lq v, 0(n):in
	nop			ibne n, vi00, top
	nop			isubiu n, n, 1
	nop			div q, v[x], sum[y]
	nop			b done
	nop			nop
	.endvsm
done:	mul vf05, vf05, q
;---
	nop			iaddiu vi01, vi00, 4
top:	add vf01, vf05, vf05	lq vf02, 0(vi01)
	nop			ibne vi01, vi00, top
	nop			isubiu vi01, vi01, 1
	nop			div q, vf02x, vf01y
	nop			b done
	nop			nop
done:	.rept 4
	nop			nop
	.endr
	mulq[E] vf05, vf05, q	nop
	nop			nop
;=== faults in hand-paired code
	.vsm
	nop				; error: lower instruction is missing
	lq a, 0(vi00) nop		; error: other half
back:	nop b back
	.endvsm				; error: needs a pair for its delay slot
;=== a refused half leaves no constant behind
	.vsm
	lq a, 4(vi00) nop		; error: other half
	.endvsm
;=== nor does a branch that is refused
	.vsm
again:	nop b again
	nop b again			; error: another's delay slot
	nop nop
	.endvsm
;=== a tag belongs on an address or a jump
	iaddiu sp, vi00, there
	sqd vf01, (--sp):stack
	ilwr.x n, (sp):stack
	add vf01, vf01, vf01:stack	; error: takes a tag
	jr n:there:nowhere		; error: `nowhere` is not defined
there:
;=== a field is caught that only its own old value reaches
	lq.xyz colour, 0(vi00)
	ftoi0 colour, colour		; warning: `colour[w]` is read but never written
	sq colour, 1(vi00)
	lq a, 2(vi00)
	mul.xy acc, a, a
	madd.xyz b, a, a		; warning: `acc[z]` is read but never written
	mul.xyz b, b, q			; warning: `q` is read but never written
	sq.xyz b, 3(vi00)
;=== what one entry prepares, or is declared, counts as written
	.global draw
	--enter
	in_hw_q q
	--endenter
	lq scale, 0(vi00)
	--exit
	--endexit
draw:	sub zero, zero, zero
	mul a, scale, q
	sq a, 1(vi00)
	sq zero, 2(vi00)
;=== when registers run out in the source's order, another is tried
	.init_vf vf01-vf02
	lq a, 0(vi00)
	lq b, 1(vi00)
	lq c, 2(vi00)
	lq d, 3(vi00)
	add a, a, b
	add a, a, c
	add a, a, d
	sq a, 4(vi00)
