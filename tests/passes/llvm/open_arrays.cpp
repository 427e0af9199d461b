// RUN: trace=$(kiln-translate --trace %s -- -DKILN_DETAIL_MANAGED 2>&1 >/dev/null)
// RUN: after() { sed -n "/^; === /p; /^; after $1\$/,/^}/p" <<<"$trace"; }
// RUN: after check-open-arrays | FileCheck %s
#include <kiln/kiln.hpp>

// A kernel whose indices have bounds is lowered once, with no check.
// CHECK: ; === lambda at {{.*}}:[[@LINE+3]], plain variant
// CHECK-NOT: check-open-arrays
void bounded(float* out, const float* in) {
  kiln::parallelFor(4, [=](int i) { out[i] = in[i + 1]; });
}

// Of the three arrays, only `table` is open.
// CHECK: ; === lambda at {{.*}}:[[@LINE+2]], plain variant
void gather(float* out, const float* table, const int* indices) {
  kiln::parallelFor(4, [=](int i) { out[i] = table[indices[i]]; });
}
// CHECK: ; after check-open-arrays
// CHECK-NOT: @kiln.check
// CHECK: [[INDEX:%.*]] = call i64 @kiln.heap_index(ptr [[PLACE:%[^)]*]])
// CHECK-NEXT: [[LENGTH:%.*]] = call i64 @kiln.heap_length(ptr [[PLACE]])
// CHECK-NEXT: [[HOLDS:%.*]] = icmp ult i64 [[INDEX]], [[LENGTH]]
// CHECK-NEXT: call void @kiln.check(i1 [[HOLDS]], i64 [[INDEX]], i64 [[LENGTH]])
// CHECK-NEXT: load float, ptr [[PLACE]]
// CHECK-NOT: @kiln.check
// CHECK: {{^}}}
