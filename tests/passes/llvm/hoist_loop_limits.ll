; RUN: kiln-opt hoist-loop-limits %s | FileCheck %s

; CHECK-LABEL: @limit_in_memory(
; CHECK: load i32, ptr %size{{.*}} !kiln.hoisted
; CHECK-NEXT: sdiv
; CHECK-NEXT: br label %test
define void @limit_in_memory(ptr %size, ptr %out) {
start:
  br label %test
test:
  %k = phi i32 [0, %start], [%next, %body]
  %count = load i32, ptr %size
  %end = sdiv i32 %count, 2
  %more = icmp slt i32 %k, %end
  br i1 %more, label %body, label %done
body:
  store i32 %k, ptr %out
  %next = add nsw i32 %k, 1
  br label %test
done:
  ret void
}

; CHECK-LABEL: @limit_that_changes(
; CHECK: ; unchanged
define void @limit_that_changes(ptr %size) {
start:
  br label %test
test:
  %k = phi i32 [0, %start], [%next, %body]
  %end = load i32, ptr %size
  %more = icmp slt i32 %k, %end
  br i1 %more, label %body, label %done
body:
  store i32 %k, ptr %size
  %next = add nsw i32 %k, 1
  br label %test
done:
  ret void
}
