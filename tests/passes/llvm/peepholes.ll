; RUN: kiln-opt peepholes %s | FileCheck %s

; CHECK-LABEL: @unpacks_a_pair(
; CHECK: %sum = add i32 %x, %y
define i32 @unpacks_a_pair(i32 %x, i32 %y) {
  %low = zext i32 %x to i64
  %wide = zext i32 %y to i64
  %high = shl i64 %wide, 32
  %pair = or i64 %low, %high
  %first = trunc i64 %pair to i32
  %shifted = lshr i64 %pair, 32
  %second = trunc i64 %shifted to i32
  %sum = add i32 %first, %second
  ret i32 %sum
}

; CHECK-LABEL: @joins_extensions(
; CHECK-NOT: freeze
; CHECK: [[WIDE:%.+]] = zext i8 %x to i64
; CHECK-NEXT: ret i64 [[WIDE]]
define i64 @joins_extensions(i8 %x) {
  %frozen = freeze i8 %x
  %word = zext i8 %frozen to i32
  %wide = sext i32 %word to i64
  ret i64 %wide
}

; CHECK-LABEL: @overlapping_bits(
; CHECK-NEXT: ; unchanged
define i32 @overlapping_bits(i64 %x, i64 %y) {
  %both = or i64 %x, %y
  %low = trunc i64 %both to i32
  ret i32 %low
}
