; RUN: kiln-opt legalize-integers %s | FileCheck %s

; CHECK-LABEL: @promotes(
; CHECK-NOT: i24
; CHECK: load i16
; CHECK: load i8
; CHECK: add i64
; CHECK: and i64 {{.*}}, 16777215
; CHECK: store i16
; CHECK: store i8
; CHECK-NOT: i24
define void @promotes(ptr %p) {
  %a = load i24, ptr %p
  %sum = add i24 %a, 1
  store i24 %sum, ptr %p
  ret void
}

; The builder folds constants, so these show the arithmetic.
; CHECK-LABEL: @carries(
; CHECK: store i64 0,
; CHECK: store i64 1,
define void @carries(ptr %p) {
  %sum = add i128 18446744073709551615, 1
  store i128 %sum, ptr %p
  ret void
}

; CHECK-LABEL: @shifts_the_sign_in(
; CHECK: store i64 -2,
; CHECK: store i64 -1,
define void @shifts_the_sign_in(ptr %p) {
  %shifted = ashr i128 -73786976294838206464, 65 ; Of -4 * 2^64.
  store i128 %shifted, ptr %p
  ret void
}

; CHECK-LABEL: @legal(
; CHECK-NEXT: ; unchanged
define i1 @legal(i16 %a) {
  %wide = zext i16 %a to i64
  %zero = icmp eq i64 %wide, 0
  ret i1 %zero
}
