#include "frontend/clang_flags.hpp"

#include "command/path_map.hpp"
#include "command/rewritten_unit.hpp"
#include "command/unsupported_flags.hpp"
#include "compat/clang.hpp"
#include "frontend/host_macros.hpp"

#include <clang/Basic/Version.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Option/ArgList.h>
#include <llvm/Option/OptTable.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/TargetParser/Triple.h>

#include <algorithm>

namespace kiln::translator {
namespace {

using llvm::StringRef;

/// Flags that change what a program means. Warnings, tuning and instrumentation do not.
bool changesMeaning(StringRef flag) {
  for (const StringRef prefix : {"-I",
                                 "-D",
                                 "-U",
                                 "-O",
                                 "-std",
                                 "--std",
                                 "-isystem",
                                 "-iquote",
                                 "-idirafter",
                                 "-imacros",
                                 "-iprefix",
                                 "-iwithprefix",
                                 "-cxx-isystem",
                                 "-pthread",
                                 "-trigraphs",
                                 "-Wp,-D",
                                 "-Wp,-U",
                                 "-Wp,-I",
                                 "-mms-bitfields",
                                 "-mno-ms-bitfields",
                                 "-mlong-double-",
                                 "-malign-double"})
    if (flag.starts_with(prefix)) return true;
  if (!flag.consume_front("-f")) return false;
  flag.consume_front("no-");
  return llvm::is_contained<std::initializer_list<StringRef>>({"signed-char",
                                                               "unsigned-char",
                                                               "short-enums",
                                                               "short-wchar",
                                                               "char8_t",
                                                               "wrapv",
                                                               "cx-limited-range",
                                                               "cx-fortran-rules",
                                                               "trivial-auto-var-init",
                                                               "dollars-in-identifiers",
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

bool hasClangOption(const Words& words, compat::driver::options::ID option) {
  llvm::SmallVector<const char*> pointers;
  for (const std::string& word : words) pointers.push_back(word.c_str());
  unsigned missingIndex = 0;
  unsigned missingCount = 0;
  const llvm::opt::InputArgList list = compat::driver::getDriverOptTable().ParseArgs(
      pointers, missingIndex, missingCount,
      llvm::opt::Visibility(compat::driver::options::ClangOption));
  return list.hasArg(option);
}

bool isKnownToClang(const Words& words) {
  return !hasClangOption(words, compat::driver::options::OPT_UNKNOWN);
}

bool isX86Feature(const std::string& flag) {
  return hasClangOption({flag}, compat::driver::options::OPT_m_x86_Features_Group);
}

/// The compilers spell processors and tuning differently, but agree about the macro of each
/// instruction set. Those matter: libraries choose their types' alignment by them.
Words instructionSetFlags(const CompilerCommand& command, const HostCompiler& host) {
  Words flags;
  if (!llvm::Triple(host.target).isX86()) {
    for (const Option& option : command.options)
      for (const StringRef prefix : {"-march=", "-mcpu=", "-mabi=", "-msve-vector-bits="})
        if (StringRef(option.words[0]).starts_with(prefix)) append(flags, option.words);
    return flags;
  }
  for (const StringRef macro : llvm::make_first_range(host.macros)) {
    if (!macro.starts_with("__") || !macro.ends_with("__") || macro != macro.upper()) continue;
    std::string flag = "-m" + macro.trim('_').lower();
    std::ranges::replace(flag, '_', flag.starts_with("-msse") ? '.' : '-');
    if (isX86Feature(flag)) flags.push_back(std::move(flag));
  }
  return flags;
}

/// A compiler's wrapper script may add these unseen.
Words flagsThatMacrosReveal(const HostCompiler& host) {
  const auto has = [&](const char* macro) { return host.macros.contains(macro); };
  Words flags{has("__CHAR_UNSIGNED__") ? "-funsigned-char" : "-fsigned-char",
              has("__PIE__")   ? "-fPIE"
              : has("__PIC__") ? "-fPIC"
                               : "-fno-PIC"};
  if (has("__FAST_MATH__")) flags.emplace_back("-ffast-math");
  if (has("__SIZEOF_WCHAR_T__") && host.macros.at("__SIZEOF_WCHAR_T__") == "2")
    flags.emplace_back("-fshort-wchar");
  return flags;
}

/// What a compiler's wrapper script, a spec file or a flag that Clang lacks has defined. Names with
/// two underscores describe the compiler itself, and Clang has its own.
Words hostDefinitions(const HostCompiler& host) {
  Words flags;
  for (const auto& [name, value] : host.macros) {
    if (name == "_OPENMP") // The pragmas are ignored here, and LLVM's omp.h needs them from 5.0 on.
      flags.push_back("-D_OPENMP=" + std::min<std::string>(value, "201511"));
    else if ((!name.starts_with("__") && name != "_STDC_PREDEF_H") ||
             name.starts_with("__SANITIZE_") || name.starts_with("__FP_FAST_FMA"))
      flags.push_back("-D" + name + "=" + value);
  }
  return flags;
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

/// What the user asks of Clang alone, with `-DKILN_CLANG_FLAGS="..."`.
Words flagsForClangAlone(const HostCompiler& host) {
  const auto given = host.macros.find("KILN_CLANG_FLAGS");
  if (given == host.macros.end()) return {};
  StringRef text = given->second;
  if (text.starts_with("\"") && text.ends_with("\"")) text = text.drop_front().drop_back();
  llvm::SmallVector<StringRef> words;
  llvm::SplitString(text, words);
  Words flags(words.begin(), words.end());
  if (!isKnownToClang(flags))
    throw UnsupportedFlag("KILN_CLANG_FLAGS has a flag that Clang does not know: " + text.str());
  return flags;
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
  Words flags{"--target=" + host.target, "-fclang-abi-compat=" + std::to_string(abiVersion(host)),
              "-ftemplate-depth=1100", "-fconstexpr-steps=33554432",
              host.cplusplus > cxx20 ? "-std=gnu++23" : "-std=gnu++20",
              // Errors may be far from any kernel, and Clang must not guess what was meant.
              "-ferror-limit=0", "-fno-spell-checking"};
  append(flags, flagsThatMacrosReveal(host));
  constexpr int firstGccWithExcessPrecision = 13;
  if ((!host.isClang && host.majorVersion < firstGccWithExcessPrecision) ||
      command.has("-fexcess-precision=16"))
    append(flags, {"-Xclang", "-ffloat16-excess-precision=none"});
  for (const Option& option : command.options) {
    if (option.role != Role::Compile) continue;
    const StringRef flag = option.words[0];
    if (flag == "-ffp-contract=fast")
      flags.emplace_back("-ffp-contract=on");
    else if (changesMeaning(flag) && isKnownToClang(option.words))
      append(flags, option.words);
  }
  addSystemIncludes(flags, host);
  append(flags, instructionSetFlags(command, host));
  append(flags, hostDefinitions(host));
  append(flags, hostMacroFlags(host));
  const PathMap files(command, "macro");
  if (!StringRef(relativePathPrefix()).contains('='))
    flags.push_back("-fmacro-prefix-map=" + relativePathPrefix() + "=");
  for (const PathMap::Rule& rule : files.rules())
    flags.push_back("-fmacro-prefix-map=" + rule.from + "=" + rule.to);
  // GCC's omp.h gives this attribute an argument, which Clang rejects.
  append(flags, {"-D__malloc__(...)=", "-U_FORTIFY_SOURCE", "-fno-math-errno", "-Wno-everything",
                 "-DKILN_TRANSLATING", "-resource-dir", KILN_CLANG_RESOURCE_DIR});
  append(flags, flagsForClangAlone(host));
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
