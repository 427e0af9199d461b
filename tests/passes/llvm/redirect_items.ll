; RUN: kiln-opt redirect-items,simplify %s | FileCheck %s

declare void @kiln_builtin_become_item(i64, i64, i64, i64, i64, i64)
declare i64 @kiln_builtin_global_id(i32, i64, i64)

; CHECK-LABEL: @before_and_after(
; CHECK-NEXT: [[OWN:%.+]] = call i64 @kiln_builtin_global_id(i32 0
; CHECK-NOT: @kiln_builtin_global_id
; CHECK: add i64 [[OWN]], 7
define i64 @before_and_after() {
  %own = call i64 @kiln_builtin_global_id(i32 0, i64 -128, i64 127)
  call void @kiln_builtin_become_item(i64 7, i64 0, i64 0, i64 100, i64 1, i64 1)
  %id = call i64 @kiln_builtin_global_id(i32 0, i64 -128, i64 127)
  %sum = add i64 %own, %id
  ret i64 %sum
}

; CHECK-LABEL: @does_not_fit(
; CHECK: call void @kiln.fail()
define i64 @does_not_fit() {
  call void @kiln_builtin_become_item(i64 128, i64 0, i64 0, i64 200, i64 1, i64 1)
  %id = call i64 @kiln_builtin_global_id(i32 0, i64 -128, i64 127)
  ret i64 %id
}

; CHECK-LABEL: @stands_for_itself(
; CHECK-NEXT: ; unchanged
define i64 @stands_for_itself() {
  %id = call i64 @kiln_builtin_global_id(i32 0, i64 -128, i64 127)
  ret i64 %id
}
