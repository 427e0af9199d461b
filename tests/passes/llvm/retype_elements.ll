; RUN: kiln-opt retype-elements %s | FileCheck %s

; CHECK-LABEL: @other_type(
; CHECK-NEXT: [[PLACE:%.+]] = getelementptr i64, ptr %array, i64 1
; CHECK-NEXT: load i64, ptr [[PLACE]]
define i64 @other_type(ptr %array) {
  %p = getelementptr i32, ptr %array, i64 2
  %value = load i64, ptr %p
  ret i64 %value
}

; CHECK-LABEL: @between_elements(
; CHECK-NEXT: getelementptr i8, ptr %array, i64 4
define i64 @between_elements(ptr %array) {
  %p = getelementptr i32, ptr %array, i64 1
  %value = load i64, ptr %p
  ret i64 %value
}

; CHECK-LABEL: @own_type(
; CHECK-NEXT: ; unchanged
define i32 @own_type(ptr %array) {
  %p = getelementptr i32, ptr %array, i64 2
  %value = load i32, ptr %p
  ret i32 %value
}
