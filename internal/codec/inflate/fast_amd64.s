//go:build !purego

#include "go_asm.h"
#include "textflag.h"
#include "stream_amd64.h"

#define INLIMIT  R11
#define OUTLIMIT R12
#define START    R13
#define PATTERNS R14

// func loopBMI2(d *decoder, t *tables, inLimit, outLimit int) bool
TEXT ·loopBMI2(SB), NOSPLIT, $0-33
	MOVQ d+0(FP), AX
	MOVQ t+8(FP), TABLES
	MOVQ inLimit+16(FP), INLIMIT
	MOVQ outLimit+24(FP), OUTLIMIT
	MOVQ decoder_src(AX), IN
	MOVQ decoder_dst(AX), START
	MOVQ decoder_out(AX), OUT
	MOVQ decoder_bits(AX), BITS
	MOVQ decoder_count(AX), COUNT
	ADDQ IN, INLIMIT
	ADDQ decoder_in(AX), IN
	ADDQ START, OUTLIMIT
	ADDQ START, OUT
	LEAQ ·patterns(SB), PATTERNS
	MOVB $1, ret+32(FP)
	REFILL
	LOOKUP
	PCALIGN $64

next:
	CMPQ  IN, INLIMIT
	JAE   done
	CMPQ  OUT, OUTLIMIT
	JAE   done
	REFILL
	TESTL $const_notLiteral, ENTRY
	JNZ   match
	LITERALS
	TESTL $const_notLiteral, ENTRY
	JNZ   refillForMatch
	LITERALS
	TESTL $const_notLiteral, ENTRY
	JNZ   refillForMatch
	LITERALS
	TESTL $const_notLiteral, ENTRY
	JNZ   refillForMatch
	LITERALS
	JMP   next

#include "match_amd64.h"

badDistance:
	MOVB $0, ret+32(FP)

done:
	MOVQ d+0(FP), AX
	SUBQ decoder_src(AX), IN
	SUBQ START, OUT
	ANDL $63, COUNT
	MOVQ IN, decoder_in(AX)
	MOVQ OUT, decoder_out(AX)
	MOVQ BITS, decoder_bits(AX)
	MOVQ COUNT, decoder_count(AX)
	RET
