//go:build !purego

#include "go_asm.h"
#include "textflag.h"

#define ENTRY    AX
#define TEMP     BX
#define LENGTH   CX
#define DISTANCE DX
#define IN       SI
#define OUT      DI
#define BITS     R8
#define COUNT    R9  // only the low byte is right, since whole entries are subtracted
#define TABLES   R10
#define INLIMIT  R11
#define OUTLIMIT R12
#define START    R13
#define PATTERNS R14
#define MASK     R15

// Afterwards COUNT is at least 56, and all 64 of BITS are true. So the next
// entry can be loaded before the next refill, which then costs no time.
#define REFILL \
	SHLXQ COUNT, (IN), TEMP \
	ORQ   TEMP, BITS \
	MOVL  COUNT, TEMP \
	NOTL  TEMP \
	ANDL  $56, TEMP \
	SHRL  $3, TEMP \
	ADDQ  TEMP, IN \
	ORL   $56, COUNT

#define LOOKUP \
	ANDNQ BITS, MASK, TEMP \
	MOVL  (TABLES)(TEMP*4), ENTRY

#define LITERALS \
	SHRXQ   ENTRY, BITS, BITS \
	SUBL    ENTRY, COUNT \
	MOVBLZX AH, LENGTH \
	SHRL    $16, ENTRY \
	MOVW    ENTRY, (OUT) \
	ADDQ    LENGTH, OUT \
	LOOKUP

// Takes a code and its extra bits, and leaves their value in result.
#define NUMBER(result) \
	BZHIQ   ENTRY, BITS, result \
	SHRXQ   ENTRY, BITS, BITS \
	SUBL    ENTRY, COUNT \
	MOVBLZX AH, TEMP \
	SHRXQ   TEMP, result, result \
	SHRL    $16, ENTRY \
	ADDQ    ENTRY, result

// Replaces ENTRY with one from its subtable, or jumps to none.
#define FOLLOW(table, width, none) \
	MOVBLZX AH, DISTANCE \
	ANDL    $63, DISTANCE \
	JZ      none \
	MOVQ    BITS, TEMP \
	SHRQ    $width, TEMP \
	BZHIQ   DISTANCE, TEMP, TEMP \
	SHRL    $16, ENTRY \
	ADDQ    ENTRY, TEMP \
	MOVL    table(TABLES)(TEMP*4), ENTRY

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
	MOVQ $-(1<<const_literalBits), MASK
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

refillForMatch:
	REFILL

match:
	TESTL $const_special, ENTRY
	JNZ   longLiteralCode

length:
	NUMBER(LENGTH)
	MOVBLZX BITS, TEMP // distanceBits is 8
	MOVL    tables_distances(TABLES)(TEMP*4), ENTRY
	TESTL   $const_special, ENTRY
	JNZ     longDistanceCode

distance:
	NUMBER(DISTANCE)
	LOOKUP
	MOVQ OUT, TEMP
	SUBQ START, TEMP
	CMPQ DISTANCE, TEMP
	JA   badDistance

	// The first 16 bytes take no branch, whether or not the match overlaps itself.
	MOVL    $16, TEMP
	CMPL    DISTANCE, TEMP
	CMOVLCS DISTANCE, TEMP
	SHLL    $4, TEMP
	NEGQ    DISTANCE
	VMOVDQU (OUT)(DISTANCE*1), X0
	VPSHUFB (PATTERNS)(TEMP*1), X0, X0
	VMOVDQU X0, (OUT)
	CMPL    LENGTH, $16
	JA      longMatch
	ADDQ    LENGTH, OUT
	JMP     next

longMatch:
	ADDQ OUT, LENGTH // now the end
	CMPQ DISTANCE, $-16
	JGE  overlapping
	ADDQ $16, OUT

copy:
	VMOVDQU (OUT)(DISTANCE*1), X0
	VMOVDQU X0, (OUT)
	VMOVDQU 16(OUT)(DISTANCE*1), X0
	VMOVDQU X0, 16(OUT)
	ADDQ    $32, OUT
	CMPQ    OUT, LENGTH
	JB      copy
	MOVQ    LENGTH, OUT
	JMP     next

overlapping:
	LEAQ    ·strides(SB), TEMP
	SUBQ    DISTANCE, TEMP
	MOVBLZX (TEMP), TEMP

spread:
	VMOVDQU X0, (OUT)
	VMOVDQU X0, (OUT)(TEMP*1)
	LEAQ    (OUT)(TEMP*2), OUT
	CMPQ    OUT, LENGTH
	JB      spread
	MOVQ    LENGTH, OUT
	JMP     next

longLiteralCode:
	FOLLOW(tables_literals, const_literalBits, done)
	TESTL $const_special, ENTRY
	JNZ   done
	TESTL $const_notLiteral, ENTRY
	JNZ   length
	LITERALS
	JMP   next

longDistanceCode:
	FOLLOW(tables_distances, const_distanceBits, badDistance)
	TESTL $const_special, ENTRY
	JZ    distance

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
