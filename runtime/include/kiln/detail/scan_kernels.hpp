// The two kernels behind the scans. The input is divided into parts, and a launch has three passes:
// the first finds each part's total, the second scans those, and the third scans each part from the
// total before it. No item waits for another, and values are always combined in their order.
#pragma once

#include <kiln/buffer.hpp>
#include <kiln/detail/algorithm_plan.hpp>
#include <kiln/detail/group_scan.hpp>
#include <kiln/detail/operation.hpp>
#include <kiln/detail/plain.hpp>
#include <kiln/detail/shapes.hpp>
#include <kiln/detail/stand_in.hpp>
#include <kiln/detail/user_code.hpp>
#include <kiln/function_kernel.hpp>
#include <kiln/local.hpp>

#include <cstdint>
#include <type_traits>

namespace kiln::detail {

/// In place of the initial value, which only an exclusive scan has.
struct Inclusive {};

enum class ScanPass : int { Totals, ScanTotals, Results };

/// `In` and `Out` are each a `Buffer`, a `std::span`, or a view with a `data()` like theirs.
template <class T, class In, class Out, class Init, class Op>
struct Scan {
  using Value = T;
  using Result = typename Out::value_type;
  static constexpr bool isExclusive = !std::is_same_v<Init, Inclusive>;

  In in;
  Out out;
  Init init;
  Op op;
  std::int64_t count;
  int parts = 1;
  /// The elements, or the tiles, among the parts.
  Partition shares{};
  Buffer<T> totals{};

  /// A single part needs only the last pass.
  ShapePlan divide(Device device, std::int64_t things, std::int64_t smallest) {
    parts = countParts(device, things, smallest);
    shares = {things, parts};
    totals = BufferAccess::scratch<T>(parts);
    return {parts, parts > 1 ? 3 : 1};
  }
  [[nodiscard]] ScanPass currentPass() const {
    return parts > 1 ? ScanPass{getPassId()} : ScanPass::Results;
  }
};

/// Each item takes one part.
template <class Job>
struct ScanInChunks {
  using T = typename Job::Value;
  Job& job;

  static ShapePlan plan(Job& job, Device device) {
    return job.divide(device, job.count, smallestChunk(device));
  }

  void operator()(int part) const {
    workAlone();
    const ScanPass pass = job.currentPass();
    const auto in = job.in.data() + job.shares.startOf(part);
    const std::int64_t count = job.shares.sizeOf(part);
    T* const totals = job.totals.data();
    if (pass == ScanPass::Results) {
      writeResults(part, in, count, job.out.data() + job.shares.startOf(part));
    } else if (pass == ScanPass::Totals && part < job.parts - 1) {
      totals[part] = totalOf(in, count);
    } else if (pass == ScanPass::ScanTotals && part == 0) {
      if constexpr (Job::isExclusive) totals[0] = add(job.init, totals[0]);
      for (int i = 1; i < job.parts - 1; ++i) totals[i] = add(totals[i - 1], totals[i]);
    }
  }

  /// Four stretches side by side, so that each operation need not wait for the last. A part that is
  /// not the only one is long enough.
  T totalOf(const auto in, std::int64_t count) const {
    const std::int64_t quarter = count / 4;
    const auto at = [&](int stretch, std::int64_t i) {
      return static_cast<T>(in[stretch * quarter + i]);
    };
    T first = at(0, 0), second = at(1, 0), third = at(2, 0), fourth = at(3, 0);
    for (std::int64_t i = 1; i < quarter; ++i) {
      first = add(first, at(0, i));
      second = add(second, at(1, i));
      third = add(third, at(2, i));
      fourth = add(fourth, at(3, i));
    }
    for (std::int64_t i = 0; i < count % 4; ++i) fourth = add(fourth, at(4, i));
    return add(add(first, second), add(third, fourth));
  }

  void writeResults(int part, const auto in, std::int64_t count, auto* out) const {
    using Result = typename Job::Result;
    const T* const totals = job.totals.data();
    if constexpr (Job::isExclusive) {
      T total = job.init;
      if (part > 0) total = totals[part - 1];
      for (std::int64_t i = 0; i < count - 1; ++i) {
        const T next = add(total, static_cast<T>(in[i]));
        detail::assign(out[i], static_cast<Result>(total));
        total = next;
      }
      detail::assign(out[count - 1], static_cast<Result>(total));
    } else {
      T total = static_cast<T>(in[0]);
      if (part > 0) total = add(totals[part - 1], total);
      detail::assign(out[0], static_cast<Result>(total));
      for (std::int64_t i = 1; i < count; ++i) {
        total = add(total, static_cast<T>(in[i]));
        detail::assign(out[i], static_cast<Result>(total));
      }
    }
  }

  T add(T left, T right) const { return detail::combine<T>(job.op, left, right); }
};

/// Each group takes one part, a tile at a time. Neighbouring items move neighbouring elements to
/// and from local memory, where each item works on a stretch of its own.
template <class Job>
struct ScanInGroups {
  using T = typename Job::Value;
  /// Odd, so that the items' stretches start in different banks.
  static constexpr int stretch = sizeof(T) <= 4 ? 15 : sizeof(T) <= 8 ? 7 : sizeof(T) <= 24 ? 3 : 1;
  static constexpr int tileSize = algorithmGroupSize * stretch;
  static constexpr std::size_t localBytes = (tileSize + algorithmGroupSize) * sizeof(T);

  Job& job;
  Local<T> tile{tileSize};

  static ShapePlan plan(Job& job, Device device) {
    return job.divide(device, tilesFor(job.count, tileSize), 1);
  }

  void operator()() const {
    skipLanes();
    const ScanPass pass = job.currentPass();
    const int part = getGroupId();
    T* const totals = job.totals.data();
    std::int64_t start = job.shares.startOf(part) * tileSize;
    std::int64_t end = start + job.shares.sizeOf(part) * tileSize;
    if (end > job.count) end = job.count;
    if (pass == ScanPass::ScanTotals) {
      start = 0;
      end = part == 0 ? job.parts - 1 : 0;
    } else if (pass == ScanPass::Totals && part == job.parts - 1) {
      end = start;
    }

    // What comes before the tile.
    T carry = placeholder();
    bool hasCarry = Job::isExclusive && pass != ScanPass::Totals;
    if (pass == ScanPass::Results && part > 0) {
      carry = totals[part - 1];
      hasCarry = true;
    }
    for (; start < end; start += tileSize) {
      const int count = end - start < tileSize ? static_cast<int>(end - start) : tileSize;
      if (pass == ScanPass::ScanTotals) {
        forOwnElements<stretch>(count, [&](int i) { tile.data()[i] = totals[start + i]; });
      } else {
        const auto in = job.in.data() + start;
        forOwnElements<stretch>(count, [&](int i) { tile.data()[i] = static_cast<T>(in[i]); });
      }
      localBarrier();
      scanTile(count, hasCarry, carry, pass != ScanPass::Totals);
      localBarrier();
      if (pass == ScanPass::Results) {
        writeResults(count, carry, job.out.data() + start);
      } else if (pass == ScanPass::ScanTotals) {
        forOwnElements<stretch>(count, [&](int i) { totals[start + i] = tile.data()[i]; });
      }
      carry = tile.data()[count - 1];
      hasCarry = true;
      if (pass == ScanPass::Totals && getLocalId() == 0) totals[part] = carry;
      localBarrier();
    }
  }

  /// The initial value, or else anything.
  T placeholder() const {
    if constexpr (Job::isExclusive) {
      return job.init;
    } else {
      return detail::anyValue<T>();
    }
  }

  /// An inclusive scan in place; of just the last element unless `isWhole`. An item first sums what
  /// follows the start of the stretch before, up to its own start. Scanning those sums gives the
  /// result at each start.
  void scanTile(int count, bool hasCarry, const T& carry, bool isWhole) const {
    T* const own = tile.data() + getLocalId() * stretch;
    const int left = count - getLocalId() * stretch;
    T value = carry;
    if (getLocalId() == 0) {
      value = own[0];
      if (hasCarry) value = add(carry, value);
    } else if (left > 0) {
      value = own[1 - stretch];
      for (int i = 2 - stretch; i <= 0; ++i) value = add(value, own[i]);
    }
    value = detail::scanGroup<T>(value, job.op, (count + stretch - 1) / stretch, Line{__LINE__});
    if (left <= 0 || (!isWhole && left > stretch)) return;
    own[0] = value;
    for (int i = 1; i < stretch; ++i) {
      if (i < left) own[i] = value = add(value, own[i]);
    }
  }

  void writeResults(int count, const T& carry, auto* out) const {
    forOwnElements<stretch>(count, [&](int i) {
      T value = tile.data()[Job::isExclusive && i > 0 ? i - 1 : i];
      if (Job::isExclusive && i == 0) value = carry;
      detail::assign(out[i], static_cast<typename Job::Result>(value));
    });
  }

  T add(T left, T right) const { return detail::combine<T>(job.op, left, right); }
};

/// `device` may be null.
template <class Job>
void runScan(Strategy strategy, const Device* device, Job job) {
  detail::runShape<ScanInChunks<Job>, ScanInGroups<Job>>(strategy, device, job);
}

} // namespace kiln::detail
