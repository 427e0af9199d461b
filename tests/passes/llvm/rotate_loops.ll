; RUN: kiln-opt rotate-loops %s | FileCheck %s

; CHECK-LABEL: @real_test(
; CHECK: fcmp olt float %start, %limit
; CHECK: %doubled = fmul
; CHECK-NEXT: %more = fcmp olt float %doubled, %limit
; CHECK-NEXT: br i1 %more, label %body
define float @real_test(float %start, float %limit) {
entry:
  br label %test
test:
  %x = phi float [ %start, %entry ], [ %doubled, %body ]
  %more = fcmp olt float %x, %limit
  br i1 %more, label %body, label %exit
body:
  %doubled = fmul float %x, 2.0
  br label %test
exit:
  ret float %x
}

; CHECK-LABEL: @integer_test(
; CHECK: ; unchanged
define i32 @integer_test(i32 %start, i32 %limit) {
entry:
  br label %test
test:
  %x = phi i32 [ %start, %entry ], [ %doubled, %body ]
  %more = icmp slt i32 %x, %limit
  br i1 %more, label %body, label %exit
body:
  %doubled = mul i32 %x, 2
  br label %test
exit:
  ret i32 %x
}
