; RUN: kiln-opt promote-variables %s | FileCheck %s

; CHECK-LABEL: @counter(
; CHECK-NOT: alloca
; CHECK: loop:
; CHECK-NEXT: [[K:%k[0-9]*]] = phi i32
; CHECK-DAG: [ 0, %entry ]
; CHECK-DAG: [ %next, %loop ]
; CHECK-NEXT: %next = add i32 [[K]], 1
; CHECK: ret i32 %next
define i32 @counter(i32 %n) {
entry:
  %k = alloca i32
  store i32 0, ptr %k
  br label %loop
loop:
  %old = load i32, ptr %k
  %next = add i32 %old, 1
  store i32 %next, ptr %k
  %more = icmp slt i32 %next, %n
  br i1 %more, label %loop, label %exit
exit:
  %last = load i32, ptr %k
  ret i32 %last
}

; CHECK-LABEL: @stores_its_own_load(
; CHECK-NOT: {{alloca|load|store}}
; CHECK: ret i32 %x
define i32 @stores_its_own_load(i32 %x) {
entry:
  %k = alloca i32
  store i32 %x, ptr %k
  br label %copy
exit:
  %last = load i32, ptr %k
  ret i32 %last
copy:
  %old = load i32, ptr %k
  store i32 %old, ptr %k
  br label %exit
}

; CHECK-LABEL: @escapes_or_is_accessed_in_part(
; CHECK-NEXT: ; unchanged
define void @escapes_or_is_accessed_in_part(ptr %out) {
  %escapes = alloca ptr
  %part = alloca i32
  store ptr null, ptr %escapes
  store ptr %escapes, ptr %out
  store i32 0, ptr %part
  store i8 1, ptr %part
  ret void
}
