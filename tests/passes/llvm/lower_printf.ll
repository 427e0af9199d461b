; RUN: kiln-opt lower-printf %s | FileCheck %s

@format = constant [9 x i8] c"%d %g %%\00"
declare i32 @printf(ptr, ...)
@stderr = external global ptr
declare i32 @fputc(i32, ptr)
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

; The top bit of the format's number stands for the standard error.
; CHECK-LABEL: @standard_error(
; CHECK-NEXT: ; format: %c
; CHECK: call i64 @kiln_lib_beginPrint(i64 2147483648, i64 2)
define void @standard_error(i32 %letter) {
  %stream = load ptr, ptr @stderr
  call i32 @fputc(i32 %letter, ptr %stream)
  ret void
}

; CHECK-LABEL: @other_output(
; CHECK-NEXT: ; unchanged
define void @other_output(ptr %file) {
  call i32 @fputc(i32 65, ptr %file)
  ret void
}
