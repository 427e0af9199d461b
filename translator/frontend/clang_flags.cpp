#include "frontend/clang_flags.hpp"

#include "compat/clang.hpp"

#include <clang/Basic/Version.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Option/ArgList.h>
#include <llvm/Option/OptTable.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/TargetParser/Host.h>

#include <stdexcept>

namespace kiln::translator {
namespace {

using llvm::StringRef;

/// Flags that change what a program means. Warnings, tuning and instrumentation do not.
bool changesMeaning(StringRef flag) {
  if (flag.starts_with("-mllvm") || flag.starts_with("-mtune") || flag.starts_with("-mtls"))
    return false;
  for (const StringRef prefix :
       {"-I", "-D", "-U", "-O", "-m", "-std", "--std", "-isystem", "-iquote", "-idirafter",
        "-imacros", "-pthread", "-Wp,-D", "-Wp,-U"})
    if (flag.starts_with(prefix)) return true;
  if (!flag.consume_front("-f")) return false;
  flag.consume_front("no-");
  return llvm::is_contained<std::initializer_list<StringRef>>({"signed-char",
                                                               "unsigned-char",
                                                               "short-enums",
                                                               "short-wchar",
                                                               "char8_t",
                                                               "wrapv",
                                                               "strict-overflow",
                                                               "fast-math",
                                                               "finite-math-only",
                                                               "fp-contract",
                                                               "fp-model",
                                                               "pack-struct",
                                                               "exceptions",
                                                               "access-control",
                                                               "ms-extensions",
                                                               "operator-names",
                                                               "gnu-keywords",
                                                               "template-depth",
                                                               "constexpr-depth",
                                                               "constexpr-steps",
                                                               "bracket-depth",
                                                               "sized-deallocation",
                                                               "clang-abi-compat",
                                                               "delete-null-pointer-checks",
                                                               "lax-vector-conversions"},
                                                              flag.split('=').first);
}

bool isKnownToClang(const Words& words) {
  llvm::SmallVector<const char*> pointers;
  for (const std::string& word : words) pointers.push_back(word.c_str());
  unsigned missingIndex = 0;
  unsigned missingCount = 0;
  const llvm::opt::InputArgList list = compat::driver::getDriverOptTable().ParseArgs(
      pointers, missingIndex, missingCount,
      llvm::opt::Visibility(compat::driver::options::ClangOption));
  return !list.hasArg(compat::driver::options::OPT_UNKNOWN);
}

void refuseIfUnfollowable(StringRef flag) {
  if (flag == "-fno-rtti")
    throw std::runtime_error("-fno-rtti is not supported: kernels are found by their typeid");
  if (flag == "-m32" || flag == "-mx32")
    throw std::runtime_error(flag.str() + " is not supported: Kiln needs 64-bit pointers");
  if (flag == "-fsingle-precision-constant" || flag == "-funsigned-bitfields" ||
      flag.starts_with("-fexec-charset") || flag.starts_with("-fsso-struct"))
    throw std::runtime_error(flag.str() + " is not supported: it changes what a kernel means, " +
                             "and Clang, which reads the kernel, does not implement it");
}

/// The compiler's own `stddef.h` and intrinsics give way to Clang's; the rest of that directory
/// (`omp.h`, say) stays reachable.
void addSystemIncludes(Words& flags, const HostCompiler& host) {
  const std::string own = KILN_CLANG_RESOURCE_DIR "/include";
  flags.emplace_back("-nostdinc");
  for (const std::string& directory : host.systemIncludes) {
    if (llvm::sys::fs::exists(directory + "/stdarg.h") &&
        llvm::sys::fs::exists(directory + "/unwind.h"))
      append(flags, {"-isystem", own, "-idirafter", directory});
    else
      append(flags, {"-isystem", directory});
  }
}

/// The Clang release whose mangling and layout rules the host compiler shares.
int abiVersion(const HostCompiler& host) {
  constexpr int firstGccToMangleConstraints = 14;
  constexpr int lastClangNotToMangleConstraints = 17;
  if (host.isClang) return std::min(host.majorVersion, CLANG_VERSION_MAJOR);
  return host.majorVersion < firstGccToMangleConstraints ? lastClangNotToMangleConstraints
                                                         : CLANG_VERSION_MAJOR;
}

} // namespace

Words clangFlags(const CompilerCommand& command, const HostCompiler& host) {
  constexpr long cxx20 = 202002;
  Words flags{"-fclang-abi-compat=" + std::to_string(abiVersion(host)), "-ftemplate-depth=1100",
              "-fconstexpr-steps=33554432"};
  if (host.cplusplus >= cxx20)
    flags.emplace_back(host.cplusplus > cxx20 ? "-std=gnu++23" : "-std=gnu++20");
  for (const Option& option : command.options) {
    if (option.role != Role::Compile) continue;
    const StringRef flag = option.words[0];
    refuseIfUnfollowable(flag);
    if (flag == "-ffp-contract=fast")
      flags.emplace_back("-ffp-contract=on");
    else if (changesMeaning(flag) && isKnownToClang(option.words))
      append(flags, option.words);
  }
  if (host.cplusplus < cxx20) flags.emplace_back("-std=gnu++20");
  addSystemIncludes(flags, host);
  // The pragmas are ignored here, and LLVM's omp.h relies on them from version 5 on.
  if (!host.openmp.empty())
    flags.push_back("-D_OPENMP=" + std::min<std::string>(host.openmp, "201511"));
  // GCC's omp.h gives this attribute an argument, which Clang rejects.
  append(flags, {"-D__malloc__(...)=", "-U_FORTIFY_SOURCE", "-fno-math-errno", "-Wno-everything",
                 "-DKILN_TRANSLATING", "-resource-dir", KILN_CLANG_RESOURCE_DIR});
  return flags;
}

Words verificationFlags(const CompilerCommand& command) {
  Words flags;
  for (const Option& option : command.options)
    if (option.words[0] == "-Xclang" && StringRef(option.words.back()).starts_with("-verify"))
      append(flags, option.words);
  return flags;
}

} // namespace kiln::translator
