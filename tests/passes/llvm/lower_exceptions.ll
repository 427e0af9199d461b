; RUN: kiln-opt lower-exceptions %s | FileCheck %s

@_ZTIi = external constant ptr
declare void @__cxa_throw(ptr, ptr, ptr) noreturn
declare void @exit(i32) noreturn
declare void @work()
declare i32 @__gxx_personality_v0(...)

; CHECK-LABEL: @throws(
; CHECK-NEXT: call void @kiln.fail() [[THROW:#[0-9]+]]
; CHECK-NEXT: unreachable
define void @throws(ptr %exception) {
  call void @__cxa_throw(ptr %exception, ptr @_ZTIi, ptr null)
  unreachable
}

; CHECK-LABEL: @catches(
; CHECK-NEXT: call void @work() [[CAUGHT:#[0-9]+]]
; CHECK-NOT: landingpad
define void @catches() personality ptr @__gxx_personality_v0 {
  invoke void @work() to label %done unwind label %handler
handler:
  %exception = landingpad { ptr, i32 } catch ptr null
  br label %done
done:
  ret void
}

; CHECK-LABEL: @cleans_up(
; CHECK-NEXT: call void @work(){{$}}
; CHECK-NOT: resume
define void @cleans_up() personality ptr @__gxx_personality_v0 {
  invoke void @work() to label %done unwind label %cleanup
cleanup:
  %exception = landingpad { ptr, i32 } cleanup
  resume { ptr, i32 } %exception
done:
  ret void
}

; `exit` may mean success, so it is left to be refused.
; CHECK-LABEL: @exits(
; CHECK-NEXT: ; unchanged
define void @exits() {
  call void @exit(i32 0)
  unreachable
}

; CHECK-DAG: attributes [[THROW]] = {{.*}}"kiln-subject"="threw int" "kiln-throws"
; CHECK-DAG: attributes [[CAUGHT]] = { "kiln-caught" }
