; RUN: kiln-opt prune-failing-paths %s | FileCheck %s

declare void @kiln.fail()
declare void @build_message()
declare i32 @printf(ptr, ...)

; CHECK-LABEL: @builds_a_message(
; CHECK: bad:
; CHECK-NEXT: call void @kiln.fail()
; CHECK-NEXT: unreachable
; CHECK-NOT: @build_message
define void @builds_a_message(i1 %ok) {
  br i1 %ok, label %done, label %bad
bad:
  call void @build_message()
  br label %fail
fail:
  call void @kiln.fail()
  unreachable
done:
  ret void
}

; CHECK-LABEL: @prints_first(
; CHECK-NEXT: ; unchanged
define void @prints_first(ptr %format) {
  call i32 (ptr, ...) @printf(ptr %format)
  call void @kiln.fail()
  unreachable
}
