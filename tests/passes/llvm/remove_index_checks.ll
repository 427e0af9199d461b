; RUN: kiln-opt remove-index-checks %s | FileCheck %s

declare void @kiln.check(i1, i64, i64)
declare void @kiln.fail()

; CHECK-LABEL: @checked(
; CHECK-NEXT: ret void
define void @checked(i1 %inBounds, i64 %i) {
  call void @kiln.check(i1 %inBounds, i64 %i, i64 8)
  ret void
}

; CHECK-LABEL: @fails(
; CHECK-NEXT: ; unchanged
define void @fails() {
  call void @kiln.fail()
  unreachable
}
