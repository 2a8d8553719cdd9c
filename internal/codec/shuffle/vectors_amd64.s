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

#define TRANSPOSE \
	SWAP(Y0, Y1, 1, Y13) \
	SWAP(Y2, Y3, 1, Y13) \
	SWAP(Y4, Y5, 1, Y13) \
	SWAP(Y6, Y7, 1, Y13) \
	SWAP(Y0, Y2, 2, Y14) \
	SWAP(Y1, Y3, 2, Y14) \
	SWAP(Y4, Y6, 2, Y14) \
	SWAP(Y5, Y7, 2, Y14) \
	SWAP(Y0, Y4, 4, Y15) \
	SWAP(Y1, Y5, 4, Y15) \
	SWAP(Y2, Y6, 4, Y15) \
	SWAP(Y3, Y7, 4, Y15)

#define LOAD_MASKS \
	VPBROADCASTB masks<>+0(SB), Y13 \
	VPBROADCASTB masks<>+1(SB), Y14 \
	VPBROADCASTB masks<>+2(SB), Y15

DATA masks<>+0(SB)/4, $0x000f3355
GLOBL masks<>(SB), RODATA|NOPTR, $4

// Transposes 32 squares of 8 × 8 bits at once, with a row of each in each register.
//
// func transposeBits(dst, src *byte, stride, n int)
TEXT ·transposeBits(SB), NOSPLIT, $0-32
	MOVQ dst+0(FP), DI
	MOVQ src+8(FP), SI
	MOVQ stride+16(FP), DX
	MOVQ n+24(FP), CX
	LOAD_MASKS

step:
	STRIDES
	LOAD4(SI, Y0, Y1, Y2, Y3)
	LOAD4(AX, Y4, Y5, Y6, Y7)
	TRANSPOSE
	STORE8WAYS
	REPEAT(8)
	RET

// Loads four rows into the low halves of the vectors, and four others into the high halves.
#define LOAD_HALVES(low, high, xa, xb, xc, xd, a, b, c, d) \
	LOAD4(low, xa, xb, xc, xd) \
	VINSERTI128 $1, (high), a, a \
	VINSERTI128 $1, (high)(DX*1), b, b \
	VINSERTI128 $1, (high)(DX*2), c, c \
	VINSERTI128 $1, (high)(BX*1), d, d

// Alternates the bytes of a vector's halves.
#define STORE_WORDS(from, at) \
	VPERMQ  $0xd8, from, from \
	VPSHUFB Y12, from, from \
	VMOVDQU from, at(DI)

#define STORE_ZIPPED(a, b, at) \
	ZIP32(a, b, Y8, Y9) \
	STORE_WORDS(Y8, at) \
	STORE_WORDS(Y9, (at+32))

DATA alternate<>+0(SB)/8, $0x0b030a0209010800
DATA alternate<>+8(SB)/8, $0x0f070e060d050c04
GLOBL alternate<>(SB), RODATA|NOPTR, $16

// transposeBits and interleave2 in one pass: low bytes are in the low half of each register.
// The stores, which wait for memory, then overlap the arithmetic.
//
// func transposeBits2(dst, src *byte, stride, n int)
TEXT ·transposeBits2(SB), NOSPLIT, $0-32
	MOVQ           dst+0(FP), DI
	MOVQ           src+8(FP), SI
	MOVQ           stride+16(FP), DX
	MOVQ           n+24(FP), CX
	VBROADCASTI128 alternate<>(SB), Y12
	LOAD_MASKS

step:
	STRIDES
	LEAQ (SI)(DX*8), R8
	LEAQ (AX)(DX*8), R9
	LOAD_HALVES(SI, R8, X0, X1, X2, X3, Y0, Y1, Y2, Y3)
	LOAD_HALVES(AX, R9, X4, X5, X6, X7, Y4, Y5, Y6, Y7)
	TRANSPOSE
	ZIP4WAYS(Y0, Y1, Y2, Y3)
	ZIP4WAYS(Y4, Y5, Y6, Y7)
	STORE_ZIPPED(Y0, Y4, 0)
	STORE_ZIPPED(Y1, Y5, 64)
	STORE_ZIPPED(Y2, Y6, 128)
	STORE_ZIPPED(Y3, Y7, 192)
	ADDQ $16, SI
	ADDQ $256, DI
	SUBQ $16, CX
	JNZ  step
	VZEROUPPER
	RET
