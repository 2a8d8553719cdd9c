//go:build !purego

#include "go_asm.h"
#include "textflag.h"
#include "stream_amd64.h"

// The second stream. It swaps places with the first for a match, and its entry
// waits on the stack meanwhile, since DISTANCE needs the register.
#define ENTRY2  DX
#define IN2     R11
#define OUT2    R12
#define BITS2   R13
#define COUNT2  R14
#define TABLES2 R15

// A stream's tables lie within its decoder.
#define FIELD(name, tables) (name-decoder_dynamic)(tables)

#define START    FIELD(decoder_dst, TABLES)
#define PATTERNS patterns-8(SP)

// Turns a decoder's offsets into addresses.
#define LOAD(in, out, bits, count, tables) \
	ADDQ $decoder_dynamic, tables \
	MOVQ FIELD(decoder_src, tables), in \
	MOVQ FIELD(decoder_dst, tables), out \
	ADDQ in, FIELD(decoder_inLimit, tables) \
	ADDQ out, FIELD(decoder_outLimit, tables) \
	ADDQ FIELD(decoder_in, tables), in \
	ADDQ FIELD(decoder_out, tables), out \
	MOVQ FIELD(decoder_bits, tables), bits \
	MOVQ FIELD(decoder_count, tables), count \
	REFILL_OF(in, bits, count)

#define STORE(in, out, bits, count, tables) \
	SUBQ FIELD(decoder_src, tables), in \
	SUBQ FIELD(decoder_dst, tables), out \
	ANDL $63, count \
	MOVQ in, FIELD(decoder_in, tables) \
	MOVQ out, FIELD(decoder_out, tables) \
	MOVQ bits, FIELD(decoder_bits, tables) \
	MOVQ count, FIELD(decoder_count, tables)

#define WITHIN_LIMITS(in, out, tables) \
	CMPQ in, FIELD(decoder_inLimit, tables) \
	JAE  done \
	CMPQ out, FIELD(decoder_outLimit, tables) \
	JAE  done

#define BOTH_LITERALS \
	TESTL $const_notLiteral, ENTRY \
	JNZ   first \
	LITERALS \
	TESTL $const_notLiteral, ENTRY2 \
	JNZ   second \
	LITERALS_OF(ENTRY2, DH, OUT2, BITS2, COUNT2, TABLES2)

#define SWAP(a, b) \
	MOVQ a, TEMP \
	MOVQ b, a \
	MOVQ TEMP, b

// func pairLoopBMI2(a, b *decoder) bool
TEXT ·pairLoopBMI2(SB), NOSPLIT, $16-17
	MOVQ a+0(FP), TABLES
	MOVQ b+8(FP), TABLES2
	LEAQ ·patterns(SB), TEMP
	MOVQ TEMP, PATTERNS
	MOVB $1, ret+16(FP)
	LOAD(IN, OUT, BITS, COUNT, TABLES)
	LOAD(IN2, OUT2, BITS2, COUNT2, TABLES2)
	LOOKUP
	LOOKUP_OF(ENTRY2, BITS2, TABLES2)
	JMP  literals

next:
	MOVQ entry-16(SP), ENTRY2
	PCALIGN $32

literals:
	WITHIN_LIMITS(IN, OUT, TABLES)
	WITHIN_LIMITS(IN2, OUT2, TABLES2)
	REFILL
	REFILL_OF(IN2, BITS2, COUNT2)
	BOTH_LITERALS
	BOTH_LITERALS
	BOTH_LITERALS
	BOTH_LITERALS
	JMP literals

second:
	SWAP(ENTRY, ENTRY2)
	SWAP(IN, IN2)
	SWAP(OUT, OUT2)
	SWAP(BITS, BITS2)
	SWAP(COUNT, COUNT2)
	SWAP(TABLES, TABLES2)

first:
	MOVQ ENTRY2, entry-16(SP)

#include "match_amd64.h"

badDistance:
	MOVB $0, ret+16(FP)

done:
	STORE(IN, OUT, BITS, COUNT, TABLES)
	STORE(IN2, OUT2, BITS2, COUNT2, TABLES2)
	RET
