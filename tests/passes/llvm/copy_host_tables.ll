; RUN: kiln-opt copy-host-tables %s | FileCheck %s

@on_host = external global i32
@own = constant i32 1
@to_host = constant [1 x ptr] [ptr @on_host]
@to_own = constant [1 x ptr] [ptr @own]

; CHECK-LABEL: @points_to_the_host(
; CHECK-NEXT: [[COPY:%.+]] = alloca [1 x ptr]
; CHECK: store ptr @on_host
; CHECK: load ptr, ptr [[COPY]]
define ptr @points_to_the_host() {
  %p = load ptr, ptr @to_host
  ret ptr %p
}

; CHECK-LABEL: @points_to_a_constant(
; CHECK-NEXT: ; unchanged
define ptr @points_to_a_constant() {
  %p = load ptr, ptr @to_own
  ret ptr %p
}
