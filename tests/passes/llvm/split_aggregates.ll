; RUN: kiln-opt split-aggregates,remove-dead-code %s | FileCheck %s

; CHECK-LABEL: @copies(
; CHECK-NOT: {{(load|store) \{}}
; CHECK-DAG: [[FIRST:%.+]] = load i32, {{.*}}align 8
; CHECK-DAG: [[SECOND:%.+]] = load float, {{.*}}align 4
; CHECK-DAG: store i32 [[FIRST]]
; CHECK-DAG: store float [[SECOND]]
define void @copies(ptr %from, ptr %to) {
  %whole = load { i32, float }, ptr %from, align 8
  store { i32, float } %whole, ptr %to
  ret void
}

; CHECK-LABEL: @selects(
; CHECK-NEXT: [[PART:%.+]] = select i1 %c, i32 %x, i32 2
; CHECK-NEXT: ret i32 [[PART]]
define i32 @selects(i1 %c, i32 %x) {
  %made = insertvalue [2 x i32] poison, i32 %x, 1
  %either = select i1 %c, [2 x i32] %made, [2 x i32] [i32 1, i32 2]
  %part = extractvalue [2 x i32] %either, 1
  ret i32 %part
}

; CHECK-LABEL: @vector(
; CHECK-NEXT: ; unchanged
define void @vector(<2 x i32> %v, ptr %to) {
  store <2 x i32> %v, ptr %to
  ret void
}
