#include "command/dependency_file.hpp"

#include "command/process.hpp"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

namespace kiln::translator {

std::optional<DependencyRequest> DependencyRequest::of(const CompilerCommand& command,
                                                       const std::string& target) {
  llvm::SmallString<128> defaultFile(target);
  llvm::sys::path::replace_extension(defaultFile, "d");
  DependencyRequest request{{"-w"}, defaultFile.str().str()};
  bool isWanted = false;
  bool hasTarget = false;
  for (const Option& option : command.options) {
    if (option.role != Role::Dependencies) continue;
    llvm::StringRef flag = option.words[0];
    const bool isForPreprocessor = flag.consume_front("-Wp,");
    const auto [name, file] = flag.split(',');
    if (name == "-MD" || name == "-MMD") {
      isWanted = true;
      request.flags.push_back(name.drop_back().str());
      if (isForPreprocessor) request.file = file;
    } else if (flag.consume_front("-MF")) {
      request.file = flag.empty() ? option.words.back() : flag.str();
    } else {
      hasTarget |= flag.starts_with("-MT") || flag.starts_with("-MQ");
      append(request.flags, option.words);
    }
  }
  if (!isWanted) return std::nullopt;
  append(request.flags, {"-MF", request.file});
  if (!hasTarget) append(request.flags, {"-MQ", target});
  return request;
}

void addPrerequisite(const std::string& file, const std::string& path) {
  if (!llvm::sys::fs::is_regular_file(file)) return;
  std::string escaped;
  for (const char character : path) {
    if (character == ' ' || character == '#') escaped += '\\';
    if (character == '$') escaped += '$';
    escaped += character;
  }
  std::string rules = readFile(file);
  std::size_t end = rules.find('\n');
  while (end != std::string::npos && end > 0 && rules[end - 1] == '\\')
    end = rules.find('\n', end + 1);
  rules.insert(std::min(end, rules.size()), " \\\n " + escaped);
  writeFile(file, rules);
}

} // namespace kiln::translator
