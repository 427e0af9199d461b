; RUN: kiln-opt check-legality %s | FileCheck %s

declare ptr @malloc(i64)
declare float @cl.sin.s.float.float(float)
declare void @kiln_builtin_barrier(i32)

; CHECK-LABEL: @allocates(
; CHECK-NEXT: ; fault: {{.*}}'malloc'{{.*}}[kiln-allocation]
; CHECK-NEXT: call i64 (...) @kiln.unknown(i64 %size)
; CHECK-NEXT: [[UNKNOWN:%.+]] = call i64 (...) @kiln.unknown()
; CHECK-NEXT: inttoptr i64 [[UNKNOWN]]
define ptr @allocates(i64 %size) {
  %p = call ptr @malloc(i64 %size)
  ret ptr %p
}

; CHECK-LABEL: @several_faults(
; CHECK-NEXT: [kiln-variable-stack]
; CHECK-NEXT: [kiln-long-double]
; CHECK-NEXT: an atomic of more than 64 bits
define void @several_faults(i64 %size, double %x, ptr %p) {
  alloca i32, i64 %size
  fpext double %x to x86_fp80
  atomicrmw add ptr %p, i128 1 monotonic
  ret void
}

; CHECK-LABEL: @built_ins(
; CHECK-NEXT: ; unchanged
; CHECK-NEXT: call float
define void @built_ins(float %x) {
  call float @cl.sin.s.float.float(float %x)
  call void @kiln_builtin_barrier(i32 1)
  ret void
}
