// What the edits of `translator/offload/` refer to. A unit under OFFLOAD may know nothing of Kiln,
// and a standard header could change what its code means. So this one, which comes first, includes
// none and only declares; offload.hpp follows the unit. Every name starts with "kiln".
#pragma once
#pragma GCC system_header

#include <kiln/detail/offload_turn.hpp>

#ifdef KILN_TRANSLATING
#define KILN_DETAIL_ON_HOST __attribute__((__annotate__("kiln_host_only")))
#else
#define KILN_DETAIL_ON_HOST
#endif

namespace kiln::detail {

/// A kernel that calls a function with an offloaded loop gets only the original.
#ifdef KILN_TRANSLATING
inline constexpr bool kilnIsHost = false;
#else
inline constexpr bool kilnIsHost = true;
#endif

// clang-format off
template <class KilnType> struct KilnStrip { using KilnIs = KilnType; };
template <class KilnType> struct KilnStrip<const KilnType> : KilnStrip<KilnType> {};
template <class KilnType> struct KilnStrip<KilnType&> : KilnStrip<KilnType> {};
template <class KilnType> struct KilnStrip<KilnType&&> : KilnStrip<KilnType> {};
template <class KilnType> struct KilnStrip<KilnType* __restrict> : KilnStrip<KilnType*> {};
// clang-format on
template <class KilnType>
using KilnPlain = typename KilnStrip<KilnType>::KilnIs;

// Iteration spaces.

enum class KilnTest { KilnLess, KilnAtMost, KilnGreater, KilnAtLeast, KilnDiffers };

/// One loop's iterations.
template <class KilnCounter>
struct KilnAxis {
  KilnCounter kilnFirst{};
  long long kilnStep = 1;
  long long kilnCount = 0;
};

template <KilnTest KilnIs, class KilnCounter, class KilnLimit>
KILN_DETAIL_ON_HOST KilnAxis<KilnCounter> kilnAxis(KilnCounter kilnFirst,
                                                   const KilnLimit& kilnLimit, long long kilnStep);

template <class KilnRange>
auto kilnBegin(KilnRange& kilnRange) {
  if constexpr (requires { kilnRange.begin(); })
    return kilnRange.begin();
  else
    return +kilnRange;
}
template <class KilnRange>
auto kilnEnd(KilnRange& kilnRange) {
  if constexpr (requires { kilnRange.end(); })
    return kilnRange.end();
  else
    return kilnRange + sizeof(kilnRange) / sizeof(*kilnRange);
}

/// A range, with x first.
struct KilnNest {
  int kilnDims;
  struct {
    long long kilnFirstId;
    long long kilnCount;
  } kilnSides[3]; // NOLINT(*-avoid-c-arrays): no standard header
};

// The operators of reductions and atomic updates.

enum class KilnOperator {
  KilnAdd,
  KilnSubtract,
  KilnMultiply,
  KilnDivide,
  KilnBitAnd,
  KilnBitOr,
  KilnBitXor,
  KilnShiftLeft,
  KilnShiftRight,
  KilnAnd,
  KilnOr,
  KilnMin,
  KilnMax,
  KilnAssign,
};

template <KilnOperator KilnOp, class KilnValue>
KilnValue kilnIdentityOf();

/// A variable that a reduction ends in.
template <KilnOperator KilnOp, class KilnValue>
struct KilnTarget {
  KilnValue& kilnPlace;
};
template <KilnOperator KilnOp, class KilnValue>
KilnTarget<KilnOp, KilnValue> kilnTarget(KilnValue& kilnPlace) {
  return {kilnPlace};
}

/// What one iteration gives to several reductions.
template <class KilnHead, class KilnRest>
struct KilnTotals {
  KilnHead kilnHead;
  KilnRest kilnRest;
};
template <class KilnHead, class... KilnRest>
auto kilnTotals(KilnHead kilnHead, KilnRest... kilnRest) {
  if constexpr (sizeof...(kilnRest) == 0) {
    return kilnHead;
  } else {
    const auto kilnOthers = detail::kilnTotals(kilnRest...);
    return KilnTotals<KilnHead, KilnPlain<decltype(kilnOthers)>>{kilnHead, kilnOthers};
  }
}

template <class KilnValue>
struct KilnChange {
  KilnValue kilnOld;
  KilnValue kilnNew;
};

/// Atomically `place = place op operand`, or `operand op place` if it is reversed.
template <KilnOperator KilnOp, bool KilnIsReversed = false, class KilnValue, class KilnOperand>
KilnChange<KilnValue> kilnUpdate(KilnValue& kilnPlace, KilnOperand kilnOperand);
template <class KilnValue>
KilnValue kilnRead(const KilnValue& kilnPlace);

/// Stands for one element of an array under reduction, until the end of the full expression.
template <KilnOperator KilnOp, class KilnValue>
struct KilnPart {
  ~KilnPart() {
    if (kilnOwn != detail::kilnIdentityOf<KilnOp, KilnValue>())
      detail::kilnUpdate<KilnOp>(kilnPlace, kilnOwn);
  }
  KilnValue& kilnValue() { return kilnOwn; }

  KilnValue& kilnPlace;
  KilnValue kilnOwn = detail::kilnIdentityOf<KilnOp, KilnValue>();
};
template <KilnOperator KilnOp, class KilnValue>
KilnPart<KilnOp, KilnValue> kilnPart(KilnValue& kilnPlace) {
  return {kilnPlace};
}

/// One execution of a loop, a region or a call. `KilnHere` is a type of that place's own.
class KilnTurn {
public:
  KilnTurn() = default;
  KilnTurn(const KilnTurn&) = delete;
  KilnTurn& operator=(const KilnTurn&) = delete;
  ~KilnTurn() {
    if (kilnIsHost && kilnChoice.kilnRecord != nullptr) kilnEnd();
  }

  /// Whether kernels may replace a team with these `if` and `num_threads` values; 0 is the default.
  KILN_DETAIL_ON_HOST inline bool kilnMayReplaceTeam(bool kilnIf, int kilnThreads);
  /// Chooses, and says whether the kernels are to run. `kilnWork` counts operations, or is 0 if
  /// that is unknown.
  template <class KilnHere>
  KILN_DETAIL_ON_HOST bool kilnChoose(double kilnWork);
  [[nodiscard]] bool kilnRunsOriginal() const { return !kilnIsHost || !kilnChoice.kilnIsKernel; }

  /// The first `KilnUnproved` dimensions are loops that OpenMP says nothing of. Unless their
  /// iterations are proved independent, it gives false and runs nothing.
  template <int KilnUnproved, class KilnBody, class... KilnTargets>
  KILN_DETAIL_ON_HOST bool kilnLaunch(const KilnNest& kilnNest, double kilnWeight,
                                      KilnBody kilnBody, KilnTargets... kilnTargets);
  /// For a schedule that gives one thread this many iterations in a row. Unless they are proved
  /// independent, one item runs them; or with `kilnIsRoundRobin`, all of one thread's.
  template <class KilnBody, class... KilnTargets>
  KILN_DETAIL_ON_HOST void kilnLaunchChunks(long long kilnChunkSize, bool kilnIsRoundRobin,
                                            const KilnNest& kilnNest, double kilnWeight,
                                            KilnBody kilnBody, KilnTargets... kilnTargets);
  /// Gives what `kilnLaunches` does, which may launch kernels.
  template <class KilnLaunches>
  KILN_DETAIL_ON_HOST void kilnRun(double kilnWork, const KilnLaunches& kilnLaunches);

private:
  KILN_DETAIL_ON_HOST inline void kilnEnd();

  KilnChoice kilnChoice;
  int kilnTeamSize = 0;
};

// Standard algorithms.

/// The end of the unit defines this for each call: it makes the same call with `kiln::par`.
template <unsigned long long KilnId>
struct KilnAlgorithm;

template <class KilnHere, class KilnResult, class... KilnArguments>
KILN_DETAIL_ON_HOST KilnResult kilnCallWithKernels(KilnTurn& kilnTurn, double kilnWork,
                                                   KilnArguments&&... kilnArguments);

/// `kilnWeight` counts the operations for one element.
template <unsigned long long KilnId, class KilnOriginal, class KilnPolicy, class KilnFirst,
          class KilnLast, class... KilnRest>
decltype(auto) kilnCall(double kilnWeight, const KilnOriginal& kilnOriginal,
                        KilnPolicy&& kilnPolicy, KilnFirst kilnFirst, KilnLast kilnLast,
                        KilnRest&&... kilnRest) {
  using KilnResult =
      decltype(kilnOriginal(kilnPolicy, kilnFirst, kilnLast, static_cast<KilnRest&&>(kilnRest)...));
  KilnTurn kilnTurn;
  if (kilnIsHost) {
    double kilnCount = 0;
    if constexpr (__is_same(KilnFirst, KilnLast))
      kilnCount = double(kilnLast - kilnFirst);
    else
      kilnCount = double(kilnLast);
    if (kilnCount > 0 && kilnTurn.kilnChoose<KilnOriginal>(kilnCount * kilnWeight)) {
      return detail::kilnCallWithKernels<KilnAlgorithm<KilnId>, KilnResult>(
          kilnTurn, kilnCount * kilnWeight, kilnFirst, kilnLast,
          static_cast<KilnRest&&>(kilnRest)...);
    }
  }
  return kilnOriginal(kilnPolicy, kilnFirst, kilnLast, static_cast<KilnRest&&>(kilnRest)...);
}

} // namespace kiln::detail
