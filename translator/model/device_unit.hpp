// The front end's product: a unit's kernels as LLVM IR, and what the AST says about their data.
#pragma once

#include "model/diagnostics.hpp"
#include "model/shape.hpp"

#include <llvm/ADT/StringMap.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/Module.h>

#include <deque>
#include <memory>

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

/// A variable whose value the translator does not have.
struct HostGlobal {
  enum class Kind : std::uint8_t {
    Constant,  ///< Read from the host at each launch.
    Unnamable, ///< Constant, but the end of the unit cannot take its address.
    Mutable,
  };

  Kind kind = Kind::Mutable;
  std::string name;
  std::string spelling; ///< For a constant: how the end of the unit names it.
  const Shape* shape = nullptr;
};

struct DeviceUnit {
  std::unique_ptr<llvm::LLVMContext> context = std::make_unique<llvm::LLVMContext>();
  std::unique_ptr<llvm::Module> module;
  std::deque<Shape> shapes;
  std::vector<Kernel> kernels;
  llvm::StringMap<HostGlobal> hostGlobals; ///< By symbol.
  llvm::StringSet<> userFiles;             ///< Neither system headers nor Kiln's.
  bool fastMath = false;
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
