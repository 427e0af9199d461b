; RUN: kiln-opt split-select-loads %s | FileCheck %s

; CHECK-LABEL: @member_of_either(
; CHECK: br i1 %c
; CHECK: [[OF_A:%.+]] = getelementptr inbounds i8, ptr %a, i64 4
; CHECK-NEXT: [[X:%.+]] = load i32, ptr [[OF_A]]
; CHECK: [[OF_B:%.+]] = getelementptr inbounds i8, ptr %b, i64 4
; CHECK-NEXT: [[Y:%.+]] = load i32, ptr [[OF_B]]
; CHECK: phi i32 [ [[X]], {{.*}}], [ [[Y]],
define i32 @member_of_either(i1 %c, ptr %a, ptr %b) {
  %p = select i1 %c, ptr %a, ptr %b
  %member = getelementptr inbounds i8, ptr %p, i64 4
  %value = load i32, ptr %member
  ret i32 %value
}

; CHECK-LABEL: @one_object(
; CHECK-NEXT: ; unchanged
define i32 @one_object(i1 %c, ptr %a) {
  %second = getelementptr inbounds i32, ptr %a, i64 1
  %p = select i1 %c, ptr %a, ptr %second
  %value = load i32, ptr %p
  ret i32 %value
}

; CHECK-LABEL: @store_in_the_way(
; CHECK: ; unchanged
define i32 @store_in_the_way(i1 %c, ptr %a, ptr %b) {
entry:
  br i1 %c, label %other, label %join
other:
  br label %join
join:
  %p = phi ptr [ %a, %entry ], [ %b, %other ]
  store i32 0, ptr %a
  %value = load i32, ptr %p
  ret i32 %value
}
