// The catalogue of everything that the translator refuses. docs/diagnostics.md has an example of
// each entry.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace kiln::translator {

enum class Problem : std::uint8_t {
  Allocation,
  InputOutput,
  Recursion,
  HostPointer,
  HostCall,
  MutableGlobal,
  RunTimeStatic,
  NoBody,
  LongDouble,
  InlineAssembly,
  Catch,
  VariableStack,
  RunTimeType,
  StoredPointer,
  ContainerChange,
  NestedDeviceArray,
  RecursiveData,
  PrintFormat,
  TooLarge,
  TooDeep,
  PrivateMemory,
  UnportableName,
  WeakFunction,
  OpenMp,
  CopiedReference,
  Unreadable,
  Unsupported,
  Internal,
};

struct CatalogueEntry {
  Problem problem;
  std::string_view name;    ///< Stable: users search for it.
  std::string_view message; ///< `%0` stands for the subject.
  std::string_view advice;
};

std::span<const CatalogueEntry> catalogue();
const CatalogueEntry& catalogueEntry(Problem problem);

/// A place as the compiler prints it, so after any `#line`.
struct Location {
  std::string file;
  unsigned line = 0;
  unsigned column = 0;

  bool operator==(const Location&) const = default;
};

struct Note {
  Location location;
  std::string text;
};

struct Diagnostic {
  Problem problem;
  std::string subject;
  Location location;
  std::vector<Note> notes;
  std::string_view advice = {}; ///< If not empty, in place of the catalogue's.
};

/// The error's first line, ending in its stable name.
std::string headline(const Diagnostic& diagnostic);

} // namespace kiln::translator
