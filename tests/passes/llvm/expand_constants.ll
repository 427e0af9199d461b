; RUN: kiln-opt expand-constants %s | FileCheck %s

@table = constant [4 x i32] [i32 1, i32 2, i32 3, i32 4]

; CHECK-LABEL: @nested(
; CHECK-NEXT: [[PLACE:%.+]] = getelementptr i8, ptr @table, i64 8
; CHECK-NEXT: [[ADDRESS:%.+]] = ptrtoint ptr [[PLACE]] to i64
; CHECK-NEXT: ret i64 [[ADDRESS]]
define i64 @nested() {
  ret i64 ptrtoint (ptr getelementptr (i8, ptr @table, i64 8) to i64)
}

; CHECK-LABEL: @on_an_edge(
; CHECK: [[PLACE:%.+]] = getelementptr i8, ptr @table, i64 4
; CHECK-NEXT: br label %next
; CHECK: phi ptr [ [[PLACE]], %entry ]
define ptr @on_an_edge() {
entry:
  br label %next
next:
  %p = phi ptr [ getelementptr (i8, ptr @table, i64 4), %entry ]
  ret ptr %p
}

; CHECK-LABEL: @plain_global(
; CHECK-NEXT: ; unchanged
define ptr @plain_global() {
  ret ptr @table
}
