// One mistake can be many faults. `out.push_back(i)` allocates, frees, changes a container and
// stores a pointer, all inside the library, and the user needs to hear only that it allocates.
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
  // The later passes are not bound to cope with a kernel that is refused.
  if (fault.isConsequence || fault.problem == Problem::Internal) return true;
  // A library's destructor undoes what the object's other functions did.
  return located.libraryFunction().starts_with("~");
}

/// How well a fault says why a whole call of a library cannot run. The best is the least, and
/// nothing means that it speaks only for itself.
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

/// Whether `other`, which is inside the same call of a library, would go with `cause`. What the
/// user passes to a container, as in `push_back(raw[i])`, would not.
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

/// A chain of `<<` is one use of a stream, though some of its links only reach into that stream.
/// Likewise a call whose target only the host knows reads the host's vtable.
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

/// An instruction that the optimiser made has no line, and a static is at fault once, not at each
/// use.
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
