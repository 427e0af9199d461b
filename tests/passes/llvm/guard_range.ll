; RUN: kiln-opt guard-range %s | FileCheck %s
; RUN: kiln-opt lower-work-items,guard-range %s | FileCheck %s --check-prefix=IDS

declare i64 @kiln_builtin_global_id(i32, i64, i64)

; Every kernel gets a guard. Its body may not change, and must all come after that.
; CHECK-LABEL: @stores(
; CHECK: [[SIZE:%.+]] = call i64 @kiln.placeholder
; CHECK-NEXT: [[ID:%.+]] = call i64 @cl.get_global_id
; CHECK-NEXT: [[PAST:%.+]] = icmp uge i64 [[ID]], [[SIZE]]
; CHECK-NEXT: br i1 [[PAST]], label %{{.+}}, label %[[BODY:[0-9]+]], !kiln.guard
; CHECK: {{^}}[[BODY]]:
; CHECK-NEXT: store i32 0, ptr %out
; CHECK-NEXT: ret void
define void @stores(ptr %out) {
  store i32 0, ptr %out
  ret void
}

; Each dimension up to the last that is asked for is tested, in 32 bits if its ids are that narrow.
; IDS-LABEL: @asks_for_y(
; IDS: [[PAST_X:%.+]] = icmp uge i64
; IDS: [[PAST_Y:%.+]] = icmp uge i32
; IDS-NEXT: or i1 [[PAST_X]], [[PAST_Y]]
define void @asks_for_y() {
  call i64 @kiln_builtin_global_id(i32 1, i64 -2147483648, i64 2147483647)
  ret void
}
