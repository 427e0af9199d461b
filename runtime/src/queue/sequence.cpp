#include "queue/sequence.hpp"

#include "fuse/independence.hpp"
#include "queue/fuse_setting.hpp"
#include "support/log.hpp"

#include <algorithm>
#include <bit>

namespace kiln::detail {

namespace {

constexpr std::size_t longestBody = 12;
constexpr std::size_t longestLoop = 256;
/// OpenCL promises room for 128. In a loop each may need a second, for its step.
constexpr std::size_t mostColumns = 124;
/// Coarsening needs room for a few copies.
constexpr ir::Ref mostFusedInstructions = 2500;
/// What OpenCL promises, less room for the driver's own constants.
constexpr std::uint64_t mostTableBytes = std::uint64_t{48} << 10;
constexpr std::size_t mostNodes = 4096;
/// A GPU that drives a display resets a kernel that runs for long.
constexpr double longestLoopSeconds = 50e-3;

struct Accesses {
  std::span<const ir::AccessForm> forms;
  /// By parameter, the sequence's number for its array.
  std::span<const std::int32_t> arrays;
};

/// The later one's parameter through which its items may meet other items of the earlier one.
std::optional<std::int32_t> findCrossing(Accesses earlier, Accesses later, const ir::Box& size) {
  for (const ir::AccessForm& own : later.forms) {
    for (const ir::AccessForm& other : earlier.forms) {
      if ((own.isWritten || other.isWritten) &&
          later.arrays[std::size_t(own.parameter)] ==
              earlier.arrays[std::size_t(other.parameter)] &&
          ir::mayCrossItems(other, own, size))
        return own.parameter;
    }
  }
  return std::nullopt;
}

/// Both are one kernel's forms, unless `others` is empty.
void join(std::span<ir::AccessForm> forms, std::span<const ir::AccessForm> others,
          const ir::Box& size) {
  for (std::size_t index = 0; index < others.size(); ++index)
    forms[index].offsets = forms[index].offsets.joinedWith(others[index].offsets, size);
}

} // namespace

void Sequence::bindArrays(const Launch& launch) {
  newArrays_.clear();
  newWords_.clear();
  auto next = std::int32_t(arrays_.size());
  for (const Operand& operand : launch.operands) {
    std::int32_t index = ir::Part::notShared;
    if (operand.kind == Operand::Kind::Array) {
      index =
          std::int32_t(std::ranges::find(arrays_, operand.word, &Operand::word) - arrays_.begin());
      if (index == std::ssize(arrays_)) {
        index = next;
        for (std::size_t earlier = 0; earlier < newArrays_.size(); ++earlier) {
          if (newArrays_[earlier] >= 0 && newWords_[earlier] == operand.word)
            index = newArrays_[earlier];
        }
        if (index == next) ++next;
      }
    }
    newArrays_.push_back(index);
    newWords_.push_back(operand.word);
  }
}

bool Sequence::isLike(const HistoryNode& node, const Launch& launch) const {
  return node.kernel == &launch.kernel && node.arrays == newArrays_;
}

HistoryNode* Sequence::childOf(HistoryNode& node, const Launch& launch) {
  for (HistoryNode& child : node.children) {
    if (isLike(child, launch)) return &child;
  }
  if (nodeCount_ == mostNodes) return nullptr;
  ++nodeCount_;
  return &node.children.emplace_back(HistoryNode{&launch.kernel, newArrays_, &node});
}

/// Steps that make new arrays repeat their kernels, but are no loop. If each sequence held whole
/// steps, all would be alike, and need one program.
bool Sequence::isFullOfSteps(const FusibleKernel& next) const {
  const auto kernelAt = [&](std::size_t index) {
    return index < length_ ? body_[index].node->kernel : &next;
  };
  if (kernelAt(0) != &next) return false;
  for (std::size_t period = 1; period <= length_; ++period) {
    bool repeats = true;
    for (std::size_t index = period; index <= length_; ++index)
      repeats &= kernelAt(index) == kernelAt(index - period);
    if (!repeats) continue;
    const auto isNext = [&](const Member& member) { return member.node->kernel == &next; };
    const bool isSure = period < length_ || std::ranges::count_if(body_, isNext) == 1;
    return isSure && length_ % period == 0 && length_ + period > longestBody;
  }
  return false;
}

std::size_t Sequence::mostLaunches() const {
  const double seconds = node().looped.trial.separateSeconds();
  const double launches = std::min(seconds > 0 ? longestLoopSeconds / seconds : double(longestLoop),
                                   double(longestLoop));
  return std::max<std::size_t>(std::size_t(launches) / body_.size(), 2) * body_.size();
}

const char* Sequence::obstacleTo(const Launch& launch, bool isLoop) const {
  constexpr const char* tooLarge = "the fused kernel would be too large";
  if (isLoop) return 2 * columns_ > mostColumns ? tooLarge : nullptr;
  const FusibleKernel& first = *body_.front().node->kernel;
  // One that can fail has all three dimensions, so as to name its item.
  const std::size_t dims = launch.kernel.code.sizes.size();
  const bool hasOtherDims = std::ranges::any_of(body_, [&](const Member& member) {
    const std::size_t own = member.node->kernel->code.sizes.size();
    return own != dims && std::any_of(size_.begin() + std::min(own, dims), size_.end(),
                                      [](std::int64_t side) { return side != 1; });
  });
  if (!launch.kernel.standsIn && (launch.size != size_ || hasOtherDims))
    return "their ranges differ";
  if (launch.kernel.fastMath != first.fastMath) return "only one has -ffast-math";
  ir::Ref instructions = launch.kernel.code.size();
  std::uint64_t tableBytes = launch.kernel.constantBytes;
  for (const Member& member : body_) {
    instructions += member.node->kernel->code.size();
    tableBytes += member.node->kernel->constantBytes;
  }
  if (columns_ + launch.operands.size() > mostColumns || instructions > mostFusedInstructions ||
      tableBytes > mostTableBytes)
    return tooLarge;
  std::size_t abandonedBytes = 0;
  for (const Operand& array : arrays_)
    abandonedBytes += array.buffer != nullptr && array.buffer->isAbandoned() ? array.size : 0;
  return abandonedBytes > device_->globalMemorySize / 16 ? "it would keep too much memory alive"
                                                         : nullptr;
}

std::optional<std::int32_t> Sequence::findDependence() {
  for (Member& member : body_) {
    const HistoryNode& earlier = *member.node;
    if (member.forms.empty()) {
      earlier.kernel->accesses.evaluate(std::span(words_).subspan(member.firstColumn), size_,
                                        member.forms);
    }
    if (const auto parameter =
            findCrossing({member.forms, earlier.arrays}, {newForms_, newArrays_}, size_))
      return parameter;
  }
  return std::nullopt;
}

bool Sequence::isProvedAhead() {
  constexpr std::size_t fewestIterations = 4;
  if (iterations() < 2) return false;
  const Member& member = body_[length_ % body_.size()];
  const auto keepsStep = [&](std::size_t input) {
    const std::size_t column = member.firstColumn + input;
    return ir::WideInt{newWords_[input]} - wordAt(1, column) ==
           ir::WideInt{wordAt(1, column)} - wordAt(2, column);
  };
  if (!std::ranges::all_of(member.node->kernel->accesses.inputs(), keepsStep)) {
    provedLength_ = 0;
    return false;
  }
  if (length_ < provedLength_) return true;
  if (length_ < nextProofLength_ || length_ != wholeLength()) return false;
  for (std::size_t ahead = (mostLaunches() - length_) / body_.size(); ahead >= fewestIterations;
       ahead /= 2) {
    if (tryProveAhead(ahead)) return true;
  }
  nextProofLength_ = 2 * length_;
  return false;
}

bool Sequence::tryProveAhead(std::size_t iterations) {
  constexpr std::int64_t farthest = std::int64_t{1} << 40;
  std::vector<std::vector<ir::AccessForm>> forms;
  for (const Member& member : body_) {
    FusibleKernel& kernel = *member.node->kernel;
    std::vector<ir::Spread> arguments(kernel.code.parameters.size());
    for (const std::size_t input : kernel.accesses.inputs()) {
      const std::int64_t last = wordAt(1, member.firstColumn + input);
      const std::int64_t before = wordAt(2, member.firstColumn + input);
      if (last != before &&
          (std::min(last, before) < -farthest || std::max(last, before) > farthest))
        return false;
      const std::int64_t step = last - before;
      const auto count = std::int64_t(iterations);
      arguments[input] = {
          last + step * (step < 0 ? count : 1), {}, std::abs(step), std::abs(step) * (count - 1)};
    }
    kernel.accesses.evaluate(arguments, size_, forms.emplace_back());
    join(forms.back(), member.forms, size_);
  }
  for (std::size_t later = 0; later < body_.size(); ++later) {
    for (std::size_t earlier = 0; earlier <= later; ++earlier) {
      if (findCrossing({forms[earlier], body_[earlier].node->arrays},
                       {forms[later], body_[later].node->arrays}, size_))
        return false;
    }
  }
  for (std::size_t index = 0; index < body_.size(); ++index)
    body_[index].forms = std::move(forms[index]);
  provedLength_ = length_ + iterations * body_.size();
  return true;
}

std::optional<Sequence::Position> Sequence::tryExtend(const Launch& launch) {
  if (!empty() && &launch.device != device_) return std::nullopt;
  bindArrays(launch);
  newForms_.clear();
  if (empty()) {
    if (launch.kernel.standsIn) return std::nullopt;
    const auto items = std::uint64_t(launch.size[0] * launch.size[1] * launch.size[2]);
    HistoryNode* first = childOf(roots_[{&launch.device, int(std::bit_width(items) / 2)}], launch);
    return first != nullptr ? std::optional(Position{first, false}) : std::nullopt;
  }

  const auto isAgain = [&](const Member& member) { return isLike(*member.node, launch); };
  const bool isLoop = isAgain(body_[length_ % body_.size()]);
  if (node().kernel->standsIn || (isLoop && (launch.size != size_ || length_ >= mostLaunches())))
    return std::nullopt;
  // A launch that repeats a later member may be the start of a loop of its own.
  if (!isLoop && (length_ > body_.size() || length_ == longestBody ||
                  std::ranges::any_of(body_, isAgain) || isFullOfSteps(launch.kernel)))
    return std::nullopt;
  HistoryNode* const next = isLoop ? &node() : childOf(node(), launch);
  if (next == nullptr) return std::nullopt;
  Junction& junction = isLoop ? next->repetition : next->entry;
  if (fuseSetting() != FuseSetting::Always && !junction.shouldTry()) return std::nullopt;

  const auto refuse = [&](const auto&... why) {
    if (junction.noteRefused() && isDebugLogged())
      logDebug("'", launch.kernel.name, "' is not fused with ", describe(), ": ", why...);
    return std::nullopt;
  };
  if (const char* obstacle = obstacleTo(launch, isLoop)) return refuse(obstacle);
  if (isLoop && isProvedAhead()) return Position{next, true};
  if (!launch.kernel.accesses.evaluate(newWords_, size_, newForms_))
    return refuse("their ranges differ");
  if (const std::optional<std::int32_t> parameter = findDependence()) {
    return refuse("its items may depend on others through '",
                  launch.kernel.code.parameters[std::size_t(*parameter)].name, "'");
  }
  junction.noteAllowed();
  return Position{next, isLoop};
}

void Sequence::append(const Launch& launch, Position position) {
  if (empty()) {
    device_ = &launch.device;
    size_ = launch.size;
  }
  if (position.isLoop) {
    join(body_[length_ % body_.size()].forms, newForms_, size_);
  } else {
    body_.push_back({position.node, columns_, newForms_});
    columns_ += launch.operands.size();
  }
  words_.insert(words_.end(), newWords_.begin(), newWords_.end());
  for (std::size_t index = 0; const Operand& operand : launch.operands) {
    if (newArrays_[index++] != std::ssize(arrays_)) continue;
    arrays_.push_back(operand);
    if (operand.buffer != nullptr) buffers_.push_back(operand.buffer->share());
  }
  ++length_;
}

void Sequence::clear() noexcept {
  length_ = columns_ = provedLength_ = nextProofLength_ = 0;
  body_.clear();
  words_.clear();
  arrays_.clear();
  buffers_.clear();
}

std::vector<const FusibleKernel*> Sequence::kernels() const {
  std::vector<const FusibleKernel*> kernels;
  kernels.reserve(body_.size());
  for (const Member& member : body_) kernels.push_back(member.node->kernel);
  return kernels;
}

std::vector<ir::Part> Sequence::parts() const {
  std::vector<ir::Part> parts;
  parts.reserve(body_.size());
  for (const Member& member : body_)
    parts.push_back({&member.node->kernel->code, member.node->arrays});
  return parts;
}

ir::ArgumentTable Sequence::arguments() const {
  return {std::span(words_).first(iterations() * columns_), columns_};
}

std::vector<bool> Sequence::abandoned() const {
  std::vector<bool> isAbandoned;
  isAbandoned.reserve(arrays_.size());
  for (const Operand& array : arrays_)
    isAbandoned.push_back(array.buffer != nullptr && array.buffer->isAbandoned() &&
                          length_ == wholeLength());
  return isAbandoned;
}

std::size_t Sequence::sharedBytes() const {
  std::size_t bytes = 0;
  for (const Member& member : body_) {
    for (const std::int32_t array : member.node->arrays)
      bytes += array >= 0 ? arrays_[std::size_t(array)].size * iterations() : 0;
  }
  for (const Operand& array : arrays_) bytes -= array.size;
  return bytes;
}

std::string Sequence::describe() const {
  std::string text;
  for (const Member& member : body_)
    text += concat(text.empty() ? "'" : ", '", member.node->kernel->name, "'");
  return text + (iterations() > 1 ? " in a loop" : "");
}

} // namespace kiln::detail
