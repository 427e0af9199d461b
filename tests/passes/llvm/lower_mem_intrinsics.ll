; RUN: kiln-opt lower-mem-intrinsics %s | FileCheck %s

; CHECK-LABEL: @short_move(
; CHECK-NOT: store
; CHECK: [[WORD:%.+]] = load i32
; CHECK-NOT: store
; CHECK: [[REST:%.+]] = load i16
; CHECK: store i32 [[WORD]]
; CHECK-NEXT: store i16 [[REST]]
; CHECK-NEXT: ret void
define void @short_move(ptr %to, ptr %from) {
  call void @llvm.memmove.p0.p0.i64(ptr align 4 %to, ptr align 8 %from, i64 6, i1 false)
  ret void
}

; CHECK-LABEL: @long_fill(
; CHECK: icmp ult i64 {{.*}}, 128
; CHECK: store i64 72340172838076673
define void @long_fill(ptr %to) {
  call void @llvm.memset.p0.i64(ptr align 8 %to, i8 1, i64 1024, i1 false)
  ret void
}

; CHECK-LABEL: @may_overlap(
; CHECK: [[BACKWARDS:%.+]] = icmp ugt ptr %to, %from, !kiln.device
; CHECK: select i1 [[BACKWARDS]]
; CHECK: load i8
define void @may_overlap(ptr %to, ptr %from, i64 %size) {
  call void @llvm.memmove.p0.p0.i64(ptr %to, ptr %from, i64 %size, i1 false)
  ret void
}

; CHECK-LABEL: @plain_store(
; CHECK-NEXT: ; unchanged
define void @plain_store(ptr %to) {
  store i64 0, ptr %to
  ret void
}
