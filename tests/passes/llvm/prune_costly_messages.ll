; RUN: kiln-opt prune-costly-messages %s | FileCheck %s

@text = constant [4 x i8] c"bad\00"
declare void @kiln.fail()
declare ptr @describe()
declare i32 @puts(ptr)

; CHECK-LABEL: @prints_a_literal(
; CHECK-NEXT: ; unchanged
define void @prints_a_literal() {
  call i32 @puts(ptr @text)
  call void @kiln.fail()
  unreachable
}

; CHECK-LABEL: @needs_the_host(
; CHECK-NEXT: call void @kiln.fail()
; CHECK-NEXT: unreachable
define void @needs_the_host() {
  %message = call ptr @describe()
  call i32 @puts(ptr %message)
  call void @kiln.fail()
  unreachable
}
