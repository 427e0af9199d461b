; RUN: kiln-opt lower-atomics %s | FileCheck %s

; CHECK-LABEL: @ordered(
; CHECK-NEXT: call void @cl.kiln_fence
; CHECK-NEXT: atomicrmw add ptr %p, i32 1 monotonic
; CHECK-NEXT: call void @cl.kiln_fence
define void @ordered(ptr %p) {
  atomicrmw add ptr %p, i32 1 seq_cst
  ret void
}

; CHECK-LABEL: @relaxed_load(
; CHECK-NEXT: [[OLD:%.+]] = atomicrmw add ptr %p, i32 0 monotonic
; CHECK-NEXT: ret i32 [[OLD]]
define i32 @relaxed_load(ptr %p) {
  %value = load atomic i32, ptr %p monotonic, align 4
  ret i32 %value
}

; CHECK-LABEL: @narrow(
; CHECK: and i64 {{.*}}, 3, !kiln.device
; CHECK: %"$guess." = phi i32 [ 0,
; CHECK: cmpxchg ptr {{.*}}, i32 %"$guess."
define void @narrow(ptr %p) {
  atomicrmw add ptr %p, i8 1 monotonic
  ret void
}

; CHECK-LABEL: @too_wide(
; CHECK-NEXT: ; unchanged
define void @too_wide(ptr %p) {
  atomicrmw add ptr %p, i128 1 seq_cst
  ret void
}
