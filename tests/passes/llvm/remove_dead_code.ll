; RUN: kiln-opt remove-dead-code %s | FileCheck %s

; CHECK-LABEL: @dead_cycle(
; CHECK: loop:
; CHECK-NEXT: br i1 %more
define void @dead_cycle(i1 %more) {
entry:
  br label %loop
loop:
  %sum = phi i32 [ 0, %entry ], [ %next, %loop ]
  %next = add i32 %sum, 1
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

; CHECK-LABEL: @stored(
; CHECK-NEXT: ; unchanged
define void @stored(ptr %out, i32 %x) {
  %next = add i32 %x, 1
  store i32 %next, ptr %out
  ret void
}
