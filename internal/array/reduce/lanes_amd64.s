//go:build !purego

#include "textflag.h"

// func sumAVX2(l *lanes, row unsafe.Pointer, n, size int)
TEXT ·sumAVX2(SB), NOSPLIT, $0-32
	MOVQ l+0(FP), DI
	MOVQ row+8(FP), SI
	MOVQ n+16(FP), CX
	MOVQ size+24(FP), R8
	VXORPD Y0, Y0, Y0 // sum
	VXORPD Y1, Y1, Y1 // lost
	VPXOR  Y2, Y2, Y2 // count

step:
	PREFETCHT0 1024(SI)
	CMPQ R8, $4
	JEQ  singles
	VMOVUPD (SI), Y3

loaded:
	// NaN becomes 0, and is not counted.
	VCMPPD $7, Y3, Y3, Y4
	VANDPD Y4, Y3, Y3
	VPSUBQ Y4, Y2, Y2

	// The steps of floatSum.plus.
	VADDPD  Y3, Y0, Y5
	VSUBPD  Y0, Y5, Y6
	VSUBPD  Y6, Y5, Y7
	VSUBPD  Y7, Y0, Y7
	VSUBPD  Y6, Y3, Y6
	VADDPD  Y6, Y7, Y7
	VADDPD  Y7, Y1, Y1
	VMOVAPD Y5, Y0

	LEAQ (SI)(R8*4), SI
	SUBQ $4, CX
	JNZ  step
	VMOVUPD Y0, (DI)
	VMOVUPD Y1, 32(DI)
	VMOVDQU Y2, 64(DI)
	VZEROUPPER
	RET

singles:
	VCVTPS2PD (SI), Y3
	JMP loaded
