// One mistake can be many faults. `out.push_back(i)` allocates, frees, changes a container and
// stores a pointer, all inside the library, and the user needs to hear only that it allocates.
#include "passes/root_causes.hpp"

#include <map>
#include <set>

namespace kiln::translator {
namespace {

using namespace llvm;
using Place = std::tuple<std::string, unsigned, unsigned>;

/// A fault, and the place in the user's code that leads to it.
struct Sighting {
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

Sighting sight(Fault fault, const Kernel& kernel, const DeviceUnit& unit) {
  const DILocation* frame = fault.where;
  Sighting sighting{std::move(fault), userLocation(frame, kernel, unit)};
  for (; frame && !isUsers(*frame, unit); frame = frame->getInlinedAt()) sighting.library = frame;
  sighting.hasUserFrame = frame != nullptr;
  return sighting;
}

bool isConsequence(const Sighting& sighting) {
  const Fault& fault = sighting.fault;
  // The later passes are not bound to cope with a kernel that is refused.
  if (fault.isConsequence || fault.problem == Problem::Internal) return true;
  // A library's destructor undoes what the object's other functions did.
  return sighting.libraryFunction().starts_with("~");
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

std::vector<Sighting> keepOneForEachLibraryCall(const std::vector<Sighting>& sightings) {
  std::map<Place, const Sighting*> causes;
  for (const Sighting& sighting : sightings) {
    if (!rankAsCause(sighting.fault)) continue;
    const Sighting*& best = causes[sighting.place()];
    if (!best || rankAsCause(sighting.fault) < rankAsCause(best->fault)) best = &sighting;
  }
  std::vector<Sighting> kept;
  for (const Sighting& sighting : sightings) {
    const Sighting* cause = causes[sighting.place()];
    if (!sighting.library || !cause || cause == &sighting ||
        !explains(cause->fault, sighting.fault))
      kept.push_back(sighting);
  }
  return kept;
}

/// A chain of `<<` is one use of a stream, though some of its links only reach into that stream.
/// Likewise a call whose target only the host knows reads the host's vtable.
void dropPartsOfOthers(std::vector<Sighting>& sightings) {
  std::set<std::pair<std::string, unsigned>> linesWithStreams;
  std::set<Place> hostCalls;
  for (const Sighting& sighting : sightings) {
    if (sighting.fault.problem == Problem::InputOutput)
      linesWithStreams.emplace(sighting.location.file, sighting.location.line);
    if (sighting.fault.problem == Problem::HostCall) hostCalls.insert(sighting.place());
  }
  std::erase_if(sightings, [&](const Sighting& sighting) {
    const Problem problem = sighting.fault.problem;
    const StringRef function = sighting.libraryFunction();
    if (function.starts_with("operator<<") || function.starts_with("operator>>"))
      return problem != Problem::InputOutput &&
             linesWithStreams.contains({sighting.location.file, sighting.location.line});
    return problem == Problem::HostPointer && hostCalls.contains(sighting.place());
  });
}

/// An instruction that the optimiser made has no line, and a static is at fault once, not at each
/// use.
void dropRepeats(std::vector<Sighting>& sightings) {
  std::ranges::stable_partition(sightings, &Sighting::hasLine);
  std::set<std::pair<Problem, std::string>> seen;
  std::vector<Sighting> kept;
  for (Sighting& sighting : sightings) {
    const Fault& fault = sighting.fault;
    if (seen.emplace(fault.problem, fault.subject).second ||
        (sighting.hasLine() && fault.problem != Problem::RunTimeStatic))
      kept.push_back(std::move(sighting));
  }
  sightings = std::move(kept);
}

} // namespace

Faults rootCauses(Faults faults, const Kernel& kernel, const DeviceUnit& unit) {
  std::vector<Sighting> sightings;
  for (Fault& fault : faults) sightings.push_back(sight(std::move(fault), kernel, unit));
  if (all_of(sightings, isConsequence))
    sightings.erase(sightings.begin() + 1, sightings.end());
  else
    std::erase_if(sightings, isConsequence);
  sightings = keepOneForEachLibraryCall(sightings);
  dropPartsOfOthers(sightings);
  dropRepeats(sightings);
  std::ranges::stable_sort(sightings, {}, &Sighting::place);

  Faults causes;
  for (Sighting& sighting : sightings) {
    // An algorithm stores what the user's function gives, in several places of its own.
    if (sighting.fault.problem == Problem::StoredPointer && sighting.library &&
        !sighting.hasUserFrame)
      sighting.fault.subject = "its result";
    causes.push_back(std::move(sighting.fault));
  }
  return causes;
}

} // namespace kiln::translator
