#include "launch/unread_loops.hpp"

#include "command/files.hpp"
#include "command/remarks.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Regex.h>

namespace kiln::translator {

std::string remarksForUnread(const std::string& source, const std::string& whyNot) {
  if (!llvm::sys::fs::is_regular_file(source)) return "";
  const llvm::Regex loop(
      "^[ \t]*#[ \t]*pragma[ \t]+omp[ \t]([a-z \t]*[ \t])?(for|loop|distribute)([^a-z_]|$)");
  const std::string text = readFile(source);
  std::string remarks;
  unsigned number = 0;
  for (const llvm::StringRef line : llvm::split(text, '\n'))
    if (++number; loop.match(line)) remarks += remarkAt(source, number, line.find('#') + 1, whyNot);
  return remarks;
}

} // namespace kiln::translator
