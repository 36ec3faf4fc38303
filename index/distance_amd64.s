//go:build !purego

#include "go_asm.h"
#include "textflag.h"

// SQUARE adds to sum the squared differences between Y4 and eight lanes. The product is rounded before it is added.
#define SQUARE(offset, scratch, sum) \
	VSUBPS offset(SI)(AX*1), Y4, scratch \
	VMULPS scratch, scratch, scratch     \
	VADDPS scratch, sum, sum

// STORE writes eight distances and their keys.
#define STORE(offset, sum) \
	VMOVUPS sum, offset(R10)               \
	VADDPS  offset(R8), sum, sum           \
	VPSRLD  $(const_rowBits-1), sum, sum   \
	VPSLLD  $const_rowBits, sum, sum       \
	VPOR    offset(R9), sum, sum           \
	VMOVDQU sum, offset(R11)

// func scanAVX2(values [][Lanes]float32, cue []Cell, bias *[Lanes]float32, rows *[Lanes]uint32, distances *[Lanes]float32, keys *[Lanes]uint32)
TEXT ·scanAVX2(SB), NOSPLIT, $0-80
	MOVQ   values_base+0(FP), SI
	MOVQ   cue_base+24(FP), DI
	MOVQ   cue_len+32(FP), CX
	MOVQ   bias+48(FP), R8
	MOVQ   rows+56(FP), R9
	MOVQ   distances+64(FP), R10
	MOVQ   keys+72(FP), R11
	VXORPS Y0, Y0, Y0
	VXORPS Y1, Y1, Y1
	VXORPS Y2, Y2, Y2
	VXORPS Y3, Y3, Y3
	TESTQ  CX, CX
	JZ     store

cell:
	MOVL         Cell_Dimension(DI), AX
	SHLQ         $7, AX                 // a dimension takes 128 bytes
	VBROADCASTSS Cell_Value(DI), Y4
	SQUARE(0, Y5, Y0)
	SQUARE(32, Y6, Y1)
	SQUARE(64, Y7, Y2)
	SQUARE(96, Y8, Y3)
	ADDQ         $Cell__size, DI
	DECQ         CX
	JNZ          cell

store:
	STORE(0, Y0)
	STORE(32, Y1)
	STORE(64, Y2)
	STORE(96, Y3)
	VZEROUPPER
	RET

// LEAST keeps in least the smallest excess of eight keys over the floor. Y0 holds the floor's negative, so a key
// below the floor wraps round to a large excess.
#define LEAST(offset, scratch, least) \
	VPADDD  offset(AX), Y0, scratch \
	VPMINUD scratch, least, least

// func smallestAVX2(keys [][Lanes]uint32, from uint32, out []uint32)
TEXT ·smallestAVX2(SB), NOSPLIT, $0-56
	MOVQ         keys_base+0(FP), SI
	MOVQ         keys_len+8(FP), DX
	MOVL         from+24(FP), AX
	MOVQ         out_base+32(FP), DI
	MOVQ         out_len+40(FP), CX
	SHLQ         $7, DX
	ADDQ         SI, DX
	NEGL         AX
	VMOVD        AX, X0
	VPBROADCASTD X0, Y0
	VPCMPEQD     Y7, Y7, Y7 // all ones

key:
	MOVQ    SI, AX
	VMOVDQA Y7, Y1
	VMOVDQA Y7, Y2

block:
	LEAST(0, Y3, Y1)
	LEAST(32, Y4, Y2)
	LEAST(64, Y5, Y1)
	LEAST(96, Y6, Y2)
	ADDQ $128, AX
	CMPQ AX, DX
	JB   block

	// Spread the least excess over all lanes, and add the floor back.
	VPMINUD    Y2, Y1, Y1
	VPERM2I128 $1, Y1, Y1, Y2
	VPMINUD    Y2, Y1, Y1
	VPSHUFD    $0x4e, Y1, Y2
	VPMINUD    Y2, Y1, Y1
	VPSHUFD    $0xb1, Y1, Y2
	VPMINUD    Y2, Y1, Y1
	VPSUBD     Y0, Y1, Y1
	VMOVD      X1, (DI)
	VPXOR      Y7, Y1, Y0     // the next floor is key+1, whose negative is the key's complement
	ADDQ       $4, DI
	DECQ       CX
	JNZ        key
	VZEROUPPER
	RET
