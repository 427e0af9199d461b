; RUN: kiln-opt substitute-library %s | FileCheck %s

declare i64 @strlen(ptr)
declare i64 @kiln_lib_strlen(ptr)
declare i32 @kiln_lib_isdigit(i32)

; CHECK-LABEL: define {{.*}}@c_library(
; CHECK-NEXT: call i64 @kiln_lib_strlen(ptr %text)
define i64 @c_library(ptr %text) {
  %length = call i64 @strlen(ptr %text)
  ret i64 %length
}

; CHECK-LABEL: define {{.*}}@_ZSt16__introsort_loopIPi(
; CHECK-NEXT: icmp eq i64 0, 0
define i1 @_ZSt16__introsort_loopIPi(i64 %__depth_limit) {
  %useHeapSort = icmp eq i64 %__depth_limit, 0
  ret i1 %useHeapSort
}

define i32 @isdigit(i32 %code) {
  ret i32 0
}

; CHECK-LABEL: define {{.*}}@users_own_definition(
; CHECK-NEXT: ; unchanged
define i32 @users_own_definition(i32 %code) {
  %result = call i32 @isdigit(i32 %code)
  ret i32 %result
}
