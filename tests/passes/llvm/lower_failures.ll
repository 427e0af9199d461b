; RUN: kiln-opt lower-failures %s | FileCheck %s

declare void @kiln.check(i1, i64, i64)
declare void @kiln.fail()
declare void @kiln_builtin_barrier(i32)
declare void @kiln_lib_recordFailure(i32, i64, i64)

; CHECK-LABEL: @check_and_throw(
; CHECK-NEXT: ; failure: used an index that is out of range
; CHECK-NEXT: ; failure: threw int
; CHECK-NEXT: br i1 %inBounds, label %{{.+}}, label %failed
; CHECK: failed:
; CHECK-NEXT: %"$site." = phi i32 [ 0, {{.*}}], [ 1,
; CHECK-NEXT: %"$bad_index." = phi i64 [ %i, {{.*}}], [ 0,
; CHECK-NEXT: %"$bad_size." = phi i64 [ 8, {{.*}}], [ 0,
; CHECK-NEXT: call void @kiln_lib_recordFailure(i32 %"$site."
; CHECK-NEXT: ret void
define void @check_and_throw(i1 %inBounds, i64 %i) {
  call void @kiln.check(i1 %inBounds, i64 %i, i64 8)
  call void @kiln.fail() "kiln-subject"="threw int"
  unreachable
}

; A value that lives across the barrier needs a phi in the new loop.
; CHECK-LABEL: @votes(
; CHECK: [[FLAG:%.+]] = call ptr @kiln_builtin_group_flag()
; CHECK: store i32 [[KEPT:%x[0-9]+]], ptr %out
; CHECK: call void @kiln_lib_recordFailure
; CHECK-NEXT: atomicrmw xchg ptr [[FLAG]], i32 1
; CHECK-NEXT: br label
; CHECK: [[KEPT]] = phi i32
; CHECK: switch i32 %"$resume."
; CHECK: call void @kiln_builtin_barrier(i32 3)
; CHECK-NEXT: %"$any_failed." = load i32, ptr [[FLAG]]
; CHECK-NEXT: call void @kiln_builtin_barrier(i32 1)
define void @votes(ptr %out, i1 %inBounds) {
  %x = load i32, ptr %out
  call void @kiln.check(i1 %inBounds, i64 0, i64 0)
  call void @kiln_builtin_barrier(i32 1)
  store i32 %x, ptr %out
  ret void
}

; CHECK-LABEL: @check_that_holds(
; CHECK-NEXT: ret void
define void @check_that_holds() {
  call void @kiln.check(i1 true, i64 0, i64 8)
  ret void
}

; CHECK-LABEL: @cannot_fail(
; CHECK-NEXT: ; unchanged
define void @cannot_fail() {
  call void @kiln_builtin_barrier(i32 1)
  ret void
}
