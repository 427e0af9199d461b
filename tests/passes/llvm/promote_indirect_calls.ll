; RUN: kiln-opt promote-indirect-calls %s | FileCheck %s

@table = constant [3 x ptr] [ptr @square, ptr @cube, ptr @other_type]
declare i32 @square(i32)
declare i32 @cube(i32)
declare void @other_type()

; CHECK-LABEL: @through_a_table(
; CHECK: icmp eq ptr %f, @square
; CHECK: call i32 @square(i32 %x)
; CHECK: icmp eq ptr %f, @cube
; CHECK: call i32 @cube(i32 %x)
; CHECK-NOT: @other_type
; CHECK: call i32 %f(i32 %x)
define i32 @through_a_table(ptr %object, i64 %i, i32 %x) {
  %place = getelementptr inbounds ptr, ptr @table, i64 %i
  %f = load ptr, ptr %place
  %result = call i32 %f(i32 %x)
  ret i32 %result
}

; CHECK-LABEL: @promoted_already(
; CHECK-NEXT: ; unchanged
define i32 @promoted_already(ptr %object, i32 %x) {
  %f = load ptr, ptr @table
  %result = call i32 %f(i32 %x) "kiln-promoted"=" square "
  ret i32 %result
}
