; RUN: kiln-opt lower-halves,clean %s | FileCheck %s

declare float @kiln_lib_halfToFloat(i32) memory(none) nounwind willreturn
declare i32 @kiln_lib_floatToHalf(float) memory(none) nounwind willreturn

; CHECK-LABEL: @doubles(
; CHECK-NOT: {{ half[ ,]}}
; CHECK: load i16
; CHECK: [[WIDE:%.+]] = call float @kiln_lib_halfToFloat
; CHECK: [[SUM:%.+]] = fadd float [[WIDE]], [[WIDE]]
; CHECK: call i32 @kiln_lib_floatToHalf(float [[SUM]])
; CHECK-NOT: {{ half[ ,]}}
; CHECK: store i16
define void @doubles(ptr %p) {
  %a = load half, ptr %p
  %s = fadd half %a, %a
  store half %s, ptr %p
  ret void
}
