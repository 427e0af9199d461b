// Statements of OpenCL C under construction. A value that is asked for twice is computed once, and
// one that nothing uses is not printed.
#pragma once

#include <kiln/detail/item_code.hpp>

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

namespace kiln::detail {

/// A line's index.
using Ref = std::int32_t;
using Refs = std::vector<Ref>;

const char* typeName(Scalar type);
std::int64_t sizeOf(Scalar type);

/// By how much a value differs between neighbouring threads.
struct LaneStep {
  /// It follows no pattern.
  static constexpr double scattered = 1e9;

  double x = 0;
  double y = 0;

  LaneStep operator+(LaneStep other) const { return {x + other.x, y + other.y}; }
  LaneStep operator*(double factor) const { return {x * factor, y * factor}; }
};

struct CodeLine {
  enum class Kind : std::uint8_t {
    Literal,  ///< Printed wherever it is used.
    Value,    ///< Has no side effect.
    Variable, ///< Starts as `text`.
    Assign,   ///< Of the second operand to the first.
    Effect,
    Open,
    Close,
  };

  Kind kind = Kind::Value;
  Scalar type = Scalar::None;
  std::string text; ///< With `$n` for each operand.
  Refs operands = {};
  int lanes = 1;

  // The rest only guides choices.
  double cost = 1;
  int bytesMoved = 0; ///< To or from memory that items share, at the first operand.
  LaneStep laneStep = {};
  bool isFoldable = false; ///< The device's compiler may work out the value.
  bool isSteady = true;    ///< It depends on no variable and no load.
  double timesRun = 1;
  Ref scope = -1; ///< The `Open` around it.
};

class Listing {
public:
  static constexpr Ref never = 0;
  static constexpr Ref always = 1;

  /// Lines that an item which gets here has surely been through.
  using Region = std::int32_t;

  Listing();

  CodeLine& operator[](Ref ref) { return lines_[std::size_t(ref)]; }
  const CodeLine& operator[](Ref ref) const { return lines_[std::size_t(ref)]; }
  [[nodiscard]] Ref size() const { return Ref(lines_.size()); }

  Ref constant(Scalar type, std::string text);
  /// Something that is declared outside the listing, and does not change.
  Ref name(Scalar type, std::string text);
  /// An equal value that is still at hand, or else a new one.
  Ref value(Scalar type, std::string text, Refs operands);
  Ref share(CodeLine line);
  [[nodiscard]] std::optional<Ref> find(const CodeLine& line) const;
  Ref append(CodeLine line);

  Ref variable(Scalar type, Ref first);
  /// As if all at once.
  void assign(const Refs& variables, Refs values);

  /// `head` is such as `if ($0)`, and what follows it is expected to run `times` times.
  void open(std::string head, Refs operands, double times = 1);
  void close();

  /// Until the innermost scope closes.
  void assumeTrue(Ref condition) { scopes_.back().truths.push_back(condition); }
  [[nodiscard]] bool isTrue(Ref condition) const;

  [[nodiscard]] Region region() const { return region_; }
  void enter(Region region);
  void enterNew(Region parent);

  [[nodiscard]] std::vector<bool> liveLines() const;
  [[nodiscard]] std::string print(int depth) const;
  /// One expression for a value that is made from literals alone.
  [[nodiscard]] std::string expand(Ref ref) const;

private:
  struct Scope {
    Ref start;
    double timesRun;
    Refs truths = {};
  };
  struct RegionInfo {
    Region parent;
    unsigned lastEntry = 0;
  };

  [[nodiscard]] Refs declarationScopes(const std::vector<bool>& isLive) const;

  std::vector<CodeLine> lines_;
  std::vector<Scope> scopes_{{-1, 1}};
  std::vector<RegionInfo> regions_{{-1}};
  Region region_ = 0;
  unsigned entries_ = 0;
  std::unordered_map<std::string, std::pair<Ref, Region>> shared_;
};

} // namespace kiln::detail
