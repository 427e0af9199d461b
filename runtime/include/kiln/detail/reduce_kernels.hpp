// The three kernels behind `reduce`. Each leaves a few partial results for the host to combine. No
// identity element is known, so every total starts from a first value.
#pragma once

#include <kiln/buffer.hpp>
#include <kiln/detail/algorithm_plan.hpp>
#include <kiln/detail/operation.hpp>
#include <kiln/detail/stand_in.hpp>
#include <kiln/function_kernel.hpp>
#include <kiln/group.hpp>

#include <cstdint>
#include <type_traits>

namespace kiln::detail {

template <class T, class Op, class Map>
struct Reduction {
  Op op;
  Map map;
  BoxFor<Map> box;
  /// The items among the chunks; or whole rows of one item for each of a group's, among the groups.
  Partition shares{};
  /// The items after the last whole row, which go to the last group.
  int leftOver = 0;
  /// A row, as a step in the box.
  Position groupStep{};
  Buffer<T> partials{};
};

/// Hot loops count in the id's own type. A compiler then knows that elements are a constant
/// distance apart, which it does not for ids that are each narrowed from a wider count.
template <class X>
constexpr X idAfter(X id, int steps) {
  return static_cast<X>(id + static_cast<X>(steps));
}

/// Each item takes one stretch of the range.
template <class T, class Op, class Map>
struct ReduceInChunks {
  Reduction<T, Op, Map>& job;

  void operator()(int chunk, int /*y*/, int /*z*/) const {
    workAlone();
    skipLanes();
    job.partials[static_cast<std::size_t>(chunk)] =
        detail::asStandIn<T>(job.map, job.box, [&](const auto& item) {
          Position at = job.box.locate(job.shares.startOf(chunk));
          T total = item(at);
          std::int64_t length = 1;
          for (std::int64_t left = job.shares.sizeOf(chunk) - 1; left > 0; left -= length) {
            job.box.advance(at, {length, 0, 0});
            length = left < job.box.size.x - at.x ? left : job.box.size.x - at.x;
            total = addRow(total, item, at, length);
          }
          return total;
        });
  }

  template <class Item>
  T addRow(T total, const Item& item, const Position at, std::int64_t length) const {
    std::int64_t done = 0;
    // Independent totals let a compiler use SIMD without reordering any arithmetic itself.
    constexpr int lanes = sizeof(T) <= 4 ? 32 : 16;
    if constexpr (std::is_arithmetic_v<T>) {
      if (length >= std::int64_t{4} * lanes) {
        T totals[std::size_t{lanes}];
        auto first = item.idOf(at.x);
        for (int lane = 0; lane < lanes; ++lane)
          totals[lane] = item(idAfter(first, lane), at.y, at.z);
        for (done = lanes; done <= length - lanes; done += lanes) {
          first = idAfter(first, lanes);
          for (int lane = 0; lane < lanes; ++lane) {
            totals[lane] =
                detail::combine<T>(job.op, totals[lane], item(idAfter(first, lane), at.y, at.z));
          }
        }
        for (const T lane : totals) total = detail::combine<T>(job.op, total, lane);
      }
    }
    for (; done < length; ++done)
      total = detail::combine<T>(job.op, total, item(item.idOf(at.x + done), at.y, at.z));
    return total;
  }
};

/// Each group takes one stretch of the range, with neighbouring items on neighbouring elements.
template <class T, class Op, class Map>
struct ReduceInGroups {
  Reduction<T, Op, Map>& job;

  void operator()() const {
    skipLanes();
    const int group = getGroupId();
    const int rank = getLocalId();
    const bool takesLeftOver = group == getNumGroups() - 1 && rank < job.leftOver;
    const std::int64_t start = job.shares.startOf(group) * algorithmGroupSize + rank;
    const std::int64_t count = job.shares.sizeOf(group) + (takesLeftOver ? 1 : 0);
    const T own = detail::asStandIn<T>(job.map, job.box, [&](const auto& item) {
      Position at = job.box.locate(start);
      auto x = item.idOf(at.x);
      T total = item(at);
      const auto addNext = [&] {
        if constexpr (std::is_same_v<BoxFor<Map>, Box<1>>) {
          x = idAfter(x, algorithmGroupSize);
        } else {
          job.box.advance(at, job.groupStep);
          x = item.idOf(at.x);
        }
        total = detail::combine<T>(job.op, total, item(x, at.y, at.z));
      };
      // A batch's loads are all in flight at once.
      constexpr int batch = 8;
      std::int64_t left = count - 1;
      for (; left >= batch; left -= batch) {
        for (int step = 0; step < batch; ++step) addNext();
      }
      for (; left > 0; --left) addNext();
      return total;
    });
    const T total = kiln::groupReduce<T, Op&>(own, job.op);
    if (rank == 0) job.partials[static_cast<std::size_t>(group)] = total;
  }
};

/// Each group is one block of SIMD lanes, which goes along the rows of its stretch. Every item
/// leaves a result. A row of the range is at least as long as a group.
template <class T, class Op, class Map>
struct ReduceInLanes {
  Reduction<T, Op, Map>& job;

  void operator()() const {
    const int lane = getLocalId();
    const int lanes = getLocalSize();
    const int group = getGroupId();
    T& result = job.partials.data()[group * lanes + lane];
    result = detail::asStandIn<T>(job.map, job.box, [&](const auto& item) {
      BoxFor<Map> blocks = job.box;
      blocks.size.x /= lanes;
      Position at = blocks.locate(job.shares.startOf(group));
      // Any value will do. A second call of the map would lengthen the build.
      T total = result;
      bool hasTotal = false;
      for (std::int64_t left = job.shares.sizeOf(group); left > 0;) {
        const std::int64_t count = left < blocks.size.x - at.x ? left : blocks.size.x - at.x;
        const std::int64_t end =
            at.x + count < blocks.size.x ? (at.x + count) * lanes : job.box.size.x;
        for (std::int64_t x = at.x * lanes; x < end; x += lanes, hasTotal = true) {
          if (lane >= end - x) continue;
          const T value = item(idAfter(item.idOf(x), lane), at.y, at.z);
          total = hasTotal ? detail::combine<T>(job.op, total, value) : value;
        }
        blocks.advance(at, {count, 0, 0});
        left -= count;
      }
      return total;
    });
  }
};

/// `device` may be null.
template <class T, class Op, class Map>
T reduceWith(Strategy strategy, const Device* device, const Range& range, T init, Op op, Map map) {
  checkReduceRange(range, Caller<IdsOf<Map>>::parameters);
  const std::int64_t count = range.getItemCount();
  Reduction<T, Op, Map> job{
      std::move(op),
      std::move(map),
      {{range.getOffset(0), range.getOffset(1), range.getOffset(2)},
       {range.getGlobalSize(0), range.getGlobalSize(1), range.getGlobalSize(2)}}};
  auto inChunks = kiln::makeKernel(ReduceInChunks<T, Op, Map>{job});
  auto inGroups = kiln::makeKernel(ReduceInGroups<T, Op, Map>{job});
  auto inLanes = kiln::makeKernel(ReduceInLanes<T, Op, Map>{job});
  if (device != nullptr) {
    inChunks.setDevice(*device);
    inGroups.setDevice(*device);
  }
  const Device first = inChunks.getDevice();
  if (count == 0) return init;

  const auto divide = [&](std::int64_t things) {
    // Fewer, longer streams are faster from a GPU's memory, and leave the host less to combine.
    const int parts = countGroups(first, things, 1, 4);
    job.shares = {things, parts};
    job.partials = BufferAccess::results<T>(parts);
    return parts;
  };
  const bool mayUseLanes =
      strategy == Strategy::SuitDevice && first.getKind() == DeviceKind::ThreadPool;
  const int lanes = mayUseLanes ? lanesOf(inLanes) : 0;
  const std::int64_t blocks = lanes == 0 ? 0 : count / job.box.size.x * (job.box.size.x / lanes);
  if (blocks >= first.getComputeUnits()) {
    // The host combines a result for each lane, so the parts are long.
    const int most = countParts(first, blocks, 256);
    const int parts = most > first.getComputeUnits() ? most : first.getComputeUnits();
    job.shares = {blocks, parts};
    job.partials = BufferAccess::results<T>(parts * lanes);
    inLanes.setDevice(first).execute(rangeLike(range, parts * lanes, lanes));
  } else if (usesGroups(strategy, first) && inGroups.getMaxGroupSize() >= algorithmGroupSize) {
    // Every item must have a first value.
    const int groupSize = count < algorithmGroupSize ? static_cast<int>(count) : algorithmGroupSize;
    job.leftOver = static_cast<int>(count % algorithmGroupSize);
    job.groupStep = job.box.locate(algorithmGroupSize);
    inGroups.execute(rangeLike(range, divide(count / algorithmGroupSize) * groupSize, groupSize));
  } else {
    inChunks.execute(rangeLike(range, divide(count), 1));
  }

  const std::span<const T> partials = job.partials.read();
  auto finish = [&] {
    for (const T& partial : partials) init = detail::combine<T>(job.op, init, partial);
  };
  finishReduction([](void* work) { (*static_cast<decltype(finish)*>(work))(); }, &finish);
  return init;
}

} // namespace kiln::detail
