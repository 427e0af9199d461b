#include "command/host_compiler.hpp"

#include "command/process.hpp"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>

#include <stdexcept>

namespace kiln::translator {
namespace {

using llvm::StringRef;

bool changesAnswer(StringRef flag) {
  constexpr StringRef directories =
      "-std --std --sysroot -isysroot -nostdinc --gcc- -target --target -B";
  constexpr StringRef macros =
      "-D -U -m -O -Wp, -Xpreprocessor -specs --specs --config -pthread -fopenmp "
      "-fsanitize= -fno-sanitize -fsigned-char -funsigned-char -fshort-wchar -fpi -fPI -fno-pi "
      "-fno-PI "
      "-fno-signed-char -fno-unsigned-char -fno-short-wchar";
  constexpr StringRef neededBySanitizers = "-flto -fvisibility=";
  for (const StringRef prefixes : {directories, macros, neededBySanitizers})
    for (const StringRef prefix : llvm::split(prefixes, ' '))
      if (flag.starts_with(prefix)) return true;
  return false;
}

Captured ask(const CompilerCommand& command, const Words& question) {
  Words words{command.compiler};
  append(words, question);
  for (const Option& option : command.options)
    if (option.role == Role::Compile && changesAnswer(option.words[0])) append(words, option.words);
  Captured answer = runCaptured(words);
  if (answer.status != 0)
    throw std::runtime_error("'" + words[0] + "' does not answer as g++ and clang++ do:\n" +
                             answer.errors);
  return answer;
}

/// Zero if it is not defined.
long numberOf(const HostCompiler& host, std::string_view macro) {
  long number = 0;
  if (const auto found = host.macros.find(macro); found != host.macros.end())
    StringRef(found->second).consumeInteger(10, number);
  return number;
}

} // namespace

HostCompiler HostCompiler::probe(const CompilerCommand& command) {
  const Captured answer = ask(command, {"-E", "-v", "-dM", "-x", "c++", "/dev/null"});
  HostCompiler host;
  host.target = StringRef(ask(command, {"-dumpmachine"}).output).trim();
  for (StringRef line : llvm::split(answer.output, '\n'))
    if (line.consume_front("#define ")) host.macros.emplace(line.split(' '));
  host.isClang = host.macros.contains("__clang_major__");
  host.majorVersion =
      static_cast<int>(numberOf(host, host.isClang ? "__clang_major__" : "__GNUC__"));
  host.cplusplus = numberOf(host, "__cplusplus");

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
