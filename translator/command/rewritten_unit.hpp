// Where `kiln-translate --rewrite-into` leaves a unit, and where `kiln-launch` finds it.
#pragma once

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <string>
#include <vector>

namespace kiln::translator {

/// Every unit that can define a kernel includes this header.
inline constexpr llvm::StringLiteral kilnHeader = "kiln/detail/binding.hpp";

/// The copy of a file. The main file has number 0. Each has its own directory, so that no copy is
/// found by a relative `#include` that meant another file.
inline std::string rewrittenPath(const std::string& directory, unsigned number,
                                 llvm::StringRef original) {
  const std::string name = number == 0 ? llvm::sys::path::filename(original).str() : "kiln-copy.h";
  return directory + "/" + std::to_string(number) + "/" + name;
}

inline std::string descriptorsPath(const std::string& directory) {
  return directory + "/descriptors.hpp";
}

/// What Clang calls the device library, which only the translator includes.
inline constexpr const char* deviceLibraryName = "/kiln/device_library.hpp";

/// Each name is followed by a zero byte.
inline std::string asFileList(const std::vector<std::string>& files) {
  std::string list;
  for (const std::string& file : files) list += file + '\0';
  return list;
}

/// Lists the files that it read for definitions in other sources.
inline std::string otherFilesPath(const std::string& directory) { return directory + "/others"; }

/// Lists the user's headers that the translator read.
inline std::string headerListPath(const std::string& directory) { return directory + "/headers"; }

/// Lists the `SymbolRule`s for the unit's object file.
inline std::string symbolRulesPath(const std::string& directory) { return directory + "/symbols"; }

/// The remarks of an attempt to offload; and those that hold if its result cannot be used.
inline std::string remarksPath(const std::string& directory) { return directory + "/remarks"; }
inline std::string failureRemarksPath(const std::string& directory) {
  return directory + "/failure-remarks";
}
/// The translator's exit status if such an attempt finds that everything stays.
inline constexpr int nothingOffloadedStatus = 4;

/// Copies put this before a relative path to include it, and the compiler is told to drop it again.
inline std::string relativePathPrefix() {
  llvm::SmallString<128> directory;
  if (llvm::sys::fs::current_path(directory)) return "./";
  return directory.str().str() + "/./";
}

/// A file's name without that prefix or a leading "./", so the same in a copy and its original.
inline llvm::StringRef withoutPathPrefix(llvm::StringRef file) {
  file.consume_front(relativePathPrefix());
  return llvm::sys::path::remove_leading_dotslash(file);
}

} // namespace kiln::translator
