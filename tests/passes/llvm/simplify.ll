; RUN: kiln-opt simplify %s | FileCheck %s

; The array can be promoted only once its index has been promoted and folded.
; CHECK-LABEL: @repeats(
; CHECK-NOT: alloca
; CHECK: ret i32 %x
define i32 @repeats(i32 %x) {
  %array = alloca [2 x i32]
  %index = alloca i64
  store i64 1, ptr %index
  %i = load i64, ptr %index
  %place = getelementptr inbounds i32, ptr %array, i64 %i
  store i32 %x, ptr %place
  br label %next
next:
  %result = load i32, ptr %place
  ret i32 %result
}

; InstCombine would make these a shift and a `getelementptr` of bytes.
; CHECK-LABEL: @keeps_typed_indexing(
; CHECK-NEXT: ; unchanged
define void @keeps_typed_indexing(ptr %out, i32 %x) {
  %twice = mul i32 %x, 2
  %place = getelementptr i32, ptr %out, i64 3
  store i32 %twice, ptr %place
  ret void
}
