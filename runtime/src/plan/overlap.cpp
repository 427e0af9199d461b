#include "plan/overlap.hpp"

#include "ir/bounds/meeting.hpp"

#include <algorithm>
#include <numeric>

namespace kiln::detail {

namespace {

/// A proof of more would take longer than most launches could repay.
constexpr int mostPairsOfReaches = 4096;

/// From best to worst.
enum class Relation : std::uint8_t { Apart, Adjacent, InPlace, Unknown };

/// Whether the kernel gets at the region only by indexing its array. An address is another way in,
/// and would be right for just one of the layouts that may follow the proof.
bool isOnlyIndexed(const Packing& packing, std::size_t region) {
  const Footprint& footprint = packing.footprint();
  const Variant& plain = footprint.descriptor().plain;
  const auto isAddress = [&](const Argument& argument) {
    return argument.kind == ArgumentKind::Address && argument.index == region;
  };
  return packing.planOf(region).isArgument && !footprint.region(region).isFamily &&
         footprint.region(region).source != Source::Local && !plain.uses[region].patched &&
         !plain.uses[region].located && !hasPatches(footprint, plain, region) &&
         std::ranges::none_of(plain.arguments, isAddress);
}

class OverlapProof {
public:
  explicit OverlapProof(const Packing& packing)
      : packing_(packing), footprint_(packing.footprint()),
        proved_{QuickVector<std::size_t>(footprint_.regionCount())} {
    std::iota(proved_.leaders.begin(), proved_.leaders.end(), std::size_t{0});
  }

  std::optional<HarmlessOverlap> run() && {
    for (std::size_t later = 0; later < footprint_.regionCount(); ++later) {
      if (packing_.planOf(later).offset != 0 && !isOnlyIndexed(packing_, later))
        return std::nullopt;
      for (std::size_t earlier = 0; earlier < later; ++earlier) {
        if (!shareBlock(earlier, later)) continue;
        if (!isOnlyIndexed(packing_, earlier) || !isOnlyIndexed(packing_, later))
          return std::nullopt;
        const Relation relation = std::max(relate(earlier, later), relate(later, earlier));
        if (relation == Relation::Unknown) return std::nullopt;
        if (relation != Relation::Apart) join(earlier, later);
        proved_.overwritesInput |= relation == Relation::InPlace;
      }
    }
    return std::move(proved_);
  }

private:
  [[nodiscard]] bool shareBlock(std::size_t first, std::size_t second) const {
    return packing_.planOf(first).isPlaced && packing_.planOf(second).isPlaced &&
           packing_.planOf(first).block == packing_.planOf(second).block;
  }

  void join(std::size_t first, std::size_t second) {
    const std::size_t kept = std::min(proved_.leaders[first], proved_.leaders[second]);
    const std::size_t dropped = std::max(proved_.leaders[first], proved_.leaders[second]);
    std::ranges::replace(proved_.leaders, dropped, kept);
  }

  [[nodiscard]] const ir::Kernel& code() const { return *windows_->kernel; }

  [[nodiscard]] ir::PlacedReach placed(const ir::Reach& reach, std::size_t region) const {
    return {reach, std::int64_t(packing_.planOf(region).offset) + windows_->byRegion[region]->shift,
            sizeOf(code()[reach.access].type)};
  }

  /// The worst among one region's accesses and the other's stores.
  Relation relate(std::size_t accessed, std::size_t written) {
    if (!footprint_.descriptor().plain.uses[written].written) return Relation::Apart;
    if (!windows_)
      windows_ =
          findWindows(footprint_, *footprint_.range(), footprint_.passes(), WindowDetail::Reaches);
    const std::optional<Window>& own = windows_->byRegion[accessed];
    const std::optional<Window>& other = windows_->byRegion[written];
    if (!own || !other || !isOrdinary(*own) || !isOrdinary(*other)) return Relation::Unknown;
    Relation worst = Relation::Apart;
    for (const ir::Reach& store : *other->reaches) {
      if (code()[store.access].op != ir::Op::Store) continue;
      for (const ir::Reach& access : *own->reaches) {
        worst = std::max(worst, relate(placed(access, accessed), placed(store, written)));
        if (worst == Relation::Unknown || ++pairs_ > mostPairsOfReaches) return Relation::Unknown;
      }
    }
    return worst;
  }

  /// An atomic may update more than its own bytes, or a copy of the whole array.
  [[nodiscard]] bool isOrdinary(const Window& window) const {
    return std::ranges::all_of(*window.reaches, [&](const ir::Reach& reach) {
      const ir::Instruction& access = code()[reach.access];
      return !access.isAtomic() && code().arrayOf(access).space == ir::Space::Global;
    });
  }

  [[nodiscard]] Relation relate(const ir::PlacedReach& access, const ir::PlacedReach& store) const {
    const ir::Array& array = code().arrayOf(code()[access.reach.access]);
    if (array.isWritten) return mayMeet(access, store) ? Relation::Unknown : Relation::Apart;
    if (!mayMeet(access, store, ir::widestAccess)) return Relation::Apart;
    if (!mayMeet(access, store)) return Relation::Adjacent;
    const bool isReadFirst =
        !array.isReadEarly && access.reach.access < store.reach.access &&
        !mayMeetAcross(access, store, axesOf(access.reach.access, store.reach.access));
    return isReadFirst ? Relation::InPlace : Relation::Unknown;
  }

  /// The ids that vary, and the loops that hold both accesses. The first comes before the second.
  [[nodiscard]] QuickVector<ir::Axis> axesOf(ir::Ref first, ir::Ref second) const {
    QuickVector<ir::Axis> axes;
    for (std::int32_t dim = 0; dim < 3; ++dim) {
      if (footprint_.range()->getGlobalSize(dim) > 1) axes.push_back({ir::Axis::Kind::Id, dim});
    }
    for (ir::Ref region = code()[first].parent; region != ir::none;
         region = code()[region].parent) {
      if (code()[region].isLoop() && code()[region].end > second)
        axes.push_back({ir::Axis::Kind::Loop, region});
    }
    return axes;
  }

  const Packing& packing_;
  const Footprint& footprint_;
  HarmlessOverlap proved_;
  /// Found only once something written shares a block.
  std::shared_ptr<const Windows> windows_;
  int pairs_ = 0;
};

} // namespace

std::optional<HarmlessOverlap> proveHarmless(const Packing& packing) {
  const Footprint& footprint = packing.footprint();
  if (packing.writesAValue() || footprint.range() == nullptr ||
      footprint.descriptor().bounds.text == nullptr)
    return std::nullopt;
  return OverlapProof(packing).run();
}

} // namespace kiln::detail
