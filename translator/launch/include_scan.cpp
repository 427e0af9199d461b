#include "launch/include_scan.hpp"

#include "command/host_compiler.hpp"
#include "command/remarks.hpp"
#include "command/rewritten_unit.hpp"
#include "launch/directives.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Process.h>
#include <llvm/Support/xxhash.h>

#include <optional>
#include <set>
#include <stdexcept>

namespace kiln::translator {
namespace {

using llvm::StringRef;
namespace path = llvm::sys::path;

/// Knowing these saves asking the compiler where its own headers are.
bool isStandardHeader(StringRef name) {
  constexpr StringRef ofC = " assert ctype errno fenv float inttypes limits locale math setjmp "
                            "signal stdarg stdbool stddef"
                            " stdint stdio stdlib string time uchar wchar wctype ";
  constexpr StringRef ofSystem = " dirent dlfcn fcntl immintrin omp pthread sched strings unistd ";
  constexpr StringRef ofCxx =
      " algorithm any array atomic barrier bit bitset charconv chrono codecvt compare complex"
      " concepts condition_variable coroutine deque exception execution expected filesystem format"
      " forward_list fstream functional future initializer_list iomanip ios iosfwd iostream istream"
      " iterator latch limits list locale map memory memory_resource mutex new numbers numeric"
      " optional ostream print queue random ranges ratio regex semaphore set shared_mutex"
      " source_location span sstream stack stdexcept stop_token streambuf string string_view"
      " system_error thread tuple type_traits typeindex typeinfo unordered_map unordered_set"
      " utility valarray variant vector version ";
  const auto isIn = [&](StringRef list) { return list.contains((" " + name + " ").str()); };
  if (name.starts_with("sys/") || name.starts_with("bits/") || isIn(ofCxx)) return true;
  if (name.consume_back(".h")) return isIn(ofC) || isIn(ofSystem);
  return name.consume_front("c") && isIn(ofC);
}

/// Flags that find headers in ways which only the compiler knows.
bool hidesIncludes(const Option& option) {
  const StringRef flag = option.words[0];
  if (flag == "-include-pch") return true;
  const StringRef last = option.words.back();
  const bool isUnderSysroot = flag.starts_with("-I=") || flag.starts_with("-isystem=") ||
                              last.starts_with("=") || last.contains("$SYSROOT");
  if (isUnderSysroot) return true;
  const bool isPassedOn = flag.starts_with("-Wp,") || flag == "-Xpreprocessor" || flag == "-Xclang";
  if (!isPassedOn) return flag.starts_with("-iwithprefix") || flag.starts_with("-ivfsoverlay");
  const std::string whole = llvm::join(option.words, ",");
  if (whole.starts_with("-Xclang,-D")) return true; // The compiler is not asked with these.
  return option.role == Role::Compile && StringRef(whole).contains_insensitive(",-i");
}

Words namedDirectories(const CompilerCommand& command) {
  Words directories;
  for (const char* flag : {"-iquote", "-I", "-isystem", "-cxx-isystem", "-idirafter"})
    append(directories, command.flagValues(flag));
  for (const char* variable : {"CPATH", "CPLUS_INCLUDE_PATH"})
    if (const std::optional<std::string> list = llvm::sys::Process::GetEnv(variable))
      for (const StringRef directory : llvm::split(*list, ':'))
        directories.push_back(directory.str());
  return directories;
}

bool mentionsParallelCode(StringRef text) {
  return llvm::any_of(identifiersIn(text),
                      [](StringRef word) { return word == "omp" || word == "execution"; });
}

class Scanner {
public:
  explicit Scanner(const CompilerCommand& command)
      : command_(command), named_(namedDirectories(command)) {}

  IncludeScan scan(const std::string& source) {
    scan_.isComplete = llvm::none_of(command_.options, hidesIncludes);
    // One that is not found may exist only in precompiled form.
    for (const std::string& name : command_.valuesOf(Role::ForcedInclude))
      if (!follow({name, true}, false, "")) scan_.isComplete = false;
    for (const std::string& name : command_.flagValues("-imacros")) follow({name, true}, false, "");
    reach("", source);
    while (!pending_.empty()) {
      while (!pending_.empty()) read(pending_.pop_back_val());
      // A file read later may hold another definition.
      for (const auto& [directive, here] : namedByMacros_) followMacro(directive, here);
    }
    scan_.mayIncludeKiln |= !scan_.isComplete;
    scan_.mayHaveParallelCode |=
        offloads_ &&
        (!scan_.isComplete || llvm::any_of(command_.flagValues("-D"), mentionsParallelCode));
    return std::move(scan_);
  }

private:
  void read(const std::string& file) {
    const auto text = llvm::MemoryBuffer::getFile(file);
    if (!text) return; // If the compiler needs the file, it will say that it cannot read it.
    scan_.digest += llvm::utohexstr(llvm::xxh3_64bits((*text)->getBuffer())) + ' ';
    scan_.mayHaveParallelCode |= offloads_ && mentionsParallelCode((*text)->getBuffer());
    Directives found = findDirectives((*text)->getBuffer());
    macros_.merge(found.macros);
    for (const IncludeDirective& directive : found.includes) {
      if (directive.macro.empty())
        follow(directive.header, directive.isNext, path::parent_path(file));
      else
        namedByMacros_.emplace_back(directive, path::parent_path(file));
    }
  }

  /// A macro that nothing defines, such as a library's hook for a user's header, leads nowhere.
  void followMacro(const IncludeDirective& directive, StringRef here) {
    host();
    // The compiler and the standard library define such names unseen.
    scan_.isComplete &= !directive.macro.starts_with('_');
    for (const auto& [macro, header] : llvm::make_range(macros_.equal_range(directive.macro))) {
      scan_.isComplete &= header.isQuoted || !mayChangeInExpansion(header.text);
      follow(header, directive.isNext, here);
    }
  }

  /// In a macro, what stands between `<` and `>` is ordinary tokens.
  [[nodiscard]] bool mayChangeInExpansion(StringRef name) const {
    return name.find_first_of(" \t*") != StringRef::npos ||
           llvm::any_of(identifiersIn(name), [&](StringRef word) {
             return word.starts_with("_") || macros_.contains(std::string_view(word));
           });
  }

  /// Returns false if it found no file that it had not looked for already.
  bool follow(const HeaderName& header, bool isNext, StringRef here) {
    const StringRef name = header.text;
    scan_.mayIncludeKiln |= name.ends_with(kilnHeader);
    scan_.isComplete &= !name.empty();
    if (name.empty()) return false;
    if (path::is_absolute(name)) return reach("", name);
    if (header.isQuoted && !isNext && reach(here, name)) return true;
    if (!searched_.insert((isNext ? "next " : "first ") + name.str()).second) return false;
    const bool isFound = reachInEach(named_, name);
    if ((isFound && !isNext) || isStandardHeader(name)) return isFound;
    return reachInEach(host().systemIncludes, name) || isFound;
  }

  /// The first call asks the compiler, and adds the macros that it and the flags define.
  const HostCompiler& host() {
    if (host_) return *host_;
    try {
      host_ = HostCompiler::probe(command_);
    } catch (const std::runtime_error&) {
      scan_.isComplete = false; // A unit without Kiln must build whatever the compiler is.
      return host_.emplace();
    }
    std::string text;
    for (const auto& [name, value] : host_->macros)
      text += (llvm::Twine("#define ") + name + " " + value + "\n").str();
    macros_.merge(findDirectives(text).macros);
    return *host_;
  }

  bool reachInEach(const Words& directories, StringRef name) {
    return llvm::count_if(directories, [&](StringRef each) { return reach(each, name); }) > 0;
  }

  bool reach(StringRef directory, StringRef name) {
    llvm::SmallString<256> file(directory);
    path::append(file, name);
    llvm::sys::fs::file_status status;
    if (llvm::sys::fs::status(file, status) || is_directory(status)) return false;
    // A file with links in several directories has other neighbours in each.
    llvm::sys::fs::UniqueID home{};
    if (llvm::sys::fs::getUniqueID(path::parent_path(file), home)) home = {};
    // Reading a pipe would take its text from the compiler.
    if (is_regular_file(status) && reached_.emplace(home, status.getUniqueID()).second)
      pending_.push_back(file.str().str());
    return true;
  }

  const CompilerCommand& command_;
  bool offloads_ = isOffloading(command_);
  Words named_;
  std::optional<HostCompiler> host_;
  HeaderMacros macros_;
  /// Each with the directory of its file.
  std::vector<std::pair<IncludeDirective, std::string>> namedByMacros_;
  llvm::StringSet<> searched_;
  std::set<std::pair<llvm::sys::fs::UniqueID, llvm::sys::fs::UniqueID>> reached_;
  llvm::SmallVector<std::string> pending_;
  IncludeScan scan_;
};

} // namespace

IncludeScan scanIncludes(const CompilerCommand& command, const std::string& source) {
  return Scanner(command).scan(source);
}

} // namespace kiln::translator
