// Blocks so long that the translator's tables grow several times while it works on one.
#include <kiln/kiln.hpp>

#include <cstddef>
#include <utility>
#include <vector>

template <std::size_t... Steps>
void mix(const std::vector<long>& in, std::vector<long>& out, std::index_sequence<Steps...>) {
  kiln::parallelFor(in.size(), [&](int i) {
    constexpr int count = sizeof...(Steps);
    ((out[i * count + int{Steps}] = in[i / int{Steps + 2}] * 3 + (in[i] ^ long{Steps})), ...);
  });
}

void mixAll(const std::vector<long>& in, std::vector<long>& out) {
  mix(in, out, std::make_index_sequence<40>());
}
