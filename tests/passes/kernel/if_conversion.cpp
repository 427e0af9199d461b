// The kernel IR that the translator makes of C++.
//
// RUN: kiln-translate --trace %s -- 2>&1 | sed -n '/^; after if-conv/,/^$/p' | FileCheck %s
#include <kiln/kiln.hpp>

#include <vector>

// Branches become guards, and what they assign becomes a select.
// CHECK-LABEL: kernel branches
// CHECK: [[POSITIVE:%[0-9]+]] = slt 0
// CHECK: if [[POSITIVE]]
// CHECK: [[LOADED:%[0-9]+]] = load i32 @table
// CHECK: end
// CHECK: [[CHOSEN:%[0-9]+]] = select i32 {{.*}}[[LOADED]]
// CHECK: store i32 @data %{{[0-9]+}} [[CHOSEN]]
void branches(std::vector<int>& data, const std::vector<int>& table) {
  kiln::parallelFor(data.size(), [&](int i) { data[i] = data[i] > 0 ? table[data[i]] : 1; });
}

// CHECK-LABEL: kernel counted
// CHECK: loop true %{{[0-9]+}}
// CHECK: induction i32 0 1
// CHECK: exit_test
// CHECK: result f32
void counted(std::vector<float>& sums, const std::vector<float>& in, int taps) {
  kiln::parallelFor(sums.size(), [&](int i) {
    float sum = 0;
    for (int k = 0; k < taps; ++k) sum += in[i + k];
    sums[i] = sum;
  });
}

// CHECK-LABEL: kernel uncounted
// CHECK: loop {{[^ ]+$}}
// CHECK-NOT: exit_test
// CHECK: repeat
void uncounted(std::vector<unsigned>& data) {
  kiln::parallelFor(data.size(), [&](int i) {
    unsigned value = data[i];
    while (value % 7 != 0) value = value * 3 + 1;
    data[i] = value;
  });
}

// CHECK-LABEL: kernel groups
// CHECK: parameter @tile local written
// CHECK: get_local_id
// CHECK: barrier
void groups(std::vector<int>& data) {
  kiln::Local<int> tile(64);
  kiln::parallelFor(kiln::Range::create(64, 64), [&](int i) {
    tile[kiln::getLocalId()] = data[i];
    kiln::localBarrier();
    data[i] = tile[63 - kiln::getLocalId()];
  });
}

// The second load of `twice` is dropped, which is right only while `out` is another array.
// CHECK-LABEL: kernel reloads
// CHECK-DAG: parameter @once global{{$}}
// CHECK-DAG: parameter @twice global early
void reloads(std::vector<int>& out, const std::vector<int>& once, const std::vector<int>& twice) {
  kiln::parallelFor(out.size() / 2, [&](int i) {
    out[2 * i] = once[i] + twice[i];
    out[2 * i + 1] = twice[i];
  });
}
