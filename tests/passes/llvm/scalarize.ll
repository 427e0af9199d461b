; RUN: kiln-opt scalarize %s | FileCheck %s

; CHECK-LABEL: @doubles(
; CHECK-NOT: x float>
; CHECK-COUNT-2: load float
; CHECK-COUNT-2: fadd float
; CHECK-COUNT-2: store float
; CHECK-NOT: x float>
define void @doubles(ptr %p) {
  %v = load <2 x float>, ptr %p
  %sum = fadd <2 x float> %v, %v
  store <2 x float> %sum, ptr %p
  ret void
}

; CHECK-LABEL: @scalar(
; CHECK-NEXT: ; unchanged
define float @scalar(float %x) {
  %sum = fadd float %x, %x
  ret float %sum
}
