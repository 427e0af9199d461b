; RUN: kiln-opt lower-vectors %s | FileCheck %s

; CHECK-LABEL: @regroups(
; CHECK: [[LOW:%.+]] = zext i32 {{.*}} to i64
; CHECK: [[HIGH:%.+]] = shl i64 {{.*}}, 32
; CHECK-NEXT: or i64 [[LOW]], [[HIGH]]
define i64 @regroups(<2 x i32> %v) {
  %whole = bitcast <2 x i32> %v to i64
  ret i64 %whole
}

; CHECK-LABEL: @reduces(
; CHECK-NEXT: [[X:%.+]] = extractelement <2 x i32> %v, i64 0
; CHECK-NEXT: [[Y:%.+]] = extractelement <2 x i32> %v, i64 1
; CHECK-NEXT: add i32 [[X]], [[Y]]
define i32 @reduces(<2 x i32> %v) {
  %sum = call i32 @llvm.vector.reduce.add.v2i32(<2 x i32> %v)
  ret i32 %sum
}

; SSE's maximum gives its second operand if either is a NaN.
; CHECK-LABEL: @sse(
; CHECK: [[A:%.+]] = extractelement <2 x double> %a, i64 0
; CHECK: [[B:%.+]] = extractelement <2 x double> %b, i64 0
; CHECK: [[ABOVE:%.+]] = fcmp ogt double [[A]], [[B]]
; CHECK-NEXT: select i1 [[ABOVE]], double [[A]], double [[B]]
define <2 x double> @sse(<2 x double> %a, <2 x double> %b) {
  %larger = call <2 x double> @llvm.x86.sse2.max.pd(<2 x double> %a, <2 x double> %b)
  ret <2 x double> %larger
}

; CHECK-LABEL: @left_to_the_scalarizer(
; CHECK-NEXT: ; unchanged
define <2 x float> @left_to_the_scalarizer(<2 x i32> %v) {
  %reals = bitcast <2 x i32> %v to <2 x float>
  ret <2 x float> %reals
}

; CHECK-LABEL: define {{.*}}@padding_of_a_mask_is_zero(
; CHECK-COUNT-2: zext i1
; CHECK-NOT: zext
; CHECK: ret i8
define i8 @padding_of_a_mask_is_zero(<2 x i1> %mask) {
  %padded = shufflevector <2 x i1> %mask, <2 x i1> poison,
      <8 x i32> <i32 0, i32 1, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison, i32 poison>
  %bits = bitcast <8 x i1> %padded to i8
  ret i8 %bits
}
