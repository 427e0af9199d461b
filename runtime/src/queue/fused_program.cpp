#include "queue/fused_program.hpp"

#include "ir/opencl/print_opencl.hpp"
#include "ir/text.hpp"
#include "support/log.hpp"
#include "support/managed_heap.hpp"

#include <algorithm>

namespace kiln::detail {

using SourceKind = ir::FusedKernel::Source::Kind;

FusedProgram::FusedProgram(Context& context, const Sequence& sequence, ir::FusionPlan plan)
    : context_(context), plan_(std::move(plan)), kernels_(sequence.kernels()),
      parts_(sequence.parts()),
      firstWords_(sequence.arguments().words.begin(), sequence.arguments().words.end()),
      firstArrays_(sequence.arrays().begin(), sequence.arrays().end()),
      firstSize_(toSides(sequence.size())) {
  for (const FusibleKernel* kernel : kernels_) name_ += (name_.empty() ? "" : " + ") + kernel->name;
  name_ += plan_.isLoop ? " (fused in a loop)" : " (fused)";
}

void FusedProgram::describe() {
  const bool fastMath = kernels_.front()->fastMath;
  const ir::Kernel& code =
      fused_
          .emplace(ir::fuse(parts_, plan_,
                            fastMath || !context_.device().traits.roundsDivisionCorrectly))
          .code;
  descriptor_.usesGroups = descriptor_.countsGroups = kernels_.back()->standsIn;
  if (descriptor_.usesGroups) {
    descriptor_.mergeable.obstacle = "it uses groups";
    source_ = ir::printOpenCl(code);
  } else {
    text_ = ir::print(code);
    descriptor_.mergeable = {nullptr, text_.c_str(),
                             code.contains(ir::Op::Loop) ? 0 : std::uint32_t(code.size())};
    const std::optional<ir::Kernel> single = merge(readForMerging(text_), {});
    if (!single) throw DeviceError("it is too large");
    source_ = ir::printOpenCl(*single);
  }
  source_.insert(0, "// Fused by Kiln.\n");
  for (const ir::Parameter& parameter : code.parameters) {
    arguments_.push_back(
        {parameter.type == ir::Type::Void ? ArgumentKind::Memory : ArgumentKind::Value, 0, 0,
         std::uint32_t(sizeOf(parameter.type))});
  }
  descriptor_.name = name_.c_str();
  descriptor_.entry = code.name.c_str();
  descriptor_.guardedDims = std::uint32_t(code.sizes.size());
  descriptor_.fastMath = fastMath;
  descriptor_.plain.source = source_.c_str();
  descriptor_.plain.arguments = arguments_;
  descriptor_.state = &builds_;
  for (const FusibleKernel* kernel : kernels_) {
    descriptor_.usesDouble |= kernel->usesDouble;
    descriptor_.usesLongAtomics |= kernel->usesLongAtomics;
    descriptor_.plain.privateBytes += kernel->privateBytes;
  }
}

void FusedProgram::build() noexcept {
  const OwnWork own;
  // These are faults in Kiln or the driver. The launches give the same result one by one.
  const auto warn = [&](const std::exception& error) {
    logWarning("cannot build '", name_, "': ", error.what());
  };
  try {
    describe();
    Profile unused;
    plain_ = &builtKernel(context_, descriptor_, {&descriptor_.plain}, unused);
    if (Tuner* tuner = tunerFor(firstSize_)) {
      tuner->buildLeader(
          summaryOf(operandsFor({firstWords_, plan_.columns.size()}, firstArrays_), firstSize_));
    }
    isReady_ = true;
  } catch (const BuildError& error) {
    warn(error);
  } catch (const std::logic_error& error) {
    warn(error);
  } catch (const std::exception& error) {
    logDebug("cannot build '", name_, "': ", error.what());
  }
}

Tuner* FusedProgram::tunerFor(const Sides& size) const {
  return Tuner::find(context_, descriptor_, descriptor_.plain, ConstantSpace::Constant, size);
}

QuickVector<Operand> FusedProgram::operandsFor(const ir::ArgumentTable& arguments,
                                               std::span<const Operand> arrays) const {
  QuickVector<Operand> operands;
  operands.reserve(arguments_.size());
  for (const auto& [kind, index] : fused_->sources) {
    Operand operand{.size = arguments_[operands.size()].size};
    switch (kind) {
    case SourceKind::Array: operand = arrays[index]; break;
    case SourceKind::Word:
      if (plan_.columns[index].type == ir::Type::Void) operand.kind = Operand::Kind::LocalSize;
      operand.word = arguments.at(0, index);
      break;
    case SourceKind::Step: operand.word = arguments.at(1, index) - arguments.at(0, index); break;
    case SourceKind::Iterations: operand.word = std::int64_t(arguments.rows()); break;
    case SourceKind::Table: operand.kind = Operand::Kind::Array; break;
    }
    operands.push_back(operand);
  }
  return operands;
}

LaunchSummary FusedProgram::summaryOf(std::span<const Operand> operands, const Sides& size) const {
  LaunchSummary launch{{}, size, 0};
  launch.observation.reserve(operands.size());
  for (const Operand& operand : operands) {
    const bool isArray = operand.kind == Operand::Kind::Array;
    launch.observation.push_back(isArray ? operand.observation : operand.word);
  }
  for (const ir::Array& array : fused_->code.arrays) {
    if (array.parameter >= 0 && !array.isDead)
      launch.bytes += operands[std::size_t(array.parameter)].size;
  }
  return launch;
}

DeviceMemory FusedProgram::uploadTable(const ir::ArgumentTable& arguments) const {
  constexpr const char* name = "a fused loop's scalars";
  std::vector<std::int64_t> words;
  for (std::size_t row = 0; row < arguments.rows(); ++row) {
    for (const std::size_t column : fused_->tableColumns)
      words.push_back(arguments.at(row, column));
  }
  const std::span bytes = std::as_writable_bytes(std::span(words));
  DeviceMemory table = context_.pool().allocate(bytes.size(), name);
  Profile unused;
  Transfers transfers(context_, unused, Pace::Queue);
  const Piece piece{bytes.data(), 0, bytes.size()};
  transfers.upload(table, {{&piece, 1}}, name);
  transfers.conclude();
  return table;
}

std::optional<Dispatch> FusedProgram::dispatchFor(const Sequence& sequence, const Dispatch& last,
                                                  DeviceMemory& table) {
  const Sides size = toSides(sequence.size());
  Dispatch dispatch{&context_, operandsFor(sequence.arguments(), sequence.arrays()), last.dims};
  if (!fused_->tableColumns.empty()) {
    table = uploadTable(sequence.arguments());
    const auto source =
        std::ranges::find(fused_->sources, SourceKind::Table, &ir::FusedKernel::Source::kind);
    Operand& operand = dispatch.operands[std::size_t(source - fused_->sources.begin())];
    operand.word = std::int64_t(table.serial());
    operand.memory = table.handle();
  }
  dispatch.tuner = tunerFor(size);
  Profile unused;
  if (dispatch.tuner != nullptr)
    dispatch.choice = dispatch.tuner->choose(summaryOf(dispatch.operands, size), 1, unused);
  if (dispatch.choice.built == nullptr) {
    dispatch.choice.usePlain(
        *plain_, descriptor_.usesGroups
                     ? *last.choice.grid
                     : pickGrid(context_.device(), descriptor_, size, plain_->maxGroupSize));
  }
  const Sides group = dispatch.choice.grid->slice(0).local;
  if (group[0] * group[1] * group[2] > dispatch.choice.built->maxGroupSize) return std::nullopt;
  printIfNew(descriptor_, *dispatch.choice.built);
  return dispatch;
}

} // namespace kiln::detail
