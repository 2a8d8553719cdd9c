//go:build !purego

#include "textflag.h"

// func operateAVX2(results *float64, left unsafe.Pointer, right *float64, n, size, operator int)
TEXT ·operateAVX2(SB), NOSPLIT, $0-48
	MOVQ results+0(FP), DI
	MOVQ left+8(FP), SI
	MOVQ right+16(FP), DX
	MOVQ n+24(FP), CX
	MOVQ size+32(FP), R8
	MOVQ operator+40(FP), R9
	MOVQ $0x7ff8000000000000, AX
	VMOVQ AX, X13
	VBROADCASTSD X13, Y13 // NumPy's NaN
	VXORPD Y14, Y14, Y14

step:
	PREFETCHT0 1024(DI)
	CMPQ R8, $4
	JEQ  singles
	JGT  doubles
	VPMOVZXWD (SI), X0
	VPMOVZXWD 8(SI), X1
	VCVTDQ2PD X0, Y0
	VCVTDQ2PD X1, Y1

loaded:
	VMOVUPD (DX), Y2
	VMOVUPD 32(DX), Y3
	CMPQ R9, $'-'
	JNE  other
	VSUBPD Y2, Y0, Y0
	VSUBPD Y3, Y1, Y1

store:
	VMOVUPD Y0, (DI)
	VMOVUPD Y1, 32(DI)
	LEAQ (SI)(R8*8), SI
	ADDQ $64, DX
	ADDQ $64, DI
	SUBQ $8, CX
	JNZ  step
	VZEROUPPER
	RET

singles:
	VCVTPS2PD (SI), Y0
	VCVTPS2PD 16(SI), Y1
	JMP loaded

doubles:
	VMOVUPD (SI), Y0
	VMOVUPD 32(SI), Y1
	JMP loaded

other:
	CMPQ R9, $'+'
	JEQ  plus
	CMPQ R9, $'*'
	JEQ  times
	VDIVPD Y2, Y0, Y0
	VDIVPD Y3, Y1, Y1
	VCMPPD $0, Y14, Y2, Y2 // equal to zero
	VCMPPD $0, Y14, Y3, Y3
	VBLENDVPD Y2, Y13, Y0, Y0
	VBLENDVPD Y3, Y13, Y1, Y1
	JMP store

plus:
	VADDPD Y2, Y0, Y0
	VADDPD Y3, Y1, Y1
	JMP store

times:
	VMULPD Y2, Y0, Y0
	VMULPD Y3, Y1, Y1
	JMP store
