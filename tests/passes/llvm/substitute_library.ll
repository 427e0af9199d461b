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

declare void @_ZNSt6ranges8__detail14__partial_sortIPi()
declare void @_ZNSt17_Temporary_bufferIPiiEC1()
declare void @_ZSt22__stable_sort_adaptiveIPi()
declare void @_ZSt29__stable_sort_adaptive_resizeIPi()
declare void @_ZSt21__inplace_stable_sortIPi()

; CHECK-LABEL: define {{.*}}@_ZNSt6ranges8__detail16__introsort_loopIPi(
; CHECK-NOT: br i1
; CHECK: call {{.*}}__partial_sort
; CHECK-NOT: call
; CHECK: }
define void @_ZNSt6ranges8__detail16__introsort_loopIPi(i1 %isDeep) {
  br i1 %isDeep, label %heap, label %recurse
heap:
  call void @_ZNSt6ranges8__detail14__partial_sortIPi()
  ret void
recurse:
  call void @_ZNSt6ranges8__detail16__introsort_loopIPi(i1 true)
  ret void
}

; CHECK-LABEL: define {{.*}}@_ZSt13__stable_sortIPi(
; CHECK-NOT: call
; CHECK: call {{.*}}__inplace_stable_sort
; CHECK-NOT: call
; CHECK: }
define void @_ZSt13__stable_sortIPi(i1 %hasAll, i1 %hasNone) {
  call void @_ZNSt17_Temporary_bufferIPiiEC1()
  br i1 %hasAll, label %all, label %less
all:
  call void @_ZSt22__stable_sort_adaptiveIPi()
  ret void
less:
  br i1 %hasNone, label %none, label %some
none:
  call void @_ZSt21__inplace_stable_sortIPi()
  ret void
some:
  call void @_ZSt29__stable_sort_adaptive_resizeIPi()
  ret void
}

; The same name outside the standard library.
; CHECK-LABEL: define {{.*}}@_ZN4user16__introsort_loopIPi(
; CHECK-NEXT: ; unchanged
define void @_ZN4user16__introsort_loopIPi(i1 %isDeep) {
  br i1 %isDeep, label %heap, label %done
heap:
  call void @_ZNSt6ranges8__detail14__partial_sortIPi()
  br label %done
done:
  ret void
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
