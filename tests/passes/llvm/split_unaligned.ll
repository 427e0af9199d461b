; RUN: kiln-opt split-unaligned %s | FileCheck %s

; CHECK-LABEL: @halves(
; CHECK: load i16, {{.*}}align 2
; CHECK: getelementptr inbounds i8, ptr %p, i64 2
; CHECK-NEXT: load i16, {{.*}}align 2
; CHECK: shl i32 {{.*}}, 16
; CHECK: bitcast i32 {{.*}} to float
define float @halves(ptr %p) {
  %value = load float, ptr %p, align 2
  ret float %value
}

; CHECK-LABEL: @little_endian(
; CHECK: store i8 2,
; CHECK: store i8 1,
define void @little_endian(ptr %p) {
  store i16 258, ptr %p, align 1
  ret void
}

; CHECK-LABEL: @aligned(
; CHECK-NEXT: ; unchanged
define float @aligned(ptr %p) {
  %value = load float, ptr %p, align 4
  ret float %value
}
