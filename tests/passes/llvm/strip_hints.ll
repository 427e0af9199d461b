; RUN: kiln-opt strip-hints %s | FileCheck %s

declare i64 @llvm.expect.i64(i64, i64)

; CHECK-LABEL: define i64 @hints(i64 %0) {
; CHECK-NEXT: ret i64 %0
define i64 @hints(i64 noundef %x) noinline {
  %likely = call i64 @llvm.expect.i64(i64 %x, i64 1)
  %hidden = call i64 asm "", "=r,0"(i64 %likely)
  ret i64 %hidden
}

; CHECK-LABEL: @names(
; CHECK-NEXT: %"$total." = alloca float
; CHECK-NEXT: %1 = alloca float
define void @names() {
  %total = alloca float
  %ref.tmp = alloca float
  ret void
}

; CHECK-LABEL: @byval_and_real_assembly(
; CHECK-NEXT: ; unchanged
define void @byval_and_real_assembly(ptr byval(i64) %0) {
  call void asm sideeffect "nop", ""()
  ret void
}
