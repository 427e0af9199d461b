; RUN: kiln-opt remove-indirect-calls %s | FileCheck %s

declare void @known()

; CHECK-LABEL: @all_targets_known(
; CHECK-NEXT: select
; CHECK-NEXT: unreachable
define void @all_targets_known(ptr %object, i1 %c) {
  %f = select i1 %c, ptr @known, ptr null
  call void %f()
  ret void
}

; CHECK-LABEL: @from_the_host(
; CHECK: call void %f() [[PROBLEM:#[0-9]+]]
define void @from_the_host(ptr %object) {
  %f = load ptr, ptr %object
  call void %f()
  ret void
}

; CHECK-LABEL: @direct(
; CHECK-NEXT: ; unchanged
define void @direct(ptr %object) {
  call void @known()
  ret void
}

; CHECK: attributes [[PROBLEM]] = { "kiln-problem"=
