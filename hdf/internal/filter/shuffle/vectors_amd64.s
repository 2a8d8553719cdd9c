//go:build !purego

#include "textflag.h"

// In each kernel DI is dst, SI is src, DX is the stride, and CX counts columns down.
#define STRIDES \
	LEAQ (DX)(DX*2), BX \
	LEAQ (SI)(DX*4), AX

#define LOAD4(from, a, b, c, d) \
	VMOVDQU (from), a \
	VMOVDQU (from)(DX*1), b \
	VMOVDQU (from)(DX*2), c \
	VMOVDQU (from)(BX*1), d

// Each ZIP alternates the elements of a and b, within each half of the vectors.
#define ZIP8(a, b, low, high) \
	VPUNPCKLBW b, a, low \
	VPUNPCKHBW b, a, high

#define ZIP16(a, b, low, high) \
	VPUNPCKLWD b, a, low \
	VPUNPCKHWD b, a, high

#define ZIP32(a, b, low, high) \
	VPUNPCKLDQ b, a, low \
	VPUNPCKHDQ b, a, high

// Stores the low halves of a and b at one offset, and the high halves at another.
#define STORE(a, b, low, high) \
	VPERM2I128 $0x20, b, a, Y12 \
	VMOVDQU    Y12, low(DI) \
	VPERM2I128 $0x31, b, a, Y12 \
	VMOVDQU    Y12, high(DI)

// Interleaves the bytes of a to d, in place.
#define ZIP4WAYS(a, b, c, d) \
	ZIP8(a, b, Y8, Y9) \
	ZIP8(c, d, Y10, Y11) \
	ZIP16(Y8, Y10, a, b) \
	ZIP16(Y9, Y11, c, d)

// Interleaves the bytes of Y0 to Y7 into dst.
#define STORE8WAYS \
	ZIP4WAYS(Y0, Y1, Y2, Y3) \
	ZIP4WAYS(Y4, Y5, Y6, Y7) \
	ZIP32(Y0, Y4, Y8, Y9) \
	STORE(Y8, Y9, 0, 128) \
	ZIP32(Y1, Y5, Y8, Y9) \
	STORE(Y8, Y9, 32, 160) \
	ZIP32(Y2, Y6, Y8, Y9) \
	STORE(Y8, Y9, 64, 192) \
	ZIP32(Y3, Y7, Y8, Y9) \
	STORE(Y8, Y9, 96, 224)

#define REPEAT(rows) \
	ADDQ $32, SI \
	ADDQ $(32*rows), DI \
	SUBQ $32, CX \
	JNZ  step \
	VZEROUPPER

// func interleave2(dst, src *byte, stride, n int)
TEXT ·interleave2(SB), NOSPLIT, $0-32
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ stride+16(FP), DX
	MOVQ n+24(FP), CX

step:
	VMOVDQU (SI), Y0
	VMOVDQU (SI)(DX*1), Y1
	ZIP8(Y0, Y1, Y2, Y3)
	STORE(Y2, Y3, 0, 32)
	REPEAT(2)
	RET

// func interleave4(dst, src *byte, stride, n int)
TEXT ·interleave4(SB), NOSPLIT, $0-32
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ stride+16(FP), DX
	MOVQ n+24(FP), CX

step:
	STRIDES
	LOAD4(SI, Y0, Y1, Y2, Y3)
	ZIP4WAYS(Y0, Y1, Y2, Y3)
	STORE(Y0, Y1, 0, 64)
	STORE(Y2, Y3, 32, 96)
	REPEAT(4)
	RET

// func interleave8(dst, src *byte, stride, n int)
TEXT ·interleave8(SB), NOSPLIT, $0-32
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ stride+16(FP), DX
	MOVQ n+24(FP), CX

step:
	STRIDES
	LOAD4(SI, Y0, Y1, Y2, Y3)
	LOAD4(AX, Y4, Y5, Y6, Y7)
	STORE8WAYS
	REPEAT(8)
	RET

// Exchanges the bits of b under mask with the bits of a that are distance higher.
#define SWAP(a, b, distance, mask) \
	VPSRLW $distance, a, Y8 \
	VPXOR  b, Y8, Y8 \
	VPAND  mask, Y8, Y8 \
	VPXOR  Y8, b, b \
	VPSLLW $distance, Y8, Y8 \
	VPXOR  Y8, a, a

DATA masks<>+0(SB)/4, $0x000f3355
GLOBL masks<>(SB), RODATA|NOPTR, $4

// Transposes 32 squares of 8 × 8 bits at once, with a row of each in each register.
//
// func transposeBits(dst, src *byte, stride, n int)
TEXT ·transposeBits(SB), NOSPLIT, $0-32
	MOVQ         dst+0(FP), DI
	MOVQ         src+8(FP), SI
	MOVQ         stride+16(FP), DX
	MOVQ         n+24(FP), CX
	VPBROADCASTB masks<>+0(SB), Y13
	VPBROADCASTB masks<>+1(SB), Y14
	VPBROADCASTB masks<>+2(SB), Y15

step:
	STRIDES
	LOAD4(SI, Y0, Y1, Y2, Y3)
	LOAD4(AX, Y4, Y5, Y6, Y7)
	SWAP(Y0, Y1, 1, Y13)
	SWAP(Y2, Y3, 1, Y13)
	SWAP(Y4, Y5, 1, Y13)
	SWAP(Y6, Y7, 1, Y13)
	SWAP(Y0, Y2, 2, Y14)
	SWAP(Y1, Y3, 2, Y14)
	SWAP(Y4, Y6, 2, Y14)
	SWAP(Y5, Y7, 2, Y14)
	SWAP(Y0, Y4, 4, Y15)
	SWAP(Y1, Y5, 4, Y15)
	SWAP(Y2, Y6, 4, Y15)
	SWAP(Y3, Y7, 4, Y15)
	STORE8WAYS
	REPEAT(8)
	RET
