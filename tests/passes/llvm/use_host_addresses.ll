; RUN: kiln-opt use-host-addresses %s | FileCheck %s

@a = external global [4 x i32]
@b = external global [4 x i32]

; CHECK-LABEL: @as_a_number(
; CHECK-NEXT: ; region 'a': located
; CHECK: [[UNTAGGED:%.+]] = select
; CHECK: urem i64 [[UNTAGGED]], 64
define i64 @as_a_number(ptr %object) {
  %address = ptrtoint ptr @a to i64
  %misalignment = urem i64 %address, 64
  ret i64 %misalignment
}

; CHECK-LABEL: @order_of_two_arrays(
; CHECK-NEXT: ; region 'a': located
; CHECK-NEXT: ; region 'b': located
; CHECK: %before = icmp ult i64
define i1 @order_of_two_arrays(ptr %object, i64 %i) {
  %p = getelementptr inbounds i32, ptr @a, i64 %i
  %q = getelementptr inbounds i32, ptr @b, i64 %i
  %before = icmp ult ptr %p, %q
  ret i1 %before
}

; CHECK-LABEL: @within_one_array(
; CHECK-NEXT: ; unchanged
; CHECK-NEXT: getelementptr
define i1 @within_one_array(ptr %object, i64 %i) {
  %p = getelementptr inbounds i32, ptr @a, i64 %i
  %before = icmp ult ptr @a, %p
  ret i1 %before
}
