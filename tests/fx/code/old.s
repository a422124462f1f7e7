@ Sound code in the manner of GCC 2.9's C++: a method with its values in high registers and on the
@ stack, field offsets added to the base first, calls through a lone `bx`, a second wrapper, a jump
@ table, and no range check. The driver's functions are their documented first bytes and no more.
        .thumb
        .macro  caller number
        ldr     r0, [r4]
        mov     r1, #\number
        mov     r2, #0x80
        lsl     r2, #1
        bl      play
        b       done
        .endm

        .global boot
        .thumb_func
boot:   push    {r4, lr}
        ldr     r4, =0x03000100
        cmp     r0, #5
        bhi     done
        lsl     r0, #2
        ldr     r1, =cases
        add     r0, r1
        ldr     r0, [r0]
        mov     pc, r0
        .pool
cases:  .word   0f, 1f, 2f, 3f, 4f, 5f
0:      caller  4
1:      caller  17
2:      caller  29
3:      caller  40
4:      caller  52
5:      caller  58
done:   pop     {r4}
        pop     {r0}
        bx      r0

        .align  2
        .thumb_func
play:   push    {r4-r7, lr}
        mov     r7, r10
        mov     r6, r9
        mov     r5, r8
        push    {r5-r7}
        sub     sp, #8
        add     r5, r0, #0
        lsl     r1, #16
        lsr     r1, #16
        mov     r10, r1
        str     r2, [sp]
        ldr     r0, =table
        mov     r9, r0
        lsl     r0, r1, #1
        add     r0, r10
        lsl     r7, r0, #2
        mov     r1, r9
        add     r0, r7, r1
        ldr     r0, [r0]
        mov     r8, r0
        cmp     r0, #0
        beq     9f
        mov     r0, r9
        add     r0, #4
        add     r0, r7, r0
        ldr     r2, [r0]
        str     r2, [sp, #4]
        ldr     r1, [r5, #0x10]
        mov     r3, #1
        neg     r3, r3
        mov     r0, r8
        ldr     r4, =fx_ex
        bl      call_via_r4
        add     r6, r0, #0
        mov     r3, #1
        neg     r3, r3
        cmp     r6, r3
        bne     8f
        mov     r1, #1
        ldr     r0, [r5, #0x10]
        eor     r1, r0
        ldr     r2, [sp, #4]
        mov     r0, r8
        bl      call_via_r4
        add     r6, r0, #0
        cmp     r6, #0
        blt     9f
8:      mov     r0, r9
        add     r0, #8
        add     r0, r7, r0
        ldr     r1, [r0]
        ldr     r0, [r5, #0x2C]
        mul     r0, r1
        ldr     r2, [sp]
        add     r1, r0, #0
        mul     r1, r2
        lsr     r1, #16
        add     r0, r6, #0
        bl      volume
9:      add     sp, #8
        pop     {r3-r5}
        mov     r8, r3
        mov     r9, r4
        mov     r10, r5
        pop     {r4-r7}
        pop     {r0}
        bx      r0
        .pool

@ The row's number is a field, and the call goes through a veneer in ARM code.
        .thumb_func
ambient: push   {lr}
        ldr     r1, [r0, #0x3C]
        ldr     r2, =table
        lsl     r0, r1, #1
        add     r0, r1
        lsl     r0, #2
        add     r0, r2
        ldr     r0, [r0]
        mov     r3, #1
        neg     r3, r3
        mov     r1, #2
        mov     r2, #0
        bl      veneer
        pop     {r0}
        bx      r0
        .pool

        .thumb_func
call_via_r4: bx r4
        .align  2
        .thumb_func
veneer: bx      pc
        nop
        .arm
        ldr     ip, =fx_ex
        bx      ip
        .pool

        .thumb
        .thumb_func
fx:     .byte   0xF0, 0xB5, 0x07, 0x1C, 0x29, 0x4C, 0x00, 0x23, 0x29, 0x4A, 0x10, 0x68, 0x01, 0x69
        pop     {r4-r7, pc}
        .space  0xA4
        .thumb_func
fx_ex:  .byte   0xF0, 0xB5, 0x47, 0x46, 0x80, 0xB4, 0x80, 0x46, 0x16, 0x1C, 0x1F, 0x1C, 0x01, 0x25
        .byte   0x6D, 0x42, 0x34, 0x1C, 0x2B, 0x1C
        add     sp, #4
        pop     {r4-r7, pc}
        .thumb_func
volume: bx      lr

        .section .table, "a"
table:
        .irp    n, 5,6,7,41,2,2,33,34,35,60,12,13,71,1,19,20,21,48,49,7,55,56,9,10,11,64,65,66,27,28,3,44,45,46,33,15,16,69,70,37,38,23,24,25,52,53,12,30,31,58,59,62,17,42,43,72,50,4,39,67
        .word   \n, \n % 3 * 100 - 100, 128 + \n % 4 * 32
        .endr
        .rept   6
        .word   1, 2, 3
        .endr
