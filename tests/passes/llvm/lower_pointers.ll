; RUN: kiln-opt lower-pointers %s | FileCheck %s

@a = external global [16 x i32]
@b = external global [16 x i32]

; CHECK-LABEL: @index(
; CHECK-NEXT: ; array: a
; CHECK-NEXT: [[A:%.+]] = call ptr @kiln.placeholder
; CHECK-NEXT: [[INDEX:%.+]] = add nsw i64 %i, 2
; CHECK-NEXT: [[PLACE:%.+]] = getelementptr i32, ptr [[A]], i64 [[INDEX]]
; CHECK-NEXT: store i32 0, ptr [[PLACE]]
define void @index(ptr %object, i64 %i) {
  %row = getelementptr inbounds i8, ptr @a, i64 8
  %p = getelementptr inbounds i32, ptr %row, i64 %i
  store i32 0, ptr %p
  ret void
}

; CHECK-LABEL: @either_array(
; CHECK-DAG: ; parameter: a_address
; CHECK-DAG: ; parameter: b_address
; CHECK: select i1 %c, i64
; CHECK: br i1
; CHECK-COUNT-2: store i32 0
define void @either_array(ptr %object, i1 %c) {
  %p = select i1 %c, ptr @a, ptr @b
  store i32 0, ptr %p
  ret void
}

; CHECK-LABEL: @either_variable(
; CHECK-NEXT: ; array: frame
; CHECK-NOT: {{; array|br }}
; CHECK: select i1 %c, i64 0, i64 1
define void @either_variable(ptr %object, i1 %c) {
  %x = alloca i32
  %y = alloca i32
  %p = select i1 %c, ptr %x, ptr %y
  store i32 0, ptr %p
  ret void
}

; CHECK-LABEL: @scalar_by_value(
; CHECK: [[VALUE:%.+]] = call float @kiln.placeholder
; CHECK-NOT: load
; CHECK: ret float [[VALUE]]
define float @scalar_by_value(ptr %object) {
  %scale = load float, ptr %object
  ret float %scale
}

; CHECK-LABEL: @no_pointers(
; CHECK-NEXT: ; unchanged
define i64 @no_pointers(ptr %object, i64 %i) {
  %difference = sub i64 %i, 1
  ret i64 %difference
}
