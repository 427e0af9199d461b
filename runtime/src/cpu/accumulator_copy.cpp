#include "cpu/accumulator_copy.hpp"

#include "plan/footprint.hpp"

#include <algorithm>

namespace kiln::detail {

namespace {

template <class T>
T combine(Accumulation operation, T left, T right) {
  using Signed = std::make_signed_t<T>;
  switch (operation) {
  case Accumulation::And: return left & right;
  case Accumulation::Or: return left | right;
  case Accumulation::Xor: return left ^ right;
  case Accumulation::SignedMin: return T(std::min(Signed(left), Signed(right)));
  case Accumulation::SignedMax: return T(std::max(Signed(left), Signed(right)));
  case Accumulation::UnsignedMin: return std::min(left, right);
  case Accumulation::UnsignedMax: return std::max(left, right);
  default: return left + right;
  }
}

/// Elements that no item touched may be other members of an object, and are left alone.
template <class T>
void apply(const Accumulator& accumulator, std::span<const std::byte> copy, std::byte* array) {
  for (std::size_t at = 0; at + sizeof(T) <= copy.size(); at += sizeof(T)) {
    const T change = loadAt<T>(&copy[at]);
    if (change == T(accumulator.identity)) continue;
    const std::atomic_ref element(*reinterpret_cast<T*>(array + at));
    if (accumulator.operation == Accumulation::Add) {
      element.fetch_add(change, std::memory_order_relaxed);
      continue;
    }
    T old = element.load(std::memory_order_relaxed);
    while (!element.compare_exchange_weak(old, combine(accumulator.operation, old, change),
                                          std::memory_order_relaxed)) {
    }
  }
}

} // namespace

void startCopy(const Accumulator& accumulator, std::span<std::byte> copy) noexcept {
  if (accumulator.identity == 0) return void(std::ranges::fill(copy, std::byte{0}));
  for (std::size_t at = 0; at + accumulator.elementSize <= copy.size();
       at += accumulator.elementSize)
    std::memcpy(&copy[at], &accumulator.identity, accumulator.elementSize);
}

void applyCopy(const Accumulator& accumulator, std::span<const std::byte> copy,
               std::byte* array) noexcept {
  if (accumulator.elementSize == sizeof(std::uint32_t))
    apply<std::uint32_t>(accumulator, copy, array);
  else
    apply<std::uint64_t>(accumulator, copy, array);
}

} // namespace kiln::detail
