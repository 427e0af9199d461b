; RUN: kiln-opt make-reducible %s | FileCheck %s

; CHECK-LABEL: @two_entries(
; CHECK: entry:
; CHECK-NOT: label %{{left|right}}
; CHECK: br {{.*}}label %irr.guard
define void @two_entries(i1 %c, i1 %more) {
entry:
  br i1 %c, label %left, label %right
left:
  br label %right
right:
  br i1 %more, label %left, label %exit
exit:
  ret void
}

; CHECK-LABEL: @keeps_its_switch(
; CHECK: ; unchanged
define void @keeps_its_switch(i32 %x) {
entry:
  br label %loop
loop:
  switch i32 %x, label %exit [ i32 1, label %loop ]
exit:
  ret void
}
