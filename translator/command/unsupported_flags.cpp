#include "command/unsupported_flags.hpp"

#include <llvm/ADT/StringRef.h>

#include <array>

namespace kiln::translator {
namespace {

struct Unsupported {
  llvm::StringRef flag; ///< Or its start, if it ends in `=`.
  llvm::StringRef undoneBy;
  llvm::StringRef reason;
};

constexpr llvm::StringRef needsWidePointers = "Kiln needs 64-bit pointers";
constexpr llvm::StringRef unknownToClang =
    "it changes what a kernel means, and Clang, which reads the kernel, does not implement it";

constexpr std::array<Unsupported, 7> unsupportedFlags{{
    {"-fno-rtti", "-frtti", "kernels are found by their typeid"},
    {"-m32", "-m64", needsWidePointers},
    {"-mx32", "-m64", needsWidePointers},
    {"-fsingle-precision-constant", "-fno-single-precision-constant", unknownToClang},
    {"-funsigned-bitfields", "-fsigned-bitfields", unknownToClang},
    {"-fexec-charset=", "-fexec-charset=UTF-8", unknownToClang},
    {"-fsso-struct=", "-fsso-struct=native", unknownToClang},
}};

} // namespace

void checkFlags(const CompilerCommand& command) {
  for (const Unsupported& unsupported : unsupportedFlags) {
    std::string given;
    for (const Option& option : command.options) {
      const llvm::StringRef flag = option.words[0];
      if (flag.equals_insensitive(unsupported.undoneBy))
        given.clear();
      else if (unsupported.flag.ends_with("=") ? flag.starts_with(unsupported.flag)
                                               : flag == unsupported.flag)
        given = flag;
    }
    if (!given.empty())
      throw UnsupportedFlag(
          given + " is not supported in a unit that includes Kiln: " + unsupported.reason.str());
  }
}

void checkStandard(const CompilerCommand& command, const HostCompiler& host) {
  constexpr long cxx17 = 201703;
  if (host.cplusplus > cxx17) return;
  const Words standards = command.flagValues("-std=");
  throw UnsupportedFlag(
      "Kiln needs -std=c++20 or later, and this unit is compiled with " +
      (standards.empty() ? "the compiler's default" : "-std=" + standards.back()));
}

} // namespace kiln::translator
