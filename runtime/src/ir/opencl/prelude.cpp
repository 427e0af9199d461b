#include "ir/opencl/prelude.hpp"

#include "support/text.hpp"

namespace kiln::detail::ir {

namespace {

// OpenCL does not say which items make a sub-group, but in one dimension every driver takes them in
// order.
constexpr std::string_view shuffles = R"(
#ifdef KILN_PTX
#define kiln_shuffle_width() 32u
#elif defined KILN_SUB_GROUPS
#define kiln_shuffle_width() \
  (get_local_size(1) * get_local_size(2) == 1 && popcount(get_max_sub_group_size()) == 1 \
       ? min(get_max_sub_group_size(), 32u) : 0u)
#else
#define kiln_shuffle_width() 0u
#endif
uint kiln_shuffle(uint value, uint lane, uint lanes) {
#ifdef KILN_PTX
  asm volatile("shfl.sync.idx.b32 %0, %0, %1, 31, %2;" : "+r"(value) : "r"(lane), "r"(lanes));
#elif defined KILN_SUB_GROUPS
  const uint last = kiln_shuffle_width() - 1;
  value = sub_group_shuffle(value, (get_sub_group_local_id() & ~last) | (lane & last));
#endif
  return value;
}
)";

// A GPU's `mem_fence` orders accesses only as one group sees them.
constexpr std::string_view deviceFence = R"(
#ifdef KILN_PTX
#define kiln_fence(memories) asm volatile("membar.gl;" ::: "memory")
#elif defined __opencl_c_atomic_scope_device && defined __opencl_c_atomic_order_seq_cst
#define kiln_fence(memories) atomic_work_item_fence(memories, memory_order_seq_cst, memory_scope_device)
#else
#define kiln_fence(memories) mem_fence(memories)
#endif
)";

constexpr std::string_view concealment = R"(
long kiln_conceal(long value) {
#ifdef KILN_PTX
  asm("mov.b64 %0, %0;" : "+l"(value));
#endif
  return value;
}
)";

// The loop's first guess is zero, as a plain load would race. It also ends once the sum would
// change nothing, so that adding zero never has to wait its turn.
constexpr std::string_view realAddition = R"(
$real $name(__$space $real* place, $real value) {
#ifdef KILN_PTX
  if ($isExact) {
    $real old;
    asm volatile("atom.$state.add.$kind %0, [%1], %2;"
                 : "=$register"(old) : "l"((ulong)place), "$register"(value) : "memory");
    return old;
  }
#endif
  for ($bits guess = 0;;) {
    const $bits seen = $swap((__$space $bits*)place, guess, as_$bits(as_$real(guess) + value));
    if (seen == guess || as_$bits(as_$real(seen) + value) == seen) return as_$real(seen);
    guess = seen;
  }
}
)";

std::string defineAtomicAdd(Type type, Space space) {
  const bool isGlobal = space == Space::Global;
  const bool isFloat = type == Type::F32;
  const std::initializer_list<std::pair<std::string_view, std::string>> words{
      {"$name", atomicAddHelper(type, space)},
      {"$real", isFloat ? "float" : "double"},
      {"$space", isGlobal ? "global" : "local"},
      {"$bits", isFloat ? "uint" : "ulong"},
      {"$swap", isFloat ? "atomic_cmpxchg" : "atom_cmpxchg"},
      {"$state", isGlobal ? "global" : "shared"},
      {"$kind", isFloat ? "f32" : "f64"},
      {"$register", isFloat ? "f" : "d"},
      // The instruction for `float` flushes subnormal numbers. Beside an operand this large, a
      // subnormal one is rounded away anyway, and the sum cannot be subnormal.
      {"$isExact", isFloat ? "fabs(value) >= 0x1p-100f" : "true"}};
  std::string text(realAddition);
  for (const auto& [key, word] : words) {
    for (std::size_t place = 0; (place = text.find(key, place)) != std::string::npos;)
      text.replace(place, key.size(), word);
  }
  return text;
}

} // namespace

std::string atomicAddHelper(Type type, Space space) {
  return concat("kiln_atomic_add_", space == Space::Global ? "" : "local_",
                type == Type::F32 ? "float" : "double");
}

void Prelude::defineFor(Op op, Type type, Space space) {
  if (op == Op::ShuffleWidth || op == Op::Shuffle) helpers_.emplace(shuffles, "kiln_shuffle");
  if (op == Op::Fence) helpers_.emplace(deviceFence, "");
  if (op == Op::Conceal) helpers_.emplace(concealment, "kiln_conceal");
  if (op == Op::AtomicRealAdd)
    helpers_.emplace(defineAtomicAdd(type, space), atomicAddHelper(type, space));
}

std::vector<std::string> Prelude::functionNames() const {
  std::vector<std::string> names;
  for (const auto& [helper, name] : helpers_) {
    if (!name.empty()) names.push_back(name);
  }
  return names;
}

std::string Prelude::text() const {
  // Each fused operation is spelled out, so that all variants and devices round alike.
  std::string text = "#pragma OPENCL FP_CONTRACT OFF\n";
  if (usesDouble) text += "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";
  if (usesLongAtomics) {
    text += "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n"
            "#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable\n";
  }
  if (hasConstantArrays)
    text += "#ifndef KILN_CONSTANT\n#define KILN_CONSTANT __constant\n#endif\n";
  for (const auto& [helper, name] : helpers_) text += helper;
  return text;
}

} // namespace kiln::detail::ir
