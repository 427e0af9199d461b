; RUN: kiln-opt check-memory %s | FileCheck %s

@total = external global i64

; CHECK-LABEL: @follows_a_raw_pointer(
; CHECK: ; fault: {{.*}}[kiln-host-pointer]
define void @follows_a_raw_pointer(ptr %object) {
  %raw = load ptr, ptr %object
  store i32 0, ptr %raw
  ret void
}

; CHECK-LABEL: @goes_past_a_variable(
; CHECK: ; fault: the address of 'total', used to reach beyond it
define void @goes_past_a_variable(ptr %object) {
  %next = getelementptr i64, ptr @total, i64 1
  store i64 0, ptr %next
  ret void
}

; CHECK-LABEL: @leaks_an_address(
; CHECK: ; fault: {{.*}}[kiln-stored-pointer]
define void @leaks_an_address(ptr %object) {
  %local = alloca i32
  store ptr %local, ptr @total
  ret void
}

; CHECK-LABEL: @only_copies_a_raw_pointer(
; CHECK-NEXT: ; unchanged
; CHECK-NEXT: load
define void @only_copies_a_raw_pointer(ptr %object) {
  %raw = load ptr, ptr %object
  store ptr %raw, ptr @total
  ret void
}
