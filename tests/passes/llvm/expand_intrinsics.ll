; RUN: kiln-opt expand-intrinsics %s | FileCheck %s

declare void @kiln_lib_udiv(ptr, ptr, ptr)

; CHECK-LABEL: @maximum(
; CHECK-NEXT: [[ABOVE:%.+]] = icmp sgt i32 %a, %b
; CHECK-NEXT: select i1 [[ABOVE]], i32 %a, i32 %b
define i32 @maximum(i32 %a, i32 %b) {
  %result = call i32 @llvm.smax.i32(i32 %a, i32 %b)
  ret i32 %result
}

; CHECK-LABEL: @narrow_leading_zeros(
; CHECK: call i32 @cl.clz.u
; CHECK: sub i8 {{.*}}, 24
define i8 @narrow_leading_zeros(i8 %a) {
  %result = call i8 @llvm.ctlz.i8(i8 %a, i1 false)
  ret i8 %result
}

; CHECK-LABEL: @overflows(
; CHECK-NEXT: ret { i8, i1 } { i8 -128, i1 true }
define { i8, i1 } @overflows() {
  %result = call { i8, i1 } @llvm.sadd.with.overflow.i8(i8 127, i8 1)
  ret { i8, i1 } %result
}

; CHECK-LABEL: @wide_division(
; CHECK: call void @kiln_lib_udiv(ptr [[RESULT:%[0-9]+]],
; CHECK-NEXT: load i128, ptr [[RESULT]]
define i128 @wide_division(i128 %a, i128 %b) {
  %result = udiv i128 %a, %b
  ret i128 %result
}

; CHECK-LABEL: @ordinary_division(
; CHECK-NEXT: ; unchanged
define i64 @ordinary_division(i64 %a, i64 %b) {
  %result = udiv i64 %a, %b
  ret i64 %result
}
