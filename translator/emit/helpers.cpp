#include "emit/helpers.hpp"

#include "analysis/wrapped_index.hpp"
#include "model/ir.hpp"
#include "passes/legalize/lower_atomics.hpp"

#include <llvm/Support/FormatVariadic.h>

#include <set>

namespace kiln::translator {
namespace {

using namespace llvm;

constexpr StringLiteral shuffles = R"(
#ifdef KILN_PTX
#define kiln_has_shuffles() 1u
uint kiln_shuffle(uint value, uint lane, uint lanes) {
  asm volatile("shfl.sync.idx.b32 %0, %0, %1, 31, %2;" : "+r"(value) : "r"(lane), "r"(lanes));
  return value;
}
#else
#define kiln_has_shuffles() 0u
#define kiln_shuffle(value, lane, lanes) (value)
#endif
)";

// NVIDIA's `mem_fence` orders accesses only as one group sees them.
constexpr StringLiteral deviceFence = R"(
#ifdef KILN_PTX
#define kiln_fence(memories) asm volatile("membar.gl;" ::: "memory")
#else
#define kiln_fence(memories) mem_fence(memories)
#endif
)";

constexpr StringLiteral conceal = R"(
long kiln_conceal(long value) {
#ifdef KILN_PTX
  asm("mov.b64 %0, %0;" : "+l"(value));
#endif
  return value;
}
)";

// The loop's first guess is zero, as a plain load would race. It also ends once the sum would
// change nothing, so that adding zero never has to wait its turn.
constexpr StringLiteral atomicAdd = R"(
{1} {0}(__{2} {1}* place, {1} value) {{
#ifdef KILN_PTX
  if ({8}) {{
    {1} old;
    asm volatile("atom.{5}.add.{6} %0, [%1], %2;"
                 : "={7}"(old) : "l"((ulong)place), "{7}"(value) : "memory");
    return old;
  }
#endif
  for ({3} guess = 0;;) {{
    const {3} seen = {4}((__{2} {3}*)place, guess, as_{3}(as_{1}(guess) + value));
    if (seen == guess || as_{3}(as_{1}(seen) + value) == seen) return as_{1}(seen);
    guess = seen;
  }
}
)";

std::string defineAtomicAdd(const Type& type, Space space) {
  const bool isGlobal = space == Space::Global;
  const bool isFloat = type.isFloatTy();
  // The instruction for `float` flushes subnormal numbers. Beside an operand this large, a
  // subnormal one is rounded away anyway, and the sum cannot be subnormal.
  const char* isExact = isFloat ? "fabs(value) >= 0x1p-100f" : "true";
  return formatv(atomicAdd.data(), atomicAddHelper(type, space), isFloat ? "float" : "double",
                 isGlobal ? "global" : "local", isFloat ? "uint" : "ulong",
                 isFloat ? "atomic_cmpxchg" : "atom_cmpxchg", isGlobal ? "global" : "shared",
                 isFloat ? "f32" : "f64", isFloat ? "f" : "d", isExact);
}

} // namespace

std::string atomicAddHelper(const Type& type, Space space) {
  return std::string("kiln_atomic_add_") + (space == Space::Global ? "" : "local_") +
         (type.isFloatTy() ? "float" : "double");
}

std::string defineHelpers(const LoweredVariant& variant) {
  std::set<std::string> definitions;
  for (const Instruction& instruction : instructions(*variant.function)) {
    const std::optional<OpenClCall> callee = asOpenClCall(instruction);
    if (callee && (callee->name == hasShufflesHelper || callee->name == shuffleHelper))
      definitions.insert(shuffles.str());
    if (callee && callee->name == fenceHelper) definitions.insert(deviceFence.str());
    if (isWrappedIndex(instruction)) definitions.insert(conceal.str());
    if (!isa<AtomicRMWInst>(instruction) || !instruction.getType()->isFloatingPointTy()) continue;
    const auto array = find_if(variant.arrays, [&](const Array& known) {
      return known.placeholder == &arrayOfElement(*instruction.getOperand(0));
    });
    definitions.insert(defineAtomicAdd(*instruction.getType(), array->space));
  }
  std::string text;
  for (const std::string& definition : definitions) text += definition;
  return text;
}

} // namespace kiln::translator
