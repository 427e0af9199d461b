//   %p = call @malloc(16)    =>    the fault "a kernel cannot allocate or free memory ('malloc')"
//                                  %p = inttoptr (call @kiln.unknown())
#include "passes/legalize/check_legality.hpp"

#include "passes/legalize/legalize_integers.hpp"
#include "passes/legalize/lower_atomics.hpp"
#include "passes/support/excise.hpp"
#include "passes/support/markers.hpp"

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
  return (name.starts_with("std::") && name.contains("stream")) ||
         startsWithOneOf(name, {"std::basic_ios", "std::ios_base", "std::basic_filebuf",
                                "std::filesystem", "std::endl", "__isoc"}) ||
         is_contained<Names>({"fprintf", "puts",   "fputs",  "putchar", "putc",
                              "fputc",   "fwrite", "fread",  "fopen",   "fclose",
                              "fflush",  "scanf",  "fscanf", "getchar", "fgets",
                              "perror",  "read",   "write",  "open",    "close"},
                             name);
}

/// Special advice for library functions, where "define it in a header" would be of no use.
Advice adviceInPlaceOfBody(StringRef name) {
  if (name == "kiln::detail::nameLocal") return Advice::MakeLocalOnHost;
  if (name.starts_with("kiln::detail::") && name.ends_with("Buffer"))
    return Advice::UseBufferOnHost;
  if (startsWithOneOf(name, {"kiln::Range::", "kiln::Kernel::", "kiln::Program::"}))
    return Advice::LoopInPlaceOfLaunch;
  if (is_contained<Names>({"rand", "rand_r", "random", "drand48", "srand"}, name) ||
      name.starts_with("std::random_device"))
    return Advice::UseRandom;
  if (startsWithOneOf(name, {"pthread_mutex", "pthread_rwlock"})) return Advice::UseAtomics;
  return Advice::OfProblem;
}

/// Whether the call only supports something else that is refused: it initialises a `thread_local`,
/// makes the range of a launch, or destroys a library's object.
bool servesAnotherUse(StringRef symbol, StringRef name) {
  return symbol.starts_with("_ZTH") || name.starts_with("kiln::Range::") ||
         (startsWithOneOf(name, {"std::", "kiln::"}) && name.contains('~'));
}

Fault faultOfMissingBody(const CallInst& call) {
  const std::string name = readableName(calleeName(call));
  // A C++ function outside the library may well be called `read` or `free`.
  const bool isLibrarys = name == calleeName(call) || startsWithOneOf(name, {"std::", "operator "});
  if (isLibrarys && isAllocation(name)) return faultAt(call, Problem::Allocation, quote(name));
  // One statement calls many of a stream's functions, and the user has named few of them.
  if (isLibrarys && isInputOutput(name))
    return faultAt(call, Problem::InputOutput,
                   name.starts_with("std::") && !name.starts_with("std::filesystem") ? "a stream"
                                                                                     : quote(name));
  Fault fault = faultAt(call, Problem::NoBody, quote(name), adviceInPlaceOfBody(name));
  fault.isConsequence = servesAnotherUse(calleeName(call), name);
  return fault;
}

std::optional<Fault> faultOfCall(const CallInst& call) {
  if (call.hasFnAttr(problemAttribute)) {
    Fault fault = faultAt(call, problemOf(call), subjectOf(call));
    fault.isConsequence = call.hasFnAttr(consequenceAttribute);
    return fault;
  }
  if (call.isInlineAsm()) return faultAt(call, Problem::InlineAssembly, "");
  const StringRef symbol = calleeName(call);
  if (asOpenClCall(call) || startsWithOneOf(symbol, {"kiln.", "kiln_builtin_"}))
    return std::nullopt;
  if (symbol == "__dynamic_cast") return faultAt(call, Problem::RunTimeType, "dynamic_cast");
  if (symbol.starts_with("llvm."))
    return faultAt(call, Problem::Unsupported, "the intrinsic " + quote(symbol.drop_front(5)));
  if (symbol.starts_with("__atomic_"))
    return faultAt(call, Problem::Unsupported,
                   "an atomic that is misaligned or has more than 64 bits");
  return faultOfMissingBody(call);
}

std::optional<Fault> faultOf(Instruction& instruction) {
  SmallVector<const Type*> types{instruction.getType()};
  for (const Value* operand : instruction.operand_values()) types.push_back(operand->getType());
  if (instruction.getType()->isStructTy()) append_range(types, instruction.getType()->subtypes());
  for (const Type* type : types) {
    if (type->isX86_FP80Ty()) return faultAt(instruction, Problem::LongDouble, "long double");
    if (type->isFloatingPointTy() && !type->isFloatTy() && !type->isDoubleTy())
      return faultAt(instruction, Problem::LongDouble,
                     "floating-point type of " + std::to_string(type->getScalarSizeInBits()) +
                         " bits");
  }
  if (const auto* call = dyn_cast<CallInst>(&instruction)) return faultOfCall(*call);
  if (const auto* variable = dyn_cast<AllocaInst>(&instruction);
      variable && !isa<Constant>(variable->getArraySize()))
    return faultAt(instruction, Problem::VariableStack, "");
  if (isa<CallBrInst>(instruction))
    return faultAt(instruction, Problem::Unsupported, "a computed goto");
  if (const std::optional<Access> access = asAccess(instruction); access && isWideAtomic(*access))
    return faultAt(instruction, Problem::Unsupported, "an atomic of more than 64 bits");
  if (isTooWideToLegalize(instruction))
    return faultAt(instruction, Problem::Unsupported,
                   "the operation " + quote(instruction.getOpcodeName()) +
                       " on an integer this wide");
  return std::nullopt;
}

/// These come from inlining a variable-length array, which has its own fault.
void removeStackMarks(Function& function) {
  for (CallInst* call : instructionsOf<CallInst>(function)) {
    if (call->getIntrinsicID() == Intrinsic::stacksave)
      replaceInstruction(*call, PoisonValue::get(call->getType()));
    else if (call->getIntrinsicID() == Intrinsic::stackrestore)
      call->eraseFromParent();
  }
}

} // namespace

bool checkLegality(Function& function, Faults& faults) {
  removeStackMarks(function);
  std::vector<Instruction*> refused;
  for (Instruction& instruction : instructions(function))
    if (std::optional<Fault> fault = faultOf(instruction)) {
      faults.push_back(std::move(*fault));
      refused.push_back(&instruction);
    }
  for (Instruction* instruction : refused)
    if (!instruction->isTerminator()) excise(*instruction);
  return !refused.empty();
}

} // namespace kiln::translator
