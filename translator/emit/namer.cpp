//   "total", "total"    =>    total, total_2
//   "body.mass"         =>    body_mass
//   "min"               =>    min_
//   "", ""              =>    t1, t2
#include "emit/namer.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <set>

namespace kiln::translator {
namespace {

using namespace llvm;

constexpr std::size_t longestName = 48;

// Built-in functions are here too: drivers define many as macros, and a variable would hide one.
constexpr StringLiteral reservedWords = "abs abs_diff acos acosh acospi add_sat all any asin asinh "
                                        "asinpi asm assert atan atan2 atan2pi atanh atanpi "
                                        "auto barrier bitselect break case cbrt ceil clamp clz "
                                        "complex const constant continue copysign cos cosh "
                                        "cospi cross ctz default defined degrees distance do dot "
                                        "else enum erf erfc exp exp10 exp2 expm1 extern "
                                        "fabs false fast_distance fast_length fast_normalize fdim "
                                        "floor fma fmax fmin fmod for fract frexp "
                                        "generic global goto hadd hypot if ilogb imaginary inline "
                                        "isequal isfinite isgreater isgreaterequal isinf "
                                        "isless islessequal islessgreater isnan isnormal "
                                        "isnotequal isordered isunordered kernel kernel_exec "
                                        "ldexp length lgamma lgamma_r linux local log log10 log1p "
                                        "log2 logb mad mad24 mad_hi mad_sat main max "
                                        "maxmag mem_fence min minmag mix modf mul24 mul_hi nan "
                                        "nextafter normalize pipe popcount pow pown powr "
                                        "prefetch printf private radians read_only read_write "
                                        "register remainder remquo restrict return rhadd "
                                        "rint rootn rotate round rsqrt select shuffle shuffle2 "
                                        "sign signbit signed sin sincos sinh sinpi sizeof "
                                        "smoothstep sqrt static step struct sub_sat switch tan "
                                        "tanh tanpi tgamma to_global to_local to_private "
                                        "true trunc typedef typeof uniform union unix unsigned "
                                        "upsample vec_step void volatile wait_group_events "
                                        "while write_only";

bool isTypeName(StringRef name) {
  const StringRef scalar = name.rtrim("0123456789x");
  return name.ends_with("_t") || name.ends_with("_any") ||
         is_contained<std::initializer_list<StringRef>>({"bool", "char", "uchar", "short", "ushort",
                                                         "int", "uint", "long", "ulong", "half",
                                                         "float", "double", "quad"},
                                                        scalar);
}

bool isReserved(StringRef name) {
  static const std::set<StringRef> words = [] {
    const auto all = split(reservedWords, ' ');
    return std::set<StringRef>(all.begin(), all.end());
  }();
  const auto hasPrefix = [&](StringRef prefix) { return name.starts_with(prefix); };
  // Any name in capitals may be a driver's macro.
  return words.contains(name) || isTypeName(name) || (name.size() > 1 && none_of(name, isLower)) ||
         any_of(std::initializer_list<StringRef>{"as_",      "async_",  "atom_",       "atomic_",
                                                 "cl_",      "cles_",   "clk_",        "CL",
                                                 "convert_", "get_",    "half_",       "kiln_",
                                                 "memory_",  "native_", "read_",       "sub_group_",
                                                 "vload",    "vstore",  "work_group_", "write_"},
                hasPrefix);
}

std::string legalStem(StringRef wanted) {
  std::string stem;
  for (const char character : wanted.take_back(longestName)) {
    if (isAlnum(character))
      stem += character;
    else if (!stem.empty() && stem.back() != '_')
      stem += '_';
  }
  if (!stem.empty() && stem.back() == '_') stem.pop_back();
  return stem.empty() || isDigit(stem[0]) ? "v" + stem : stem;
}

} // namespace

std::string Namer::unique(StringRef wanted) {
  std::string stem = wanted.empty() ? "t" : legalStem(wanted);
  // No reserved name ends in an underscore.
  const bool isClashing = isReserved(stem);
  if (isClashing) stem += '_';
  if (!wanted.empty() && taken_.try_emplace(stem, 1).second) return stem;
  while (true) {
    std::string name = stem + (wanted.empty() || isClashing ? "" : "_") +
                       std::to_string(++taken_[wanted.empty() ? "" : stem]);
    if (isClashing) name += '_';
    if (taken_.try_emplace(name, 1).second) return name;
  }
}

} // namespace kiln::translator
