//go:build !purego

#include "textflag.h"

// func adlerAVX2(data []byte, weights *[64]byte, sums, earlier *[4]uint64, within *[8]uint32)
TEXT ·adlerAVX2(SB), NOSPLIT, $0-56
	MOVQ     data_base+0(FP), SI
	MOVQ     data_len+8(FP), CX
	MOVQ     weights+24(FP), AX
	VMOVDQU  (AX), Y8
	VMOVDQU  32(AX), Y9
	VPCMPEQW Y10, Y10, Y10
	VPSRLW   $15, Y10, Y10 // ones
	VPXOR    Y11, Y11, Y11 // zeros
	VPXOR    Y0, Y0, Y0    // sums
	VPXOR    Y1, Y1, Y1    // earlier
	VPXOR    Y2, Y2, Y2    // within

step:
	VMOVDQU    (SI), Y3
	VMOVDQU    32(SI), Y4
	VPADDQ     Y0, Y1, Y1
	VPSADBW    Y11, Y3, Y5
	VPSADBW    Y11, Y4, Y6
	VPADDQ     Y5, Y6, Y5
	VPADDQ     Y5, Y0, Y0
	VPMADDUBSW Y8, Y3, Y3  // at most 255 × (64 + 63), so it never saturates
	VPMADDUBSW Y9, Y4, Y4
	VPMADDWD   Y10, Y3, Y3
	VPMADDWD   Y10, Y4, Y4
	VPADDD     Y3, Y4, Y3
	VPADDD     Y3, Y2, Y2
	ADDQ       $64, SI
	SUBQ       $64, CX
	JNZ        step

	MOVQ    sums+32(FP), AX
	VMOVDQU Y0, (AX)
	MOVQ    earlier+40(FP), AX
	VMOVDQU Y1, (AX)
	MOVQ    within+48(FP), AX
	VMOVDQU Y2, (AX)
	VZEROUPPER
	RET

// Shuffles that widen the first and the second big-endian word of each four bytes.
DATA widen<>+0(SB)/8, $0x8080040580800001
DATA widen<>+8(SB)/8, $0x80800c0d80800809
DATA widen<>+16(SB)/8, $0x8080060780800203
DATA widen<>+24(SB)/8, $0x80800e0f80800a0b
GLOBL widen<>(SB), RODATA|NOPTR, $32

// func fletcherAVX2(data []byte, sums, running *[2][8]uint32)
TEXT ·fletcherAVX2(SB), NOSPLIT, $0-40
	MOVQ           data_base+0(FP), SI
	MOVQ           data_len+8(FP), CX
	VBROADCASTI128 widen<>+0(SB), Y8
	VBROADCASTI128 widen<>+16(SB), Y9
	VPXOR          Y0, Y0, Y0 // sums
	VPXOR          Y1, Y1, Y1
	VPXOR          Y2, Y2, Y2 // running
	VPXOR          Y3, Y3, Y3

step:
	VMOVDQU (SI), Y4
	VPSHUFB Y8, Y4, Y5
	VPSHUFB Y9, Y4, Y6
	VPADDD  Y5, Y0, Y0
	VPADDD  Y6, Y1, Y1
	VPADDD  Y0, Y2, Y2
	VPADDD  Y1, Y3, Y3
	ADDQ    $32, SI
	SUBQ    $32, CX
	JNZ     step

	MOVQ    sums+24(FP), AX
	VMOVDQU Y0, (AX)
	VMOVDQU Y1, 32(AX)
	MOVQ    running+32(FP), AX
	VMOVDQU Y2, (AX)
	VMOVDQU Y3, 32(AX)
	VZEROUPPER
	RET
