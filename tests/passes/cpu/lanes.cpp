// The forms that the CPU back end chooses. Results would stay right if it stopped choosing them.
//
// RUN: trace=$(kiln-translate --trace %s -- -O2 -march=x86-64-v4 2>&1 >/dev/null)
// RUN: check() {
// RUN:   sed -n "/^define .*@kiln_$1_kernel_avx512_wide(/,/^}/p" <<<"$trace" |
// RUN:     FileCheck %s --check-prefix="$2" --implicit-check-not="$3"
// RUN: }
#include <kiln/kiln.hpp>

#include <algorithm>
#include <array>
#include <vector>

using Floats = std::vector<float>;

// RUN: check scale SCALE masked
// SCALE-DAG: load float,
// SCALE-DAG: load <16 x float>
// SCALE: store <16 x float>
void scale(Floats& data, const Floats& factors, int n) {
  kiln::parallelFor(kiln::Range::create2D(n, n),
                    [&](int x, int y) { data[y * n + x] *= factors[y]; });
}

// A clamp is assumed not to take its bound.
// RUN: check smooth SMOOTH gather
// SMOOTH-COUNT-4: load <16 x float>
void smooth(Floats& out, const Floats& in, int n) {
  kiln::parallelFor(n, [&](int i) { out[i] = in[i] + in[std::min(i + 1, n - 1)]; });
}

// Each lane reads along a row of its own, so rows are loaded as vectors and transposed.
// RUN: check rows ROWS gather
// ROWS-COUNT-16: load <16 x float>
// ROWS: shufflevector <16 x float>
void rows(Floats& sums, const Floats& in, int n) {
  kiln::parallelFor(n, [&](int i) {
    float sum = 0;
    for (int k = 0; k < n; ++k) sum += in[i * n + k];
    sums[i] = sum;
  });
}

// The lanes' private elements are interleaved, so a uniform index is one vector access.
// RUN: check stack STACK scatter
// STACK: store <16 x float>
void stack(Floats& data, int depth) {
  kiln::parallelFor(data.size(), [&](int i) {
    std::array<float, 32> kept{};
    for (int k = 0; k < depth; ++k) kept[k] = data[i] * float(k);
    data[i] = kept[depth / 2];
  });
}

// RUN: check lookup LOOKUP scatter
// LOOKUP: call <16 x float> @llvm.masked.gather
void lookup(Floats& out, const Floats& table, const std::vector<int>& keys) {
  kiln::parallelFor(out.size(), [&](int i) {
    const float value = table[keys[i]];
    out[i] = value * value + 2 * value + 3;
  });
}

// Moving each member into its lane and out again would cost more than the arithmetic.
// RUN: FileCheck %s --check-prefix=MEMBERS <<<"$trace" \
// RUN:   --implicit-check-not=@kiln_members_kernel_avx512
// MEMBERS: define {{.*}}@kiln_members_kernel_scalar(
void members(std::vector<std::array<float, 6>>& bodies) {
  kiln::parallelFor(bodies.size(), [&](int i) {
    for (int axis = 0; axis < 3; ++axis) bodies[i][axis] += bodies[i][3 + axis];
  });
}

// A row's pointer is loaded once for all the lanes, and its elements as vectors.
// RUN: check nested NESTED gather
// NESTED: load <16 x float>
// NESTED: store <16 x float>
void nested(std::vector<Floats>& out, const std::vector<Floats>& in, int n) {
  kiln::parallelFor(kiln::Range::create2D(n, n), [&](int x, int y) { out[y][x] += in[y][x]; });
}

// Lanes would gather from a row each, so there is a scalar routine too. It knows that the arrays
// are apart, and so has its inner loop vectorised with no test for overlap.
// RUN: sed -n "/^define .*@kiln_whole_kernel[a-z0-9_]*_scalar(/,/^}/p" <<<"$trace" |
// RUN:   FileCheck %s --check-prefix=WHOLE --implicit-check-not="icmp ult ptr"
// WHOLE: store <{{[0-9]+}} x float>
void whole(std::vector<Floats>& out, const std::vector<Floats>& in, int n) {
  kiln::parallelFor(out.size(), [&](int y) {
    for (int x = 0; x < n; ++x) out[y][x] = 2 * in[y][x] + 1;
  });
}

// Both branches store to one place, so they share a store that needs no mask.
// RUN: check either EITHER masked.store
// EITHER: store <16 x float>
void either(Floats& out, const Floats& in, const Floats& others) {
  kiln::parallelFor(out.size(), [&](int i) {
    if (in[i] > 0)
      out[i] = others[i];
    else
      out[i] = 3 * in[i] * in[i];
  });
}
