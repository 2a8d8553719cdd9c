//go:build !purego

#include "textflag.h"

// FOUR_ROWS takes four pixels, from byte `at` on, of the lines at SI and R10, four lines each.
// It writes them as the four rows at `to`.
#define FOUR_ROWS(at, to) \
	VMOVDQU     at(SI), X0;                 \
	VMOVDQU     at(SI)(BX*1), X1;           \
	VMOVDQU     at(SI)(BX*2), X2;           \
	VMOVDQU     at(SI)(R9*1), X3;           \
	VINSERTI128 $1, at(R10), Y0, Y0;        \
	VINSERTI128 $1, at(R10)(BX*1), Y1, Y1;  \
	VINSERTI128 $1, at(R10)(BX*2), Y2, Y2;  \
	VINSERTI128 $1, at(R10)(R9*1), Y3, Y3;  \
	VPUNPCKLDQ  Y1, Y0, Y4;                 \
	VPUNPCKHDQ  Y1, Y0, Y5;                 \
	VPUNPCKLDQ  Y3, Y2, Y6;                 \
	VPUNPCKHDQ  Y3, Y2, Y7;                 \
	VPUNPCKLQDQ Y6, Y4, Y0;                 \
	VPUNPCKHQDQ Y6, Y4, Y1;                 \
	VPUNPCKLQDQ Y7, Y5, Y2;                 \
	VPUNPCKHQDQ Y7, Y5, Y3;                 \
	VMOVDQU     Y0, (to);                   \
	VMOVDQU     Y1, (to)(AX*1);             \
	VMOVDQU     Y2, (to)(AX*2);             \
	VMOVDQU     Y3, (to)(R8*1)

// func turnAVX2(dst, src *byte, rowPitch, pitch, width int64)
TEXT ·turnAVX2(SB), NOSPLIT, $0-40
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ rowPitch+16(FP), AX
	MOVQ pitch+24(FP), BX
	MOVQ width+32(FP), CX
	LEAQ (AX)(AX*2), R8
	LEAQ (BX)(BX*2), R9

square:
	LEAQ (SI)(BX*4), R10
	LEAQ (DI)(AX*4), R11
	FOUR_ROWS(0, DI)
	FOUR_ROWS(16, R11)
	LEAQ (SI)(BX*8), SI
	ADDQ $32, DI
	SUBQ $8, CX
	JG   square
	VZEROUPPER
	RET
