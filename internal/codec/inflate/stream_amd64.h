// The registers of the stream that a fast loop decodes, and its steps.

#define ENTRY    AX
#define TEMP     BX
#define LENGTH   CX
#define DISTANCE DX
#define IN       SI
#define OUT      DI
#define BITS     R8
#define COUNT    R9  // only the low byte is right, since whole entries are subtracted
#define TABLES   R10

// Afterwards COUNT is at least 56, and all 64 of BITS are true. So the next
// entry can be loaded before the next refill, which then costs no time.
#define REFILL_OF(in, bits, count) \
	SHLXQ count, (in), TEMP \
	ORQ   TEMP, bits \
	MOVL  count, TEMP \
	NOTL  TEMP \
	ANDL  $56, TEMP \
	SHRL  $3, TEMP \
	ADDQ  TEMP, in \
	ORL   $56, count

#define LOOKUP_OF(entry, bits, tables) \
	MOVL bits, TEMP \
	ANDL $((1<<const_literalBits)-1), TEMP \
	MOVL (tables)(TEMP*4), entry

// high is the second byte of entry.
#define LITERALS_OF(entry, high, out, bits, count, tables) \
	SHRXQ   entry, bits, bits \
	SUBL    entry, count \
	MOVBLZX high, LENGTH \
	SHRL    $16, entry \
	MOVW    entry, (out) \
	ADDQ    LENGTH, out \
	LOOKUP_OF(entry, bits, tables)

#define REFILL   REFILL_OF(IN, BITS, COUNT)
#define LOOKUP   LOOKUP_OF(ENTRY, BITS, TABLES)
#define LITERALS LITERALS_OF(ENTRY, AH, OUT, BITS, COUNT, TABLES)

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
