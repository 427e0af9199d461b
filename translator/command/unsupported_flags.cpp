#include "command/unsupported_flags.hpp"

#include <llvm/ADT/StringExtras.h>

#include <array>

namespace kiln::translator {
namespace {

/// Each is a list of spellings, with spaces between.
struct Unsupported {
  llvm::StringRef flags; ///< Or their starts, if they end in `=`.
  llvm::StringRef undoneBy;
  llvm::StringRef reason;
};

constexpr llvm::StringRef needsWidePointers = "Kiln needs 64-bit pointers";
constexpr llvm::StringRef unknownToClang =
    "it changes what a kernel means, and Clang, which reads the kernel, does not implement it";

constexpr auto unsupportedFlags = std::to_array<Unsupported>({
    {"-fno-rtti", "-frtti", "kernels are found by their typeid"},
    {"-m32 -mx32 -m16", "-m64", needsWidePointers},
    {"-fsingle-precision-constant", "-fno-single-precision-constant", unknownToClang},
    {"-funsigned-bitfields -fno-signed-bitfields", "-fsigned-bitfields -fno-unsigned-bitfields",
     unknownToClang},
    {"-fexec-charset=", "-fexec-charset=UTF-8 -fexec-charset=UTF8", unknownToClang},
    {"-fwide-exec-charset=", "-fwide-exec-charset=UTF-32LE -fwide-exec-charset=UCS-4LE",
     unknownToClang},
    {"-fsso-struct=", "-fsso-struct=native -fsso-struct=little-endian", unknownToClang},
});

bool isOneOf(llvm::StringRef flag, llvm::StringRef spellings) {
  return llvm::any_of(llvm::split(spellings, ' '), [&](llvm::StringRef spelling) {
    return spelling.ends_with("=") ? flag.starts_with(spelling) : flag.equals_insensitive(spelling);
  });
}

} // namespace

void checkFlags(const CompilerCommand& command) {
  for (const Unsupported& unsupported : unsupportedFlags) {
    std::string given;
    for (const Option& option : command.options) {
      if (isOneOf(option.words[0], unsupported.undoneBy))
        given.clear();
      else if (isOneOf(option.words[0], unsupported.flags))
        given = option.words[0];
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
