; RUN: kiln-opt infer-alignment %s | FileCheck %s

; CHECK-LABEL: @packed_member(
; CHECK: load i32, ptr %member, align 1
define i32 @packed_member(ptr %object) {
  %packed = alloca <{ i8, i32 }>
  %member = getelementptr inbounds i8, ptr %packed, i64 1
  %value = load i32, ptr %member, align 4
  ret i32 %value
}

; CHECK-LABEL: @in_host_memory(
; CHECK: store i32 0, ptr %member, align 2
define void @in_host_memory(ptr %object) {
  %member = getelementptr inbounds i8, ptr %object, i64 6
  store i32 0, ptr %member, align 4
  ret void
}

; CHECK-LABEL: @ordinary_member(
; CHECK-NEXT: ; unchanged
define i32 @ordinary_member(ptr %object) {
  %record = alloca { i8, i32 }
  %member = getelementptr inbounds i8, ptr %record, i64 4
  %value = load i32, ptr %member, align 4
  ret i32 %value
}
