#include "command/compiler_command.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Error.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Regex.h>

#include <array>
#include <stdexcept>

namespace kiln::translator {
namespace {

using llvm::StringRef;

bool isOneOf(StringRef word, std::initializer_list<StringRef> choices) {
  return llvm::is_contained(choices, word);
}

bool startsWithOneOf(StringRef word, std::initializer_list<StringRef> prefixes) {
  return llvm::any_of(prefixes, [&](StringRef prefix) { return word.starts_with(prefix); });
}

bool takesNextWord(StringRef word) {
  return isOneOf(word, {"-o",
                        "-x",
                        "-I",
                        "-D",
                        "-U",
                        "-L",
                        "-l",
                        "-T",
                        "-u",
                        "-z",
                        "-B",
                        "-MF",
                        "-MT",
                        "-MQ",
                        "-MJ",
                        "-include",
                        "-imacros",
                        "-isystem",
                        "-iquote",
                        "-idirafter",
                        "-isysroot",
                        "-iprefix",
                        "-iwithprefix",
                        "-include-pch",
                        "-Xclang",
                        "-Xlinker",
                        "-Xassembler",
                        "-Xpreprocessor",
                        "-mllvm",
                        "-target",
                        "--sysroot",
                        "--param",
                        "-dumpdir",
                        "-dumpbase",
                        "-aux-info",
                        "-dumpbase-ext",
                        "-specs",
                        "--serialize-diagnostics",
                        "-iwithprefixbefore",
                        "-imultilib",
                        "-wrapper",
                        "-e",
                        "-cxx-isystem",
                        "-isystem-after",
                        "-resource-dir",
                        "--config"});
}

/// Spells `--output=x` and its like as the short flag and its value.
Words withShortFlags(const Words& words) {
  static constexpr std::array<std::pair<std::string_view, const char*>, 8> withValue{
      {{"--output", "-o"},
       {"--include", "-include"},
       {"--imacros", "-imacros"},
       {"--language", "-x"},
       {"--include-directory", "-I"},
       {"--include-directory-after", "-idirafter"},
       {"--define-macro", "-D"},
       {"--undefine-macro", "-U"}}};
  Words result;
  for (const std::string& word : words) {
    const auto [name, value] = StringRef(word).split('=');
    const auto* const known =
        llvm::find_if(withValue, [&](const auto& flag) { return StringRef(flag.first) == name; });
    if (known == withValue.end()) {
      result.push_back(word == "--compile" ? "-c" : word);
      continue;
    }
    result.emplace_back(known->second);
    if (!value.empty()) result.push_back(value.str());
  }
  return result;
}

/// Wrappers may have arguments of their own, as `cmake -E env NAME=value ccache` does.
std::size_t indexOfCompiler(const Words& words) {
  const llvm::Regex compiler(
      "^([^=]*-)?(cc|gcc|clang|[cg]\\+\\+|clang\\+\\+|mpic\\+\\+|mpicxx|mpiCC)"
      "(-[0-9.]+)?$");
  for (std::size_t index = 0; index < words.size() && !takesNextWord(words[index]); ++index)
    if (!words[index].starts_with("-") && !StringRef(words[index]).split('/').first.contains('=') &&
        compiler.match(llvm::sys::path::filename(words[index])))
      return index;
  std::size_t index = 0;
  while (index + 1 < words.size() &&
         isOneOf(llvm::sys::path::filename(words[index]),
                 {"ccache", "sccache", "distcc", "icecc", "kiln-launch"}))
    ++index;
  return index;
}

Words expandResponseFiles(const Words& words) {
  llvm::BumpPtrAllocator allocator;
  llvm::SmallVector<const char*> pointers;
  for (const std::string& word : words) pointers.push_back(word.c_str());
  llvm::cl::ExpansionContext expansion(allocator, llvm::cl::TokenizeGNUCommandLine);
  if (llvm::Error error = expansion.expandResponseFiles(pointers))
    throw std::runtime_error(llvm::toString(std::move(error)));
  return {pointers.begin(), pointers.end()};
}

bool isCxxSource(StringRef path, StringRef language, StringRef compiler) {
  if (path == "-") return false;
  if (language != "none") return language == "c++";
  const StringRef extension = llvm::sys::path::extension(path);
  return isOneOf(extension, {".cpp", ".cc", ".cxx", ".c++", ".cp", ".C", ".CPP"}) ||
         (extension == ".c" && llvm::sys::path::filename(compiler).contains("++"));
}

Option classifyFlag(Words words) {
  // CMake wraps Clang's precompiled headers in -Xclang.
  const StringRef flag = words.size() == 4 ? words[1] : words[0];
  const auto valueAfter = [&](StringRef prefix) {
    return words.size() > 1 ? words.back() : flag.drop_front(prefix.size()).str();
  };
  Option option{Role::Compile, {}, {}, {}};
  if (flag == "-include-pch" || flag == "-fpch-preprocess") {
    option.role = Role::PrecompiledHeader;
  } else if (flag.starts_with("-include")) {
    option = {Role::ForcedInclude, {}, valueAfter("-include"), {}};
  } else if (flag.starts_with("-o")) {
    option = {Role::Output, {}, valueAfter("-o"), {}};
  } else if (flag.starts_with("-x")) {
    option = {Role::Language, {}, valueAfter("-x"), {}};
  } else if (isOneOf(flag, {"-c", "-S", "-E", "-M", "-MM", "-fsyntax-only", "-###"})) {
    option.role = Role::Stage;
  } else if (startsWithOneOf(flag, {"-M", "-Wp,-M", "-fdeps-"})) {
    option.role = Role::Dependencies;
  } else if (startsWithOneOf(
                 flag, {"-l", "-L", "-Wl,", "-fuse-ld=", "-static", "-shared",
                        "--ld-path=", "-rtlib=", "--rtlib=", "-unwindlib=", "--unwindlib="}) ||
             isOneOf(flag,
                     {"-Xlinker", "-T", "-u", "-z", "-s", "-pie", "-no-pie", "-rdynamic", "-r",
                      "-e", "-nostdlib", "-nostdlib++", "-nostartfiles", "-nodefaultlibs"})) {
    option.role = Role::Link;
  }
  option.words = std::move(words);
  return option;
}

} // namespace

CompilerCommand CompilerCommand::parse(const Words& unexpanded) {
  const auto compiler = unexpanded.begin() + indexOfCompiler(unexpanded);
  CompilerCommand command;
  std::copy_if(unexpanded.begin(), compiler, std::back_inserter(command.wrappers),
               [](StringRef word) { return llvm::sys::path::filename(word) != "kiln-launch"; });
  command.compiler = *compiler;

  const Words words = withShortFlags(expandResponseFiles({compiler + 1, unexpanded.end()}));
  auto next = words.begin();
  std::string language = "none";
  while (next != words.end()) {
    const StringRef word = *next;
    if (!word.starts_with("-") || word == "-") {
      const bool isCxx = isCxxSource(word, language, command.compiler);
      command.options.push_back(
          {isCxx ? Role::CxxSource : Role::OtherInput, {*next}, *next, language});
      ++next;
      continue;
    }
    const std::ptrdiff_t left = words.end() - next;
    std::ptrdiff_t count = takesNextWord(word) && left > 1 ? 2 : 1;
    if (word == "-Xclang" && left >= 4 && isOneOf(next[1], {"-include", "-include-pch"})) count = 4;
    command.options.push_back(classifyFlag({next, next + count}));
    if (command.options.back().role == Role::Language) language = command.options.back().value;
    next += count;
  }
  return command;
}

Words CompilerCommand::wordsOf(std::initializer_list<Role> roles) const {
  Words words;
  for (const Option& option : options)
    if (llvm::is_contained(roles, option.role)) append(words, option.words);
  return words;
}

Words CompilerCommand::valuesOf(Role role) const {
  Words values;
  for (const Option& option : options)
    if (option.role == role) values.push_back(option.value);
  return values;
}

Words CompilerCommand::flagValues(std::string_view flag) const {
  Words values;
  for (const Option& option : options)
    if (option.role == Role::Compile && option.words[0].starts_with(flag))
      values.push_back(option.words.size() > 1 ? option.words[1]
                                               : option.words[0].substr(flag.size()));
  return values;
}

bool CompilerCommand::has(const std::string& flag) const {
  return llvm::any_of(options, [&](const Option& option) { return option.words[0] == flag; });
}

} // namespace kiln::translator
