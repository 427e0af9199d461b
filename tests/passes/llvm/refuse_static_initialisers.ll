; RUN: kiln-opt refuse-static-initialisers %s | FileCheck %s

@_ZGVZ1fvE5count = global i64 0
@flag = global i8 0
declare i32 @__cxa_guard_acquire(ptr)

; CHECK-LABEL: @guarded(
; CHECK-NEXT: ; fault: {{.*}}'count'{{.*}}[kiln-run-time-static]
; CHECK: %first = icmp eq i8 1, 0
define void @guarded() {
  %guard = load i8, ptr @_ZGVZ1fvE5count
  %first = icmp eq i8 %guard, 0
  br i1 %first, label %initialise, label %done
initialise:
  call i32 @__cxa_guard_acquire(ptr @_ZGVZ1fvE5count)
  br label %done
done:
  ret void
}

; CHECK-LABEL: @other_global(
; CHECK-NEXT: ; unchanged
; CHECK-NEXT: load
define i8 @other_global() {
  %value = load i8, ptr @flag
  ret i8 %value
}
