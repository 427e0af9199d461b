; RUN: kiln-opt isolate-phi-copies %s | FileCheck %s

; CHECK-LABEL: @swaps(
; CHECK: %a = phi i32 [ 0, %entry ], [ [[OLD_B:%.+]], %loop ]
; CHECK-NEXT: %b = phi i32 [ 1, %entry ], [ [[OLD_A:%.+]], %loop ]
; CHECK-NEXT: [[OLD_B]] = freeze i32 %b
; CHECK-NEXT: [[OLD_A]] = freeze i32 %a
define void @swaps() {
entry:
  br label %loop
loop:
  %a = phi i32 [ 0, %entry ], [ %b, %loop ]
  %b = phi i32 [ 1, %entry ], [ %a, %loop ]
  br label %loop
}

; CHECK-LABEL: @itself_or_another_blocks(
; CHECK: ; unchanged
define void @itself_or_another_blocks() {
entry:
  br label %before
before:
  %a = phi i32 [ 0, %entry ]
  br label %loop
loop:
  %b = phi i32 [ %a, %before ], [ %b, %loop ]
  br label %loop
}
