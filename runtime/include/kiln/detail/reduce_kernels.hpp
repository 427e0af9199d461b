// The two kernels behind `reduce`. Each leaves a few partial results for the host to combine. No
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
  /// The range's items, among the kernel's.
  Partition shares{};
  /// The number of the kernel's items, as a step in the box.
  Position stride{};
  Buffer<T> partials{};
};

/// Each item takes one stretch of the range.
template <class T, class Op, class Map>
struct ReduceInChunks {
  Reduction<T, Op, Map>& job;

  void operator()(int chunk, int /*y*/, int /*z*/) const {
    workAlone();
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
    using X = typename Item::X;
    std::int64_t done = 0;
    // Independent totals let a compiler use SIMD without reordering any arithmetic itself.
    constexpr int lanes = 128 / sizeof(T) < 32 ? 128 / sizeof(T) : 32;
    if constexpr (std::is_arithmetic_v<T>) {
      if (length >= 4 * lanes) {
        T totals[lanes];
        for (int lane = 0; lane < lanes; ++lane)
          totals[lane] = item(item.idOf(at.x + lane), at.y, at.z);
        for (done = lanes; done <= length - lanes; done += lanes) {
          const X first = item.idOf(at.x + done);
          for (int lane = 0; lane < lanes; ++lane) {
            totals[lane] =
                detail::combine<T>(job.op, totals[lane],
                                   item(static_cast<X>(first + static_cast<X>(lane)), at.y, at.z));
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

/// The kernel's items stride through the range side by side, and each group leaves one result.
template <class T, class Op, class Map>
struct ReduceInGroups {
  Reduction<T, Op, Map>& job;

  void operator()(int worker, int /*y*/, int /*z*/) const {
    const T own = detail::asStandIn<T>(job.map, job.box, [&](const auto& item) {
      Position at = job.box.locate(worker);
      T total = item(at);
      const auto addNext = [&] {
        job.box.advance(at, job.stride);
        total = detail::combine<T>(job.op, total, item(at));
      };
      // A batch's loads are all in flight at once.
      constexpr int batch = 8;
      std::int64_t left = job.shares.sizeOf(worker) - 1;
      for (; left >= batch; left -= batch) {
        for (int step = 0; step < batch; ++step) addNext();
      }
      for (; left > 0; --left) addNext();
      return total;
    });
    const T total = kiln::groupReduce<T, Op&>(own, job.op);
    if (getLocalId() == 0) job.partials[getGroupId<std::size_t>()] = total;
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
  if (device != nullptr) inChunks.setDevice(*device);
  const Device first = inChunks.getDevice();
  if (count == 0) return init;

  Kernel* kernel = &inChunks;
  std::int64_t groupSize = 1;
  if (usesGroups(strategy, first)) {
    if (device != nullptr) inGroups.setDevice(*device);
    kernel = &inGroups;
    // Half of the local memory is left to the driver and the map.
    const auto room = static_cast<std::int64_t>(first.getLocalMemorySize() / 2 / sizeof(T));
    groupSize = algorithmGroupSize;
    for (const std::int64_t limit : {count, room, std::int64_t{inGroups.getMaxGroupSize()}})
      groupSize = limit > 0 && limit < groupSize ? limit : groupSize;
  }
  const int parts = countParts(first, count, groupSize);
  const auto workers = static_cast<int>(parts * groupSize);
  job.shares = {count, workers};
  job.stride = job.box.locate(workers);
  job.partials = BufferAccess::scratch<T>(parts);
  kernel->execute(rangeLike(range, workers, static_cast<int>(groupSize)));

  const std::span<const T> partials = job.partials.read();
  auto finish = [&] {
    for (const T& partial : partials) init = detail::combine<T>(job.op, init, partial);
  };
  finishReduction([](void* work) { (*static_cast<decltype(finish)*>(work))(); }, &finish);
  return init;
}

} // namespace kiln::detail
