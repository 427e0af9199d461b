// The front end's product: a unit's kernels as LLVM IR, and what the AST says about their data.
#pragma once

#include "model/diagnostics.hpp"
#include "model/shape.hpp"

#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>

#include <list>
#include <map>
#include <memory>
#include <optional>

namespace kiln::translator {

struct Kernel {
  std::string key;
  std::string name;
  std::string entryName; ///< Not yet a legal or unique identifier.
  Location location;
  bool isShared = false;
  const Shape* shape = nullptr;
  /// `void(ptr object)`, or null for a host-only kernel.
  llvm::Function* entry = nullptr;
};

/// A variable that a kernel reaches in the host's memory, as if it were captured by reference.
struct HostGlobal {
  std::string name;
  std::optional<Problem> problem = {}; ///< If set, no kernel can use it, and the rest is not.
  Slot slot = {};
  HostName locator = {};
  Advice advice = Advice::OfProblem;
};

/// A reason why no kernel may run a function, although Clang has compiled it.
struct Objection {
  llvm::Function* function;
  Problem problem;
  std::string subject;
  Location location;
};

/// Something that flags change, and that a wrapper script, a spec file or a pragma may change
/// unseen.
struct DialectFact {
  std::string subject;
  std::string expression; ///< It may use what `emit/host_checks.cpp` declares.
  std::int64_t value;     ///< As Clang has it.
};

/// By symbol: a word that a source which defines it is likely to contain.
using MissingDefinitions = std::map<std::string, std::string, std::less<>>;

struct DeviceUnit {
  std::shared_ptr<llvm::LLVMContext> context = std::make_shared<llvm::LLVMContext>();
  std::unique_ptr<llvm::Module> module;
  std::list<Shape> shapes;
  std::vector<Kernel> kernels;
  llvm::StringMap<HostGlobal> hostGlobals; ///< By symbol.
  llvm::StringSet<> userFiles;             ///< Neither system headers nor Kiln's.
  /// The user's functions that have no body here, and arrays that have no bound.
  MissingDefinitions missing;
  std::vector<Objection> objections;
  std::vector<DialectFact> dialect;
  bool fastMath = false;
  bool hasManagedHeap = false;
  /// Its kernels may not drop any directive of another source that makes copies of variables.
  bool isStrict = false;
};

/// The front end calls this before each container's `operator[]`:
/// `void(i1 inBounds, i64 index, i64 size)`, with the container's name in a call attribute.
inline constexpr llvm::StringLiteral indexCheckFunction = "kiln.check";
inline constexpr llvm::StringLiteral subjectAttribute = "kiln-subject";
/// On a call that is an error if it is still there at the end. Its value numbers the `Problem`.
inline constexpr llvm::StringLiteral problemAttribute = "kiln-problem";

/// The device library defines `X` as this prefix and `X`.
inline constexpr llvm::StringLiteral libraryPrefix = "kiln_lib_";

} // namespace kiln::translator
