// Builds one source that may include Kiln.
#pragma once

#include "command/files.hpp"
#include "command/process.hpp"
#include "launch/dependency_file.hpp"
#include "launch/tools.hpp"

namespace kiln::translator {

/// The exit status under ccache, if the unit's kernels need another source. The key lacks that.
inline constexpr int uncacheableStatus = 93;

class UnitBuild {
public:
  /// `target` is what the depfile is for, and `object` where the unit's code belongs. Files made on
  /// the way lie beside it, under names that are the same in every build, and go with this object.
  /// If `object` is empty, they are temporary files.
  UnitBuild(const CompilerCommand& command, const Tools& tools, std::string source,
            const std::string& target, std::string object);
  UnitBuild(const UnitBuild&) = delete;
  UnitBuild& operator=(const UnitBuild&) = delete;
  ~UnitBuild();

  /// Asks the host's preprocessor. True also if that fails, since a guess must not lose a kernel.
  bool includesKiln();
  /// Translates, compiles to `compiled()`, and writes the depfile. Returns an exit status.
  int compile(bool isUnderCcache);
  /// The same, with its OpenMP loops and parallel algorithms as kernels. It gives nothing if the
  /// unit should be built as it is, which is so whatever goes wrong with those.
  std::optional<int> tryOffload(bool isUnderCcache);
  [[nodiscard]] const std::string& compiled() const { return compiled_; }
  /// Moves the finished code to the object's own name.
  void install() const;

private:
  int translate(bool isUnderCcache);
  [[nodiscard]] Captured runTranslator(const Words& options) const;
  [[nodiscard]] bool needsOtherSources() const;
  [[nodiscard]] Words onCopy(const Words& flags) const;
  int finish();
  void printRemarks(const std::string& path) const;
  int writeDependencies();
  [[nodiscard]] Words onOriginal(const Words& flags) const;
  [[nodiscard]] Words withArguments(Words program, const Words& arguments) const;

  const CompilerCommand& command_;
  const Tools& tools_;
  std::string source_;
  std::string object_;
  ScratchDirectory scratch_;
  std::string compiled_;
  std::optional<DependencyRequest> dependencies_;
  bool isPreprocessed_ = false;
  std::string rules_; ///< For the depfile, if they are known already.
};

} // namespace kiln::translator
