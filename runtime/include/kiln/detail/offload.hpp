// Defines what offload_front.hpp declares. It follows the user's unit, whose macros are gone by
// then; templates are instantiated at the end of a unit too.
#pragma once

#include <kiln/detail/offload_front.hpp>
#include <kiln/detail/offload_operators.hpp>
#include <kiln/detail/offload_runtime.hpp>
#include <kiln/detail/stand_in.hpp>
#include <kiln/function_kernel.hpp>
#include <kiln/reduce.hpp>

#ifdef _OPENMP
#include <omp.h>
#endif

#include <cstdint>
#include <optional>
#include <type_traits>
#include <utility>

namespace kiln::detail {

template <KilnTest Test, class Counter, class Limit>
KilnAxis<Counter> kilnAxis(Counter first, const Limit& limit, long long step) {
  using enum KilnTest;
  __extension__ using Wide = __int128;
  Wide distance = 0;
  if constexpr (std::is_integral_v<Counter>) {
    distance = Wide{static_cast<Counter>(limit)} - first;
  } else {
    distance = limit - first;
  }
  const bool descends = Test == KilnDiffers ? step < 0 : Test == KilnGreater || Test == KilnAtLeast;
  const Wide length =
      (descends ? -distance : distance) + (Test == KilnAtMost || Test == KilnAtLeast);
  const long long stride = descends ? -step : step;
  if (length <= 0 || stride <= 0) return {first, step, 0};
  return {first, step, static_cast<long long>(stride == 1 ? length : (length - 1) / stride + 1)};
}

inline Range rangeOf(const KilnNest& nest) {
  const auto& [x, y, z] = nest.kilnSides;
  const Range range = nest.kilnDims == 1   ? Range::create(x.kilnCount)
                      : nest.kilnDims == 2 ? Range::create2D(x.kilnCount, y.kilnCount)
                                           : Range::create3D(x.kilnCount, y.kilnCount, z.kilnCount);
  return range.withOffset(x.kilnFirstId, y.kilnFirstId, z.kilnFirstId);
}

#ifdef _OPENMP

bool KilnTurn::kilnMayReplaceTeam(bool condition, int threads) {
  if (!condition || omp_get_level() != 0) return false;
  kilnTeamSize = threads != 0 ? threads : omp_get_max_threads();
  return kilnTeamSize > 1 && omp_get_thread_limit() > 1 && omp_get_max_active_levels() > 0;
}

/// The team is always whole: libgomp ends the threads that a smaller one leaves out.
inline Team openMpTeam(int size) {
  static const int processors = omp_get_num_procs();
  return {size, processors, [](int threads, void (*work)(void*, int), void* context) {
#pragma omp parallel num_threads(threads)
            work(context, omp_get_thread_num());
          }};
}

#endif

void KilnTurn::kilnEnd() { endVersion(kilnChoice); }

template <class Here>
bool KilnTurn::kilnChoose(double work) {
  static char place = 0;
  chooseVersion(kilnChoice, &place, work);
  return kilnChoice.kilnIsKernel;
}

template <class Launches>
void KilnTurn::kilnRun(double work, const Launches& launches) {
  Team team;
#ifdef _OPENMP
  if (kilnTeamSize != 0) team = openMpTeam(kilnTeamSize);
#endif
  runOffloaded(
      kilnChoice, work, team, [](void* erased) { (*static_cast<const Launches*>(erased))(); },
      const_cast<Launches*>(&launches));
}

/// A reduction's map as a plain kernel, for the test of independence. It is never launched.
template <class T, class Ids, class Map>
struct MapAlone;
template <class T, class... Ids, class Map>
struct MapAlone<T, IdList<Ids...>, Map> {
  Map& map;
  /// It keeps the loads that only the result needs.
  Buffer<T> results{};

  void operator()(Ids... ids) const {
    skipLanes();
    results[0] = map(ids...);
  }
};

template <int Unproved, class Map, KilnOperator... Ops, class... Ts>
bool tryReduce(const Range& range, Map& map, KilnTarget<Ops, Ts>... targets) {
  const auto start = detail::kilnTotals(targets.kilnPlace...);
  if constexpr (Unproved != 0) {
    auto alone = kiln::makeKernel(MapAlone<KilnPlain<decltype(start)>, IdsOf<Map>, Map>{map});
    if (!areItemsIndependent(alone, range, Unproved)) return false;
  }
  detail::storeTotals(kiln::reduce(range, start, CombineTotals<Ops...>{}, std::move(map)),
                      targets.kilnPlace...);
  return true;
}

inline double workOf(const KilnNest& nest, double weight) {
  for (int dim = 0; dim < nest.kilnDims; ++dim) weight *= double(nest.kilnSides[dim].kilnCount);
  return weight;
}

template <int Unproved, class Body, class... Targets>
bool KilnTurn::kilnLaunch(const KilnNest& nest, double weight, Body body, Targets... targets) {
  const double work = workOf(nest, weight);
  if (work == 0) return Unproved == 0;
  bool hasRun = false;
  kilnRun(work, [&] {
    const Range range = rangeOf(nest);
    if constexpr (sizeof...(targets) != 0) {
      hasRun = detail::tryReduce<Unproved>(range, body, targets...);
    } else {
      auto kernel = kiln::makeKernel(std::move(body));
      hasRun = Unproved == 0 || areItemsIndependent(kernel, range, Unproved);
      if (hasRun) kernel.execute(range);
    }
  });
  return hasRun;
}

/// The items take turns to get a chunk of a nest's iterations, and each runs its own in order.
template <class Targets, class Body>
struct InChunks;
template <KilnOperator... Ops, class... Ts, class Body>
struct InChunks<void(KilnTarget<Ops, Ts>...), Body> {
  Body& body;
  BoxFor<Body> box;
  long long iterations;
  long long chunkSize;
  long long chunks;
  long long items;

  auto operator()(long long item) const {
    if constexpr (sizeof...(Ops) == 0) {
      forEachIteration(item, [&](long long iteration) { run(iteration); });
    } else {
      auto totals = detail::kilnTotals(detail::kilnIdentityOf<Ops, Ts>()...);
      forEachIteration(item, [&](long long iteration) {
        totals = CombineTotals<Ops...>{}(totals, run(iteration));
      });
      return totals;
    }
  }

private:
  void forEachIteration(long long item, const auto& visit) const {
    for (long long chunk = item; chunk < chunks; chunk += items) {
      const long long first = chunk * chunkSize;
      const long long length = iterations - first < chunkSize ? iterations - first : chunkSize;
      for (long long step = 0; step < length; ++step) visit(first + step);
    }
  }

  auto run(long long iteration) const { // NOLINT(modernize-use-nodiscard): it may be void
    using Ids = Caller<IdsOf<Body>>;
    const Position at = box.locate(iteration);
    return detail::callWithIds(body, static_cast<typename Ids::X>(box.first.x + at.x),
                               static_cast<typename Ids::Y>(box.first.y + at.y),
                               static_cast<typename Ids::Z>(box.first.z + at.z));
  }
};

template <class Body, class... Targets>
void KilnTurn::kilnLaunchChunks(long long chunkSize, bool isRoundRobin, const KilnNest& nest,
                                double weight, Body body, Targets... targets) {
  const double work = workOf(nest, weight);
  if (work == 0 || kilnLaunch<Caller<IdsOf<Body>>::count>(nest, weight, body, targets...)) return;
  kilnRun(work, [&] {
    const long long iterations = rangeOf(nest).getItemCount();
    const long long length = chunkSize > 1 ? chunkSize : 1;
    const long long chunks = (iterations - 1) / length + 1;
    const long long items = isRoundRobin && kilnTeamSize < chunks ? kilnTeamSize : chunks;
    const auto& [x, y, z] = nest.kilnSides;
    const BoxFor<Body> box{{x.kilnFirstId, y.kilnFirstId, z.kilnFirstId},
                           {x.kilnCount, y.kilnCount, z.kilnCount}};
    InChunks<void(Targets...), Body> inChunks{body, box, iterations, length, chunks, items};
    limitParallelism(items);
    if constexpr (sizeof...(targets) != 0) {
      detail::tryReduce<0>(items, inChunks, targets...);
    } else {
      kiln::parallelFor(items, inChunks);
    }
  });
}

template <class Here, class Result, class... Arguments>
Result kilnCallWithKernels(KilnTurn& turn, double work, Arguments&&... arguments) {
  if constexpr (std::is_void_v<Result>) {
    turn.kilnRun(work, [&] { Here::call(std::forward<Arguments>(arguments)...); });
  } else {
    std::optional<Result> result;
    turn.kilnRun(work, [&] { result.emplace(Here::call(std::forward<Arguments>(arguments)...)); });
    return *std::move(result);
  }
}

} // namespace kiln::detail
