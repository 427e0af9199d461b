#include "launch/dependency_file.hpp"

#include "command/files.hpp"

#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <set>

namespace kiln::translator {
namespace {

std::string escapeForMake(llvm::StringRef path) {
  std::string escaped;
  for (const char character : path) {
    if (character == ' ' || character == '\t' || character == '#') escaped += '\\';
    if (character == '$') escaped += '$';
    escaped += character;
  }
  return escaped;
}

std::size_t endOfFirstRule(const std::string& rules) {
  std::size_t end = rules.find('\n');
  while (end != std::string::npos && end > 0 && rules[end - 1] == '\\')
    end = rules.find('\n', end + 1);
  return std::min(end, rules.size());
}

} // namespace

std::string nameForBuildTool(const std::string& absolutePath) {
  llvm::SmallString<128> here;
  llvm::StringRef name = absolutePath;
  if (!llvm::sys::fs::real_path(".", here) && here != "/") name.consume_front((here + "/").str());
  return name.str();
}

Words prerequisitesOf(std::string_view list) {
  Words files(1);
  for (llvm::StringRef rest = list; !rest.empty() && rest.front() != '\n';) {
    if (rest.consume_front("\\\n") || rest.consume_front(" ")) {
      files.emplace_back();
      continue;
    }
    if (rest.starts_with("\\ ") || rest.starts_with("\\#") || rest.starts_with("$$"))
      rest = rest.drop_front();
    files.back() += rest.front();
    rest = rest.drop_front();
  }
  std::erase(files, "");
  return files;
}

std::optional<DependencyRequest> DependencyRequest::of(const CompilerCommand& command,
                                                       const std::string& target) {
  llvm::SmallString<128> defaultFile(target);
  llvm::sys::path::replace_extension(defaultFile, "d");
  DependencyRequest request{defaultFile.str().str(), {}};
  bool isWanted = false;
  for (const Option& option : command.options) {
    if (option.role != Role::Dependencies) continue;
    llvm::StringRef flag = option.words[0];
    const bool isForPreprocessor = flag.consume_front("-Wp,");
    const auto [name, value] = flag.split(',');
    if (name == "-MD" || name == "-MMD") {
      isWanted = true;
      request.listsSystemHeaders = name == "-MD";
      if (isForPreprocessor) request.file = value;
    } else if (flag == "-MP") {
      request.hasPhonyTargets = true;
    } else if (flag.starts_with("-MT") || flag.starts_with("-MQ")) {
      append(request.targets, isForPreprocessor ? Words{name.str(), value.str()} : option.words);
    } else if (flag.consume_front(isForPreprocessor ? "-MF," : "-MF")) {
      request.file = flag.empty() ? option.words.back() : flag.str();
    }
  }
  if (!isWanted) return std::nullopt;
  if (request.targets.empty()) request.targets = {"-MQ", target};
  return request;
}

Words DependencyRequest::printingFlags() const {
  Words flags{listsSystemHeaders ? "-M" : "-MM", "-w"};
  append(flags, targets);
  if (hasPhonyTargets) flags.emplace_back("-MP");
  return flags;
}

void DependencyRequest::write(std::string rules, const Words& more) const {
  const Words listed = prerequisitesOf(rules);
  std::set<llvm::StringRef> known(listed.begin(), listed.end());
  for (const std::string& each : more) {
    const llvm::StringRef path = llvm::sys::path::remove_leading_dotslash(each);
    if (!known.insert(path).second) continue;
    const std::string name = escapeForMake(path);
    rules.insert(endOfFirstRule(rules), " \\\n " + name);
    if (hasPhonyTargets) rules += name + ":\n";
  }
  writeFile(file, rules);
}

} // namespace kiln::translator
