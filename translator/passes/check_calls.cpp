#include "passes/check_calls.hpp"

#include "model/refusal.hpp"
#include "passes/markers.hpp"

#include <llvm/Demangle/Demangle.h>

namespace kiln::translator {
namespace {

using namespace llvm;

using Names = std::initializer_list<StringRef>;

bool startsWithOneOf(StringRef name, Names prefixes) {
  return any_of(prefixes, [&](StringRef prefix) { return name.starts_with(prefix); });
}

bool isAllocation(StringRef name) {
  return startsWithOneOf(name, {"operator new", "operator delete"}) ||
         is_contained<Names>(
             {"malloc", "calloc", "realloc", "free", "aligned_alloc", "posix_memalign", "strdup"},
             name);
}

bool isInputOutput(StringRef name) {
  return name.contains("stream") ||
         startsWithOneOf(name, {"std::basic_ios", "std::ios_base", "std::basic_filebuf",
                                "std::filesystem", "std::endl", "__isoc"}) ||
         is_contained<Names>({"fprintf", "puts",   "fputs",  "putchar", "putc",
                              "fputc",   "fwrite", "fread",  "fopen",   "fclose",
                              "fflush",  "scanf",  "fscanf", "getchar", "fgets",
                              "perror",  "read",   "write",  "open",    "close"},
                             name);
}

/// For functions that no user could define in a header; otherwise empty.
std::string_view adviceInPlaceOfBody(StringRef name) {
  if (name == "kiln::detail::nameLocal") return "make the Local on the host, and capture it";
  if (name.starts_with("kiln::detail::") && name.ends_with("Buffer"))
    return "make, read, write, fill and clone a Buffer on the host; in a kernel, index it";
  if (startsWithOneOf(name, {"kiln::Range::", "kiln::Kernel::", "kiln::Program::"}))
    return "a kernel cannot launch another; use a loop, or a range of more dimensions";
  if (is_contained<Names>({"rand", "rand_r", "random", "drand48", "srand"}, name) ||
      name.starts_with("std::random_device"))
    return "use kiln::Random, with a stream for each work-item";
  if (startsWithOneOf(name, {"pthread_mutex", "pthread_rwlock"}))
    return "a kernel cannot take a lock; use kiln::atomicAdd and the like, or std::atomic";
  return {};
}

std::optional<Fault> faultOfCall(const CallInst& call) {
  if (call.hasFnAttr(problemAttribute)) return Fault{problemOf(call), subjectOf(call)};
  // These come from inlining a variable-length array, which has its own error.
  if (call.getIntrinsicID() == Intrinsic::stacksave ||
      call.getIntrinsicID() == Intrinsic::stackrestore)
    return std::nullopt;
  if (call.isInlineAsm()) return Fault{Problem::InlineAssembly, ""};
  const StringRef symbol = calleeName(call);
  if (asOpenClCall(call) || startsWithOneOf(symbol, {"kiln.", "kiln_builtin_"}) ||
      symbol == "printf")
    return std::nullopt;
  if (symbol == "__dynamic_cast") return Fault{Problem::RunTimeType, "dynamic_cast"};
  if (symbol == "__cxa_guard_release") return std::nullopt; // Reported with its acquisition.
  if (symbol == "__cxa_guard_acquire") {
    const std::string guard = demangle(call.getArgOperand(0)->getName());
    return Fault{Problem::RunTimeStatic, quote(StringRef(guard).rsplit("::").second)};
  }
  if (symbol.starts_with("llvm."))
    return Fault{Problem::Unsupported, "the intrinsic " + quote(symbol.drop_front(5))};
  if (symbol.starts_with("__atomic_"))
    return Fault{Problem::Unsupported, "an atomic that is misaligned or has more than 64 bits"};
  const std::string name = readableName(symbol);
  return Fault{isAllocation(name)    ? Problem::Allocation
               : isInputOutput(name) ? Problem::InputOutput
                                     : Problem::NoBody,
               quote(name), nullptr, adviceInPlaceOfBody(name)};
}

std::optional<Fault> faultOf(const Instruction& instruction) {
  SmallVector<const Type*> types{instruction.getType()};
  for (const Value* operand : instruction.operand_values()) types.push_back(operand->getType());
  for (const Type* type : types) {
    if (type->isX86_FP80Ty()) return Fault{Problem::LongDouble, "long double"};
    if (type->isFloatingPointTy() && !type->isFloatTy() && !type->isDoubleTy())
      return Fault{Problem::LongDouble, "floating-point type of " +
                                            std::to_string(type->getScalarSizeInBits()) + " bits"};
  }
  if (const auto* call = dyn_cast<CallInst>(&instruction)) return faultOfCall(*call);
  if (const auto* variable = dyn_cast<AllocaInst>(&instruction);
      variable && !isa<Constant>(variable->getArraySize()))
    return Fault{Problem::VariableStack, ""};
  if (isa<IndirectBrInst, CallBrInst>(instruction))
    return Fault{Problem::Unsupported, "a computed goto"};
  return std::nullopt;
}

} // namespace

void checkCalls(Function& function) {
  std::vector<Fault> faults;
  for (const Instruction& instruction : instructions(function)) {
    std::optional<Fault> fault = faultOf(instruction);
    if (!fault) continue;
    fault->where = instruction.getDebugLoc().get();
    faults.push_back(std::move(*fault));
  }
  // Code that throws is cut only if nothing can catch, so what else it does is no separate error.
  const auto isCatch = [](const Fault& fault) { return fault.problem == Problem::Catch; };
  if (any_of(faults, isCatch)) std::erase_if(faults, std::not_fn(isCatch));
  if (!faults.empty()) throw Refusal(std::move(faults));
}

} // namespace kiln::translator
