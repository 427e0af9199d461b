// One mistake can be many faults, and the user needs to hear only the cause:
//
//   out.push_back(i);    allocates, frees, changes a container, stores a pointer    =>    allocates
//
// Faults are grouped by the place in the user's code from which they were inlined.
#include "passes/support/root_causes.hpp"

#include <map>
#include <set>

namespace kiln::translator {
namespace {

using namespace llvm;
using Place = std::tuple<std::string, unsigned, unsigned>;

/// A fault, and the place in the user's code that leads to it.
struct LocatedFault {
  Fault fault;
  Location location;
  /// The outermost frame of the library code that holds the fault, or null if that is the user's.
  const DILocation* library = nullptr;
  bool hasUserFrame = false;

  [[nodiscard]] Place place() const { return {location.file, location.line, location.column}; }
  [[nodiscard]] StringRef libraryFunction() const {
    return library ? library->getScope()->getSubprogram()->getName() : "";
  }
  [[nodiscard]] bool hasLine() const { return fault.where && fault.where->getLine() != 0; }
};

LocatedFault locateFault(Fault fault, const Kernel& kernel, const DeviceUnit& unit) {
  const DILocation* frame = fault.where;
  LocatedFault located{std::move(fault), userLocation(frame, kernel, unit)};
  for (; frame && !isUsers(*frame, unit); frame = frame->getInlinedAt()) located.library = frame;
  located.hasUserFrame = frame != nullptr;
  return located;
}

bool isConsequence(const LocatedFault& located) {
  const Fault& fault = located.fault;
  // An internal error may come from IR that an earlier fault has left in an odd state.
  if (fault.isConsequence || fault.problem == Problem::Internal) return true;
  // A library's destructor is refused only because the object's other functions are.
  return located.libraryFunction().starts_with("~");
}

/// A fault's rank as the explanation of a whole library call; the lowest wins. One with no rank
/// explains no other fault.
std::optional<int> rankAsCause(const Fault& fault) {
  switch (fault.problem) {
  case Problem::InputOutput: return 2;
  case Problem::Allocation: return 3;
  case Problem::RunTimeStatic: return 4;
  case Problem::NoBody:
    return fault.advice == Advice::LoopInPlaceOfLaunch ? 0
           : fault.advice != Advice::OfProblem         ? 1
                                                       : 5;
  default: return std::nullopt;
  }
}

/// Whether mending `cause` would also remove `other`, a fault inside the same library call. It
/// would not if `other` is about the user's argument, as in `push_back(raw[i])`.
bool explains(const Fault& cause, const Fault& other) {
  const bool isUsersData =
      (other.problem == Problem::HostPointer || other.problem == Problem::MutableGlobal) &&
      !other.subject.starts_with("'_");
  return !isUsersData || cause.problem == Problem::InputOutput || cause.advice != Advice::OfProblem;
}

std::vector<LocatedFault> keepOneForEachLibraryCall(const std::vector<LocatedFault>& all) {
  std::map<Place, const LocatedFault*> causes;
  for (const LocatedFault& located : all) {
    if (!rankAsCause(located.fault)) continue;
    const LocatedFault*& best = causes[located.place()];
    if (!best || rankAsCause(located.fault) < rankAsCause(best->fault)) best = &located;
  }
  std::vector<LocatedFault> kept;
  for (const LocatedFault& located : all) {
    const LocatedFault* cause = causes[located.place()];
    if (!located.library || !cause || cause == &located || !explains(cause->fault, located.fault))
      kept.push_back(located);
  }
  return kept;
}

/// In a chain of `<<` or `>>`, keeps only the faults that name the stream. Where a call's target is
/// known only to the host, drops the fault for reading the host's vtable.
void dropPartsOfOthers(std::vector<LocatedFault>& all) {
  std::set<std::pair<std::string, unsigned>> linesWithStreams;
  std::set<Place> hostCalls;
  for (const LocatedFault& located : all) {
    if (located.fault.problem == Problem::InputOutput)
      linesWithStreams.emplace(located.location.file, located.location.line);
    if (located.fault.problem == Problem::HostCall) hostCalls.insert(located.place());
  }
  std::erase_if(all, [&](const LocatedFault& located) {
    const Problem problem = located.fault.problem;
    const StringRef function = located.libraryFunction();
    if (function.starts_with("operator<<") || function.starts_with("operator>>"))
      return problem != Problem::InputOutput &&
             linesWithStreams.contains({located.location.file, located.location.line});
    return problem == Problem::HostPointer && hostCalls.contains(located.place());
  });
}

/// Drops a repeat of a fault if it has no line, as in code that the optimiser made, or if it is
/// about a static, which is reported once however often it is used.
void dropRepeats(std::vector<LocatedFault>& all) {
  std::ranges::stable_partition(all, &LocatedFault::hasLine);
  std::set<std::pair<Problem, std::string>> seen;
  std::vector<LocatedFault> kept;
  for (LocatedFault& located : all) {
    const Fault& fault = located.fault;
    if (seen.emplace(fault.problem, fault.subject).second ||
        (located.hasLine() && fault.problem != Problem::RunTimeStatic))
      kept.push_back(std::move(located));
  }
  all = std::move(kept);
}

} // namespace

Faults rootCauses(Faults faults, const Kernel& kernel, const DeviceUnit& unit) {
  std::vector<LocatedFault> all;
  for (Fault& fault : faults) all.push_back(locateFault(std::move(fault), kernel, unit));
  if (all_of(all, isConsequence))
    all.erase(all.begin() + 1, all.end());
  else
    std::erase_if(all, isConsequence);
  all = keepOneForEachLibraryCall(all);
  dropPartsOfOthers(all);
  dropRepeats(all);
  std::ranges::stable_sort(all, {}, &LocatedFault::place);

  Faults causes;
  for (LocatedFault& located : all) {
    // An algorithm stores what the user's function gives, in several places of its own.
    if (located.fault.problem == Problem::StoredPointer && located.library && !located.hasUserFrame)
      located.fault.subject = "its result";
    causes.push_back(std::move(located.fault));
  }
  return causes;
}

} // namespace kiln::translator
