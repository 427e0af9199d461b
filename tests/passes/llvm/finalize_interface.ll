; RUN: kiln-opt lower-pointers,finalize-interface %s | FileCheck %s

@in = external global [16 x i32]
@out = external global [16 x i32]
@scale = external global i32

; `scale` is passed by value, so its array is dropped, and its parameter follows the arrays'.
; CHECK-LABEL: @scales(
; CHECK-NEXT: ; array: in
; CHECK-NEXT: ; array: out
; CHECK-NEXT: ; parameter: in
; CHECK-NEXT: ; parameter: out
; CHECK-NEXT: ; parameter: scale
; CHECK-NEXT: ; region 'in': read{{$}}
; CHECK-NEXT: ; region 'out': written{{$}}
define void @scales(ptr %object, i64 %i) {
  %factor = load i32, ptr @scale
  %from = getelementptr inbounds i32, ptr @in, i64 %i
  %x = load i32, ptr %from
  %product = mul i32 %x, %factor
  %to = getelementptr inbounds i32, ptr @out, i64 %i
  store i32 %product, ptr %to
  ret void
}

; CHECK-LABEL: @too_much_private_memory(
; CHECK-NEXT: ; fault: {{.*}}262145 bytes{{.*}}[kiln-private-memory]
define void @too_much_private_memory(ptr %object) {
  %huge = alloca [262145 x i8]
  store i8 0, ptr %huge
  ret void
}

; CHECK-LABEL: @needs_nothing(
; CHECK-NEXT: ; unchanged
; CHECK-NEXT: ret void
define void @needs_nothing(ptr %object) {
  ret void
}
