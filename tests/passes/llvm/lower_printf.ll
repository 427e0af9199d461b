; RUN: kiln-opt lower-printf %s | FileCheck %s

@format = constant [9 x i8] c"%d %g %%\00"
declare i32 @printf(ptr, ...)
declare i32 @puts(ptr)
declare i64 @kiln_lib_beginPrint(i64, i64)
declare i64 @kiln_lib_printWord(i64, i64)

; CHECK-LABEL: @two_words(
; CHECK-NEXT: ; format: %d %g %%
; CHECK-NEXT: [[I:%.+]] = sext i32 %i to i64
; CHECK-NEXT: [[X:%.+]] = bitcast double %x to i64
; CHECK-NEXT: [[AT:%.+]] = call i64 @kiln_lib_beginPrint(i64 0, i64 3)
; CHECK-NEXT: icmp ne i64 [[AT]], 0
; CHECK: [[NEXT:%.+]] = call i64 @kiln_lib_printWord(i64 [[AT]], i64 [[I]])
; CHECK-NEXT: call i64 @kiln_lib_printWord(i64 [[NEXT]], i64 [[X]])
; CHECK-NOT: @printf
define void @two_words(i32 %i, double %x) {
  call i32 (ptr, ...) @printf(ptr @format, i32 %i, double %x)
  ret void
}

; CHECK-LABEL: @too_few(
; CHECK-NEXT: ; fault: {{.*}}has too few arguments
define void @too_few(i32 %i) {
  call i32 (ptr, ...) @printf(ptr @format, i32 %i)
  ret void
}

; CHECK-LABEL: @other_output(
; CHECK-NEXT: ; unchanged
define void @other_output() {
  call i32 @puts(ptr @format)
  ret void
}
