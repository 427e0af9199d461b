// g++ converts every file from its `-finput-charset` to UTF-8, which is all that Clang reads.
#pragma once

#include "command/compiler_command.hpp"

#include <llvm/Support/VirtualFileSystem.h>

#include <map>

namespace kiln::translator {

/// Text, in UTF-8, that is to be read in place of what some files hold.
using EditedFiles = std::map<llvm::sys::fs::UniqueID, std::string>;

class SourceEncoding {
public:
  explicit SourceEncoding(const CompilerCommand& command, EditedFiles edited = {});

  [[nodiscard]] bool isEdited(llvm::sys::fs::UniqueID file) const { return edited_.contains(file); }

  /// The machine's files, each as UTF-8.
  [[nodiscard]] llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> fileSystem() const;
  /// Writes UTF-8 text for the host compiler to read.
  void writeSource(const std::string& path, const std::string& text) const;

private:
  std::string charset_; ///< Empty if nothing needs converting.
  EditedFiles edited_;
};

} // namespace kiln::translator
