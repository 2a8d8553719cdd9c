// The part of a fast loop that decodes a match, or a literal with a long code, from ENTRY.
// The loop defines START, where the output begins, and PATTERNS. It has the labels next,
// done and, right after this, badDistance.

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
	ADDQ    PATTERNS, TEMP
	NEGQ    DISTANCE
	VMOVDQU (OUT)(DISTANCE*1), X0
	VPSHUFB (TEMP), X0, X0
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
