; RUN: kiln-opt lower-work-items %s | FileCheck %s

declare i64 @kiln_builtin_global_id(i32, i64, i64)
declare void @kiln_builtin_barrier(i32)
declare i64 @other(i32)

; CHECK-LABEL: @narrow_id(
; CHECK-NEXT: ; parameter: first_y
; CHECK-NEXT: [[FIRST:%.+]] = call i32 @kiln.placeholder
; CHECK-NEXT: call i64 @cl.get_global_id.r.i64.i32(i32 1)
; CHECK: add nsw i32 [[FIRST]]
define i64 @narrow_id() {
  %id = call i64 @kiln_builtin_global_id(i32 1, i64 -2147483648, i64 2147483647)
  ret i64 %id
}

; CHECK-LABEL: @fourth_dimension(
; CHECK-NEXT: ret i64 0
define i64 @fourth_dimension() {
  %id = call i64 @kiln_builtin_global_id(i32 3, i64 -128, i64 127)
  ret i64 %id
}

; CHECK-LABEL: @barrier(
; CHECK-NEXT: ; uses groups
; CHECK-NEXT: call void @cl.barrier.s.void.i32(i32 1)
define void @barrier() {
  call void @kiln_builtin_barrier(i32 1)
  ret void
}

; CHECK-LABEL: @other_call(
; CHECK-NEXT: ; unchanged
define i64 @other_call() {
  %result = call i64 @other(i32 0)
  ret i64 %result
}
