#pragma once

#include <kiln/detail/integer.hpp>

#include <cstdint>

namespace kiln {

/// Philox4x32-10, as a standard uniform random bit generator. Making one costs nothing, so give
/// each work-item its own stream. The bits and `uniform()` are the same on every device.
class Random {
public:
  using result_type = std::uint32_t;

  /// The seed is the key. The stream is the high half of the counter, whose low half starts at 0.
  template <detail::IntegerLike Seed = int, detail::IntegerLike Stream = int>
  constexpr Random(Seed seed, Stream stream) noexcept
      : seed_(static_cast<std::uint64_t>(seed)), stream_(static_cast<std::uint64_t>(stream)) {}
  template <detail::IntegerLike Seed>
  constexpr explicit Random(Seed seed) noexcept : Random(seed, 0) {}
  constexpr Random() noexcept = default;

  static constexpr result_type min() noexcept { return 0; }
  static constexpr result_type max() noexcept { return UINT32_MAX; }

  constexpr result_type operator()() noexcept {
    if (unread_ == 0) {
      words_ = encrypt(counter_++);
      unread_ = wordsInBlock;
    }
    // The words move up, as an index would keep them out of a GPU's registers.
    const result_type next = words_.first;
    words_ = {words_.second, words_.third, words_.fourth, 0};
    --unread_;
    return next;
  }

  /// In [0, 1): a multiple of 2^-24, from the top of one word.
  constexpr float uniform() noexcept { return static_cast<float>((*this)() >> 8) * 0x1p-24F; }

  /// Mean 0 and variance 1, by Box and Muller's method. Every other call takes two words.
  float normal() noexcept {
    hasSpare_ = !hasSpare_;
    if (!hasSpare_) return spare_;
    const float aboveZero = (static_cast<float>((*this)()) + 0.5F) * 0x1p-32F;
    const float radius = __builtin_sqrtf(-2 * __builtin_logf(aboveZero));
    const float angle = 6.2831853F * uniform();
    spare_ = radius * __builtin_sinf(angle);
    return radius * __builtin_cosf(angle);
  }

  /// Skips this many words, in constant time.
  constexpr void discard(std::uint64_t count) noexcept {
    for (; count != 0 && unread_ != 0; --count) (*this)();
    counter_ += count / wordsInBlock;
    for (count %= wordsInBlock; count != 0; --count) (*this)();
  }

  /// Whether both will give the same numbers.
  friend constexpr bool operator==(const Random& a, const Random& b) noexcept {
    return a.seed_ == b.seed_ && a.stream_ == b.stream_ && a.counter_ == b.counter_ &&
           a.unread_ == b.unread_ && a.hasSpare_ == b.hasSpare_ &&
           (!a.hasSpare_ || a.spare_ == b.spare_);
  }

private:
  static constexpr std::uint32_t wordsInBlock = 4;

  struct Block {
    std::uint32_t first, second, third, fourth;
  };

  static constexpr std::uint32_t low(std::uint64_t bits) noexcept {
    return static_cast<std::uint32_t>(bits);
  }
  static constexpr std::uint32_t high(std::uint64_t bits) noexcept { return low(bits >> 32); }

  /// Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3", 2011.
  [[nodiscard]] constexpr Block encrypt(std::uint64_t counter) const noexcept {
    Block block{low(counter), high(counter), low(stream_), high(stream_)};
    for (std::uint32_t round = 0; round < 10; ++round) {
      const std::uint64_t left = std::uint64_t{0xD2511F53} * block.first;
      const std::uint64_t right = std::uint64_t{0xCD9E8D57} * block.third;
      block = {high(right) ^ block.second ^ (low(seed_) + round * 0x9E3779B9), low(right),
               high(left) ^ block.fourth ^ (high(seed_) + round * 0xBB67AE85), low(left)};
    }
    return block;
  }

  std::uint64_t seed_ = 0;
  std::uint64_t stream_ = 0;
  std::uint64_t counter_ = 0;
  Block words_{};
  std::uint32_t unread_ = 0;
  float spare_ = 0;
  bool hasSpare_ = false;
};

} // namespace kiln
