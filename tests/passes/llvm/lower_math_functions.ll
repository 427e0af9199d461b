; RUN: kiln-opt lower-math-functions %s | FileCheck %s

declare float @sinf(float)
declare double @erf(double)
declare i32 @cos(double)

; CHECK-LABEL: @functions(
; CHECK-NEXT: call float @cl.sin.s.float.float(float %x)
; CHECK-NEXT: call double @cl.erf.s.double.double(double %y)
; CHECK-NEXT: call float @cl.fmod.
; CHECK-NEXT: call contract float @cl.fma.
define void @functions(float %x, double %y) {
  call float @sinf(float %x)
  call double @erf(double %y)
  frem float %x, %x
  call float @llvm.fmuladd.f32(float %x, float %x, float %x)
  ret void
}

; CHECK-LABEL: @same_name_other_type(
; CHECK-NEXT: ; unchanged
define void @same_name_other_type(double %y) {
  call i32 @cos(double %y)
  ret void
}
