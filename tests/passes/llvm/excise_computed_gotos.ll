; RUN: kiln-opt excise-computed-gotos %s | FileCheck %s

; CHECK-LABEL: @computed(
; CHECK-NOT: blockaddress
; CHECK: call void @kiln.refuse()
; CHECK: switch i64 {{.*}}, label %one [
; CHECK-NEXT: i64 0, label %two
define void @computed(i1 %c) {
entry:
  %label = select i1 %c, ptr blockaddress(@computed, %one), ptr blockaddress(@computed, %two)
  br label %jump
jump:
  indirectbr ptr %label, [label %one, label %two]
one:
  ret void
two:
  ret void
}

; CHECK-LABEL: @plain(
; CHECK-NEXT: ; unchanged
define void @plain() {
  br label %next
next:
  ret void
}
