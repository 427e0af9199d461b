; RUN: kiln-opt finish-redirecting-items,simplify %s | FileCheck %s

declare void @kiln_builtin_become_item(i64, i64, i64, i64, i64, i64)
declare i64 @kiln_builtin_global_id(i32, i64, i64)

; The limits are not checked, as failures have been lowered by now.
; CHECK-LABEL: @reports(
; CHECK-NEXT: ret i64 128
define i64 @reports() {
  call void @kiln_builtin_become_item(i64 0, i64 128, i64 0, i64 1, i64 200, i64 1)
  %id = call i64 @kiln_builtin_global_id(i32 1, i64 -128, i64 127)
  ret i64 %id
}

; CHECK-LABEL: @stands_for_itself(
; CHECK-NEXT: ; unchanged
define i64 @stands_for_itself() {
  %id = call i64 @kiln_builtin_global_id(i32 0, i64 -128, i64 127)
  ret i64 %id
}
