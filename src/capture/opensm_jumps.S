/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Each symbol of opensm_symbols.h jumps through its slot. A slot starts at a stub that saves
 * the argument registers, has opensm_resolve() fill the slot, and goes on to the result.
 */
#include "capture/opensm_symbols.h"

#if defined(__x86_64__)

.macro jump name
	endbr64
	jmp *slot_\name(%rip)
first_\name:
	endbr64
	lea slot_\name(%rip), %r11
	jmp resolve
.endm

	.text
resolve:
	.cfi_startproc
	.irp register, rax, rdi, rsi, rdx, rcx, r8, r9
	push %\register
	.cfi_adjust_cfa_offset 8
	.endr
	sub $128, %rsp
	.cfi_adjust_cfa_offset 128
	.irp n, 0, 1, 2, 3, 4, 5, 6, 7
	movups %xmm\n, \n * 16(%rsp)
	.endr
	mov %r11, %rdi
	call opensm_resolve
	mov %rax, %r11
	.irp n, 0, 1, 2, 3, 4, 5, 6, 7
	movups \n * 16(%rsp), %xmm\n
	.endr
	add $128, %rsp
	.cfi_adjust_cfa_offset -128
	.irp register, r9, r8, rcx, rdx, rsi, rdi, rax
	pop %\register
	.cfi_adjust_cfa_offset -8
	.endr
	jmp *%r11
	.cfi_endproc

#elif defined(__aarch64__)

.macro jump name
	adrp x16, slot_\name
	ldr x16, [x16, :lo12:slot_\name]
	br x16
first_\name:
	adrp x17, slot_\name
	add x17, x17, :lo12:slot_\name
	b resolve
.endm

	.text
resolve:
	stp x29, x30, [sp, #-208]!
	mov x29, sp
	stp x0, x1, [sp, #16]
	stp x2, x3, [sp, #32]
	stp x4, x5, [sp, #48]
	stp x6, x7, [sp, #64]
	stp q0, q1, [sp, #80]
	stp q2, q3, [sp, #112]
	stp q4, q5, [sp, #144]
	stp q6, q7, [sp, #176]
	mov x0, x17
	bl opensm_resolve
	mov x16, x0
	ldp q6, q7, [sp, #176]
	ldp q4, q5, [sp, #144]
	ldp q2, q3, [sp, #112]
	ldp q0, q1, [sp, #80]
	ldp x6, x7, [sp, #64]
	ldp x4, x5, [sp, #48]
	ldp x2, x3, [sp, #32]
	ldp x0, x1, [sp, #16]
	ldp x29, x30, [sp], #208
	br x16

#endif

/* The slot is a struct opensm_slot. */
.macro interpose name
	.text
	.balign 16
	.globl \name
	.type \name, %function
\name:
	jump \name
	.size \name, . - \name

	.section .rodata
name_\name:
	.asciz "\name"

	.data
	.balign 8
	.globl slot_\name
	.hidden slot_\name
slot_\name:
	.quad first_\name, 0, take_\name, name_\name
.endm

#define INTERPOSE(name) interpose name;
OPENSM_SYMBOLS(INTERPOSE)

	.section .note.GNU-stack, "", %progbits
