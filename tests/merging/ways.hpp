// The ways to run a kernel that must all give the same bits. They know nothing of the kernels.
#pragma once

#include <kiln/device.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

struct Way {
  kiln::Device device;
  /// As for `KILN_MERGE`.
  std::string merge = "off";
  /// What the profile must say of a kernel that takes three ids.
  std::array<int, 3> mergedItems{1, 1, 1};
  /// For the thread pool, as for `KILN_SIMD`.
  std::string simd = {};
  /// Of those items in x, the strips.
  int strips = 1;
  bool isStaged = false;
  bool isAcross = false;

  /// Makes later launches on `device` run this way.
  void select() const;
  [[nodiscard]] std::string name() const;
};

enum class Staging : std::uint8_t { Sometimes, Always };

/// The host compiler's own code, which owes nothing to the translator.
Way hostWay();
/// The device that `way` uses, running one item, or on the thread pool one vector, at a time.
Way plainWay(const Way& way);
/// The instruction set that `way` names, without lanes where the kernel has such a routine too.
Way scalarWay(const Way& way);
/// Successive values of `turn` start from different ways, so that a small `count` is enough for
/// many kernels to cover them all.
std::vector<Way> waysToRun(std::size_t count, std::size_t turn,
                           Staging staging = Staging::Sometimes);
