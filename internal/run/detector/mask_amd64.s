//go:build !purego

#include "textflag.h"

// FLAG has a word of 0 or 1 for each of the eight pixels from byte `at` on.
#define FLAG(at, to) \
	VPAND   at(SI), Y4, to; \
	VPMINUD Y5, to, to

// func flagAVX2(dst, mask *byte, n int, bits uint32)
TEXT ·flagAVX2(SB), NOSPLIT, $0-28
	MOVQ         dst+0(FP), DI
	MOVQ         mask+8(FP), SI
	MOVQ         n+16(FP), CX
	MOVL         bits+24(FP), AX
	VMOVD        AX, X4
	VPBROADCASTD X4, Y4
	VPCMPEQD     Y5, Y5, Y5
	VPSRLD       $31, Y5, Y5

	// Packing works within each half of a register, and this order of words undoes that.
	MOVQ      $0x0703060205010400, AX
	VMOVQ     AX, X6
	VPMOVZXBD X6, Y6

step:
	FLAG(0, Y0)
	FLAG(32, Y1)
	FLAG(64, Y2)
	FLAG(96, Y3)
	VPACKUSDW Y1, Y0, Y0
	VPACKUSDW Y3, Y2, Y2
	VPACKUSWB Y2, Y0, Y0
	VPERMD    Y0, Y6, Y0
	VMOVDQU   Y0, (DI)
	ADDQ      $128, SI
	ADDQ      $32, DI
	SUBQ      $32, CX
	JNZ       step
	VZEROUPPER
	RET
