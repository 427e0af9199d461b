#include "command/host_compiler.hpp"

#include "command/process.hpp"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include <stdexcept>

namespace kiln::translator {
namespace {

using llvm::StringRef;

bool changesAnswer(StringRef flag) {
  for (const StringRef prefix : {"-std", "--std", "--sysroot", "-isysroot", "-nostdinc", "-fopenmp",
                                 "--gcc-", "-target", "--target", "-B"})
    if (flag.starts_with(prefix)) return true;
  return false;
}

StringRef macroValue(StringRef macros, StringRef name) {
  return macros.split("#define " + name.str() + " ").second.split('\n').first;
}

long leadingNumber(StringRef text) {
  long number = 0;
  text.consumeInteger(10, number);
  return number;
}

} // namespace

HostCompiler HostCompiler::probe(const CompilerCommand& command) {
  Words words{command.compiler.back(), "-E", "-v", "-dM", "-x", "c++", "/dev/null"};
  for (const Option& option : command.options)
    if (option.role == Role::Compile && changesAnswer(option.words[0])) append(words, option.words);
  const Captured answer = runCaptured(words);
  if (answer.status != 0)
    throw std::runtime_error("'" + words[0] + "' does not answer as g++ and clang++ do:\n" +
                             answer.errors);

  HostCompiler host;
  const StringRef clangVersion = macroValue(answer.output, "__clang_major__");
  host.isClang = !clangVersion.empty();
  host.majorVersion = static_cast<int>(
      leadingNumber(host.isClang ? clangVersion : macroValue(answer.output, "__GNUC__")));
  host.cplusplus = leadingNumber(macroValue(answer.output, "__cplusplus"));
  host.openmp = macroValue(answer.output, "_OPENMP");

  // The heading is translated in other locales, but keeps its "<...>".
  llvm::SmallVector<StringRef> lines;
  StringRef(answer.errors).split("<...>").second.split('\n').second.split(lines, '\n');
  for (const StringRef line : lines) {
    if (!line.starts_with(" ")) break;
    host.systemIncludes.push_back(line.trim().str());
  }
  return host;
}

} // namespace kiln::translator
