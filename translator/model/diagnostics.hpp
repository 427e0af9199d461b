// The catalogue of everything that the translator refuses. docs/diagnostics.md has an example of
// each entry, and tests/translator/remedies_test.cpp follows each piece of advice.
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
  SharedWrite, ///< Only a warning.
  Unsupported,
  Internal,
};

struct CatalogueEntry {
  Problem problem;
  std::string_view name;    ///< Stable: users search for it.
  std::string_view message; ///< `%0` stands for the subject.
  std::string_view advice;
};

/// For the cases of a problem that its entry's advice does not fit.
enum class Advice : std::uint8_t {
  OfProblem,
  MakeLocalOnHost,
  UseBufferOnHost,
  LoopInPlaceOfLaunch,
  UseRandom,
  UseAtomics,
  CaptureConstant,
  ComputeOnHost,
  LaunchGroups,
  BoundIndex,
  ExportGlobal,
};

struct SpecialAdvice {
  Advice advice;
  std::string_view text;
};

std::span<const CatalogueEntry> catalogue();
std::span<const SpecialAdvice> specialAdvice();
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
  Advice advice = Advice::OfProblem;
  /// Mending another error should mend this one, so it is printed only if there is no other.
  bool isConsequence = false;
};

/// The error's first line, ending in its stable name.
std::string headline(const Diagnostic& diagnostic);
std::string_view adviceFor(const Diagnostic& diagnostic);

} // namespace kiln::translator
