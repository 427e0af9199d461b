; RUN: kiln-opt inline %s | FileCheck %s

declare void @abort() noreturn
declare i32 @elsewhere()

; CHECK-LABEL: define {{.*}}@two_deep(
; CHECK-NEXT: ret i32 12
define i32 @two_deep() {
  %result = call i32 @four_times(i32 3)
  ret i32 %result
}

define i32 @four_times(i32 %x) {
  %once = call i32 @twice(i32 %x)
  %again = call i32 @twice(i32 %once)
  ret i32 %again
}

define i32 @twice(i32 %x) noinline {
  %result = mul i32 %x, 2
  ret i32 %result
}

; CHECK-LABEL: define {{.*}}@calls_a_failing_helper(
; CHECK-NEXT: call void @kiln.fail()
; CHECK-NEXT: unreachable
define void @calls_a_failing_helper() {
  %detail = call i32 @elsewhere()
  call void @fails(i32 %detail)
  ret void
}

define void @fails(i32 %detail) {
  call void @abort()
  unreachable
}

; CHECK-LABEL: define {{.*}}@recursive(
; CHECK-NEXT: call void @recursive() [[PROBLEM:#[0-9]+]]
define void @recursive() {
  call void @recursive()
  ret void
}

; CHECK-LABEL: define {{.*}}@no_body(
; CHECK-NEXT: ; unchanged
define i32 @no_body() {
  %1 = call i32 @elsewhere()
  ret i32 %1
}

; CHECK: attributes [[PROBLEM]] = { "kiln-problem"={{.*}}"'recursive'" }
