#include "command/host_compiler.hpp"

#include "command/files.hpp"
#include "command/process.hpp"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringExtras.h>

#include <stdexcept>

namespace kiln::translator {
namespace {

using llvm::StringRef;

constexpr StringRef hasQueryPrefix = "KILN_HAS";

bool startsWithWordOf(StringRef flag, StringRef prefixes) {
  return llvm::any_of(llvm::split(prefixes, ' '),
                      [&](StringRef prefix) { return flag.starts_with(prefix); });
}

bool changesAnswer(StringRef flag) {
  constexpr StringRef directories =
      "-std --std --sysroot -isysroot -nostdinc --gcc- -target --target -B";
  constexpr StringRef macros =
      "-D -U -m -O -f -Wp, -Xpreprocessor -specs --specs --config -pthread";
  constexpr StringRef changesOutput =
      "-fplugin -fdump -fopt-info -ftime- -fmem-report -fdiagnostics -fdirectives-only -fdebug-cpp "
      "-fmodule -fprofile -fcompare-debug -fsave-optimization-record -fworking-directory";
  return (startsWithWordOf(flag, directories) || startsWithWordOf(flag, macros)) &&
         !startsWithWordOf(flag, changesOutput);
}

Captured ask(const HostCompiler& host, const Words& question) {
  Words words = host.invocation;
  append(words, question);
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
  HostCompiler host;
  host.invocation = {command.compiler};
  for (const Option& option : command.options)
    if (option.role == Role::Compile && changesAnswer(option.words[0]))
      append(host.invocation, option.words);
  // `-dM` leaves out the built-in ones.
  std::string text;
  for (const StringRef query : preprocessorQueries)
    text += ("#ifdef " + query + "\n#define " + hasQueryPrefix + query + "\n#endif\n").str();
  const Captured answer = ask(host, {"-E", "-v", "-dM", "-x", "c++", MemoryFile(text).path()});
  host.target = StringRef(ask(host, {"-dumpmachine"}).output).trim();
  for (StringRef line : llvm::split(answer.output, '\n'))
    if (line.consume_front("#define ")) {
      if (line.consume_front(hasQueryPrefix))
        host.queries.push_back(line.trim().str());
      else
        host.macros.emplace(line.split(' '));
    }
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

std::string HostCompiler::preprocess(std::string_view text) const {
  return ask(*this, {"-E", "-P", "-x", "c++", MemoryFile(text).path()}).output;
}

} // namespace kiln::translator
