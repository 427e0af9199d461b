// The things that a pointer can point into, and how offsets in each behave.
#pragma once

#include "analysis/regions.hpp"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SetVector.h>

namespace kiln::translator {

struct Object {
  enum class Kind : std::uint8_t {
    Null,
    Refused, ///< Out of a device's reach. Following the pointer is the error `problem`.
    Function,
    Private, ///< One `alloca`, or all that are collapsed.
    Table,   ///< One constant global, or all that are collapsed.
    Region,
    Report,
    GroupFlag,
    GroupScratch,
  };

  Kind kind = Kind::Null;
  /// More than one if the object is collapsed: it then stands for several variables, and its
  /// offsets are not told apart.
  llvm::SmallVector<llvm::Value*, 1> values;
  bool isCollapsed = false;
  unsigned region = 0;
  Problem problem = Problem::HostPointer;
  std::string name;
  Advice advice = Advice::OfProblem;
  /// Reached only through something else that is refused.
  bool isConsequence = false;
  /// For a refused object: the raw pointers that it stands for, which nothing has followed yet.
  std::vector<RawSlot> rawSlots;
};

class Objects {
public:
  /// The allocas in `collapsed` become one object, and so do the tables.
  Objects(RegionTable& regions, const DeviceUnit& unit,
          const llvm::SetVector<llvm::Value*>& collapsed);

  const Object& operator[](const Target& target) const { return objects_[target.object]; }
  [[nodiscard]] RegionTable& regions() const { return regions_; }

  static Target null() { return {}; }
  /// The start of an alloca, a global or a function.
  Target start(llvm::Value& value);
  Target region(unsigned index);
  Target builtin(Object::Kind kind);
  Target refused(Problem problem, const std::string& name, bool isConsequence = false);
  Target unfollowed(RawSlot pointer, const std::string& name);

  [[nodiscard]] Target advance(Target target, std::int64_t bytes) const;

  /// How far an unknown number of steps may take a pointer.
  struct Reach {
    bool staysInArray = false;
    std::int64_t bytes = 0;      ///< If known.
    std::int64_t arrayBytes = 0; ///< If the steps are those of a subscript of an array type.
  };
  Target stride(Target target, std::int64_t step, Reach reach);

private:
  Target add(Object object);
  /// The element size of a container, by which its offsets wrap round; otherwise 0.
  [[nodiscard]] std::int64_t period(const Target& target) const;

  RegionTable& regions_;
  const DeviceUnit& unit_;
  std::deque<Object> objects_;
  llvm::DenseMap<const llvm::Value*, Target> byValue_;
  std::map<std::pair<Object::Kind, unsigned>, Target> byKind_;
  std::map<std::tuple<Problem, std::string, bool>, Target> byProblem_;
};

} // namespace kiln::translator
