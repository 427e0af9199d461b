; RUN: kiln-opt mark-objections %s | FileCheck %s

; CHECK-LABEL: @replaceable(
; CHECK-NEXT: call void @kiln.refuse() [[PROBLEM:#[0-9]+]], !dbg
define weak void @replaceable() "kiln-objection"="'replaceable'" !dbg !3 {
  ret void
}

; CHECK-LABEL: @ordinary(
; CHECK-NEXT: ; unchanged
; CHECK-NEXT: ret void
define void @ordinary() {
  ret void
}

; CHECK: attributes [[PROBLEM]] = {{.*}}"kiln-problem"={{.*}}"kiln-subject"="'replaceable'"

!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C_plus_plus, file: !2, emissionKind: LineTablesOnly)
!2 = !DIFile(filename: "user.cpp", directory: ".")
!3 = distinct !DISubprogram(name: "replaceable", file: !2, type: !4, spFlags: DISPFlagDefinition, unit: !1)
!4 = !DISubroutineType(types: !{})
