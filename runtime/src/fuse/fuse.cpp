#include "fuse/fuse.hpp"

#include "ir/builder.hpp"
#include "ir/verify.hpp"
#include "merge/passes/eliminate_dead_code.hpp"
#include "merge/passes/forward_stores.hpp"
#include "support/text.hpp"

#include <algorithm>

namespace kiln::detail::ir {

namespace {

using Change = FusionPlan::Change;
using Source = FusedKernel::Source;

constexpr std::int64_t tableEntryBytes = 8;

bool callsInexactFunction(const Part& part) {
  return std::ranges::any_of(*part.kernel, [](const Instruction& each) {
    return each.operation().family == Family::Inexact;
  });
}

class Fuser {
public:
  Fuser(std::span<const Part> body, const FusionPlan& plan, bool seals)
      : body_(body), plan_(plan), seals_(seals || std::ranges::any_of(body, callsInexactFunction)),
        standsIn_(body.back().kernel->contains(Op::StandIn)), sharedArrays_(plan.isDead.size(), -1),
        parameters_(plan.columns.size(), -1), scalars_(plan.columns.size(), none) {}

  FusedKernel run() && {
    for (const Part& part : body_) declare(part);
    Kernel& kernel = out_.kernel();
    if (standsIn_) {
      readScalars(none, always);
      copy(body_.size() - 1, always, {});
    } else {
      Ids ids{};
      const auto widest = std::ranges::max_element(
          body_, {}, [](const Part& part) { return part.kernel->sizes.size(); });
      const std::size_t first = firstColumns_[std::size_t(widest - body_.begin())];
      for (std::size_t dim = 0; const std::int32_t size : widest->kernel->sizes) {
        kernel.sizes.push_back(parameters_[first + std::size_t(size)]);
        ids[dim] = out_.add({Op::GlobalId, Type::I64, {}, std::int64_t(dim)});
        ++dim;
      }
      plan_.isLoop ? writeLoop(ids) : writeBody(ids, none, always);
    }
    for (std::size_t array = 0; array < sharedArrays_.size(); ++array)
      kernel.arrays[std::size_t(sharedArrays_[array])].isDead = plan_.isDead[array];
    fused_.code = std::move(kernel);
    return std::move(fused_);
  }

private:
  using Ids = std::array<Ref, 3>;

  std::int32_t addParameter(const std::string& name, Type type, Source source) {
    std::vector<Parameter>& parameters = out_.kernel().parameters;
    parameters.push_back({concat(name, "_", parameters.size()), type});
    fused_.sources.push_back(source);
    return std::int32_t(parameters.size() - 1);
  }

  std::int32_t addArray(Array array, std::optional<Source> source) {
    Kernel& kernel = out_.kernel();
    if (source) array.parameter = addParameter(array.name, Type::Void, *source);
    array.name =
        source ? kernel.parameters.back().name : concat(array.name, "_own", kernel.arrays.size());
    kernel.arrays.push_back(std::move(array));
    return std::int32_t(kernel.arrays.size() - 1);
  }

  void declare(const Part& part) {
    const std::size_t first = firstColumns_.back();
    std::vector<std::int32_t>& arrays = arrays_.emplace_back();
    for (const Array& array : part.kernel->arrays) {
      if (array.parameter < 0) {
        arrays.push_back(addArray(array, std::nullopt));
      } else if (const std::int32_t shared = part.arrays[std::size_t(array.parameter)];
                 shared == Part::notShared) {
        arrays.push_back(
            addArray(array, Source{Source::Kind::Word, first + std::size_t(array.parameter)}));
      } else {
        std::int32_t& index = sharedArrays_[std::size_t(shared)];
        if (index < 0)
          index = addArray({array.name}, Source{Source::Kind::Array, std::size_t(shared)});
        out_.kernel().arrays[std::size_t(index)].isWritten |= array.isWritten;
        arrays.push_back(index);
      }
    }
    for (std::size_t index = first; const Parameter& parameter : part.kernel->parameters) {
      const FusionPlan::Column& column = plan_.columns[index];
      if (column.type != Type::Void && column.change != Change::Any) {
        parameters_[index] = column.sameAs != index ? parameters_[column.sameAs]
                                                    : addParameter(parameter.name, column.type,
                                                                   {Source::Kind::Word, index});
        out_.kernel().parameters[std::size_t(parameters_[index])].isVarying |=
            parameter.isVarying || column.change != Change::None;
      } else if (column.type != Type::Void && column.sameAs == index) {
        fused_.tableColumns.push_back(index);
      }
      ++index;
    }
    firstColumns_.push_back(first + part.kernel->parameters.size());
  }

  /// Its test comes first, so that the last iteration, which coarsening peels, is empty.
  void writeLoop(const Ids& ids) {
    const std::int32_t parameter =
        addParameter("iterations", Type::I32, {Source::Kind::Iterations});
    out_.kernel().parameters.back().isVarying = true;
    out_.kernel().parameters.back().range = Range{0, INT32_MAX};
    const Ref count = out_.resize(out_.argument(parameter), Type::I64);
    const Ref loop = out_.open({Op::Loop, Type::Bool, {always, count}});
    const Ref iteration = out_.add(Op::Iteration, Type::I64, {});
    const Ref goesOn = out_.add(Op::ExitTest, Type::Bool,
                                {out_.add(Op::SignedLess, Type::Bool, {iteration, count})});
    writeBody(ids, iteration, out_.add(Op::And, Type::Bool, {loop, goesOn}));
    out_.close(goesOn);
  }

  void writeBody(const Ids& ids, Ref iteration, Ref mask) {
    readScalars(iteration, mask);
    for (std::size_t part = 0; part < body_.size(); ++part) copy(part, mask, ids);
  }

  void readScalars(Ref iteration, Ref mask) {
    if (!fused_.tableColumns.empty()) readTable(iteration, mask);
    for (std::size_t index = 0; const FusionPlan::Column& column : plan_.columns) {
      Ref& value = scalars_[index];
      if (column.sameAs != index) {
        value = scalars_[column.sameAs];
      } else if (parameters_[index] >= 0) {
        value = out_.argument(parameters_[index]);
      }
      if (column.sameAs == index && column.change == Change::Linear) {
        const Ref step =
            out_.argument(addParameter("step", column.type, {Source::Kind::Step, index}));
        value = out_.add(
            {Op::Induction, column.type, {value, step, iteration}, 0, Instruction::noWrap});
      }
      ++index;
    }
  }

  void readTable(Ref iteration, Ref mask) {
    const std::int32_t table = addArray({"scalars"}, Source{Source::Kind::Table});
    const Ref rowBytes =
        out_.constant(Type::I64, tableEntryBytes * std::ssize(fused_.tableColumns));
    const Ref row = out_.add(Op::Multiply, Type::I64, {iteration, rowBytes});
    out_.openIf(mask);
    for (std::int64_t offset = 0; const std::size_t column : fused_.tableColumns) {
      scalars_[column] = out_.add({.op = Op::Load,
                                   .type = plan_.columns[column].type,
                                   .operands = {row},
                                   .number = offset,
                                   .array = table});
      offset += tableEntryBytes;
    }
    out_.close();
  }

  /// The mask of an outermost region of a part, for items that also have the mask `outer`. It keeps
  /// the chain of `And`s from which coarsening tells which guards an item has been through.
  // NOLINTNEXTLINE(misc-no-recursion): along that chain
  Ref narrowed(const Kernel& source, const Refs& copies, Ref mask, Ref outer) {
    if (outer == always || mask == never) return copies[std::size_t(mask)];
    if (mask == always) return outer;
    const bool isPair = source[mask].op == Op::And && source[mask].operands.size() == 2;
    const Ref wider = isPair ? narrowed(source, copies, source[mask].operand(0), outer) : outer;
    return out_.add(Op::And, Type::Bool,
                    {wider, copies[std::size_t(isPair ? source[mask].operand(1) : mask)]});
  }

  // NOLINTNEXTLINE(misc-no-recursion): only the last part copies the others
  void copy(std::size_t part, Ref mask, const Ids& ids) {
    const Kernel& source = *body_[part].kernel;
    const bool isHost = standsIn_ && part + 1 == body_.size();
    Refs copies(std::size_t(source.size()), none);
    Refs phis;
    Ids stoodFor{};
    for (Ref ref = 0; ref < source.size(); ++ref) {
      Instruction each = source[ref];
      Ref& copied = copies[std::size_t(ref)];
      each.mapUses([&](Ref used) { return copies[std::size_t(used)]; });
      if (each.isAccess()) each.array = arrays_[part][std::size_t(each.array)];
      if (each.op == Op::Argument) {
        copied = scalars_[firstColumns_[part] + std::size_t(each.number)];
      } else if (each.op == Op::GlobalId && !isHost) {
        copied = out_.resize(ids[std::size_t(each.number)], each.type);
      } else if (each.op == Op::StandIn) {
        copied = each.operand(0);
        stoodFor[std::size_t(each.number)] =
            out_.add(Op::Subtract, Type::I64, {copied, each.operand(1)});
        if (each.number == lastDimension(source)) addProducers(stoodFor, each.number);
      } else if (each.closesRegion()) {
        out_.close(each.operand(0));
      } else if (each.opensRegion()) {
        if (each.parent == none)
          each.operands[0] = narrowed(source, copies, source[ref].operand(0), mask);
        copied = out_.open(std::move(each));
      } else {
        if (each.op == Op::Phi) phis.push_back(ref);
        if (each.op == Op::Store && seals_ && source.arrayOf(source[ref]).space == Space::Global)
          each.operands[1] = sealed(each.operand(1), each.type);
        copied = out_.add(std::move(each));
      }
    }
    for (const Ref phi : phis)
      out_[copies[std::size_t(phi)]].operands[1] = copies[std::size_t(source[phi].operand(1))];
  }

  /// OpenCL C has no arithmetic that is narrower than `int`.
  Ref sealed(Ref value, Type type) {
    const Type wide = sizeOf(type) < sizeOf(Type::I32) ? Type::I32 : type;
    return out_.resize(out_.add(Op::Seal, wide, {out_.resize(value, wide)}), type);
  }

  static std::int64_t lastDimension(const Kernel& kernel) {
    std::int64_t last = 0;
    for (const Instruction& each : kernel) {
      if (each.op == Op::StandIn) last = std::max(last, each.number);
    }
    return last;
  }

  /// Guards hold no regions, so the one that is open is split round the other parts.
  // NOLINTNEXTLINE(misc-no-recursion)
  void addProducers(Ids ids, std::int64_t lastDim) {
    std::fill(ids.begin() + lastDim + 1, ids.end(), out_.constant(Type::I64, 0));
    const Ref guard = out_.kernel().openRegion();
    if (guard == none || out_[guard].op != Op::If) throw InvalidKernel("a stand_in needs a guard");
    const Ref mask = out_[guard].operand(0);
    out_.close();
    for (std::size_t part = 0; part + 1 < body_.size(); ++part) copy(part, mask, ids);
    out_.openIf(mask);
  }

  std::span<const Part> body_;
  const FusionPlan& plan_;
  bool seals_;
  bool standsIn_;
  Builder out_{Interface{"fused"}};
  FusedKernel fused_{Kernel()};

  std::vector<std::int32_t> sharedArrays_;
  /// By part, and then by its own array.
  std::vector<std::vector<std::int32_t>> arrays_;
  std::vector<std::size_t> firstColumns_{0};
  /// By column.
  std::vector<std::int32_t> parameters_;
  Refs scalars_;
};

} // namespace

FusedKernel fuse(std::span<const Part> body, const FusionPlan& plan, bool seals) {
  FusedKernel fused = Fuser(body, plan, seals).run();
  verifyPredicated(fused.code);
  forwardStores(fused.code);
  eliminateDeadCode(fused.code);
  verifyPredicated(fused.code);
  return fused;
}

} // namespace kiln::detail::ir
