; RUN: kiln-opt clean %s | FileCheck %s

; CHECK-LABEL: @common_and_dead(
; CHECK: %a = add i32 %x, %y
; CHECK-NEXT: %product = mul i32 %a, %a
; CHECK-NEXT: ret i32 %product
define i32 @common_and_dead(i32 %x, i32 %y) {
  %a = add i32 %x, %y
  %dead = sub i32 %x, %y
  br label %next
next:
  %b = add i32 %x, %y
  %product = mul i32 %a, %b
  ret i32 %product
}

; SROA would make an i24 of this.
; CHECK-LABEL: @makes_no_new_type(
; CHECK-NEXT: ; unchanged
define i8 @makes_no_new_type(i16 %x) {
  %bytes = alloca [3 x i8], align 2
  store i16 %x, ptr %bytes
  %first = load i8, ptr %bytes
  ret i8 %first
}
