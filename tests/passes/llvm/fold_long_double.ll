; Only the type that is this machine's `long double` is folded.
; RUN: case $(uname -m) in x86_64) type=X87 ;; *) type=QUAD ;; esac
; RUN: kiln-opt fold-long-double %s | FileCheck %s --check-prefixes=CHECK,$type

; X87-LABEL: @x87(
; X87-NEXT: ret i64 1
define i64 @x87() {
  %log = call x86_fp80 @llvm.log.f80(x86_fp80 0xK40018000000000000000) ; Of 4.
  %whole = fptoui x86_fp80 %log to i64
  ret i64 %whole
}

; QUAD-LABEL: @quad(
; QUAD-NEXT: ret i64 1
define i64 @quad() {
  %log = call fp128 @llvm.log.f128(fp128 0xL00000000000000004001000000000000)
  %whole = fptoui fp128 %log to i64
  ret i64 %whole
}

; CHECK-LABEL: @not_constant(
; CHECK-NEXT: ; unchanged
define x86_fp80 @not_constant(x86_fp80 %x) {
  %log = call x86_fp80 @llvm.log.f80(x86_fp80 %x)
  ret x86_fp80 %log
}
