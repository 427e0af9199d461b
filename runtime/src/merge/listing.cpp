#include "merge/listing.hpp"

#include "support/text.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <map>

namespace kiln::detail {

namespace {

using Kind = CodeLine::Kind;

std::string keyOf(const CodeLine& line) {
  std::string key = line.text;
  key += '\0';
  key += char(line.type);
  key.append(reinterpret_cast<const char*>(line.operands.data()),
             line.operands.size() * sizeof(Ref));
  return key;
}

template <class Spell>
std::string substitute(const CodeLine& line, const Spell& spell) {
  std::string text;
  const char* const end = line.text.data() + line.text.size();
  for (const char* next = line.text.data(); next != end;) {
    if (*next != '$') {
      text += *next++;
      continue;
    }
    std::size_t operand = 0;
    next = std::from_chars(next + 1, end, operand).ptr;
    text += spell(line.operands.at(operand));
  }
  return text;
}

std::string typeOf(const CodeLine& line) {
  return line.lanes > 1 ? concat(typeName(line.type), line.lanes) : typeName(line.type);
}

} // namespace

const char* typeName(Scalar type) {
  constexpr std::array names{"void", "bool", "char", "short", "int", "long", "float", "double"};
  return names.at(std::size_t(type));
}

std::int64_t sizeOf(Scalar type) {
  constexpr std::array sizes{0, 1, 1, 2, 4, 8, 4, 8};
  return sizes.at(std::size_t(type));
}

Listing::Listing() {
  constant(Scalar::Bool, "false");
  constant(Scalar::Bool, "true");
}

Ref Listing::constant(Scalar type, std::string text) {
  const Ref ref = name(type, std::move(text));
  (*this)[ref].isFoldable = true;
  return ref;
}

Ref Listing::name(Scalar type, std::string text) {
  CodeLine line{Kind::Literal, type, std::move(text)};
  const auto [entry, isNew] = shared_.try_emplace(keyOf(line), size(), 0);
  if (isNew) lines_.push_back(std::move(line));
  return entry->second.first;
}

Ref Listing::value(Scalar type, std::string text, Refs operands) {
  return share({Kind::Value, type, std::move(text), std::move(operands)});
}

Ref Listing::share(CodeLine line) {
  auto& [ref, region] = shared_.try_emplace(keyOf(line), -1, 0).first->second;
  if (ref < 0 || regions_[std::size_t(region)].lastEntry != entries_) {
    ref = append(std::move(line));
    region = region_;
  }
  return ref;
}

std::optional<Ref> Listing::find(const CodeLine& line) const {
  const auto found = shared_.find(keyOf(line));
  if (found == shared_.end() || regions_[std::size_t(found->second.second)].lastEntry != entries_)
    return std::nullopt;
  return found->second.first;
}

Ref Listing::append(CodeLine line) {
  line.isFoldable = line.bytesMoved == 0;
  line.isSteady = line.bytesMoved == 0 && line.kind == Kind::Value;
  for (const Ref operand : line.operands) {
    line.isSteady &= (*this)[operand].isSteady;
    line.isFoldable &= (*this)[operand].isFoldable;
    if ((*this)[operand].laneStep.x != 0) line.laneStep.x = LaneStep::scattered;
    if ((*this)[operand].laneStep.y != 0) line.laneStep.y = LaneStep::scattered;
  }
  line.timesRun = scopes_.back().timesRun;
  line.scope = scopes_.back().start;
  lines_.push_back(std::move(line));
  return size() - 1;
}

Ref Listing::variable(Scalar type, Ref first) {
  return append({Kind::Variable, type, "$0", {first}});
}

void Listing::assign(const Refs& variables, Refs values) {
  for (Ref& value : values) {
    if ((*this)[value].kind == Kind::Variable)
      value = append({Kind::Value, (*this)[value].type, "$0", {value}});
  }
  for (std::size_t index = 0; index < variables.size(); ++index)
    append({Kind::Assign, Scalar::None, "$0 = $1", {variables[index], values[index]}});
}

void Listing::open(std::string head, Refs operands, double times) {
  const Ref start = append({Kind::Open, Scalar::None, std::move(head), std::move(operands)});
  scopes_.push_back({start, scopes_.back().timesRun * times});
}

void Listing::close() {
  append({Kind::Close, Scalar::None, ""});
  scopes_.pop_back();
}

bool Listing::isTrue(Ref condition) const {
  return condition == always || std::ranges::any_of(scopes_, [&](const Scope& scope) {
           return std::ranges::count(scope.truths, condition) != 0;
         });
}

void Listing::enter(Region region) {
  if (region == region_) return;
  region_ = region;
  ++entries_;
  for (; region >= 0; region = regions_[std::size_t(region)].parent)
    regions_[std::size_t(region)].lastEntry = entries_;
}

void Listing::enterNew(Region parent) {
  regions_.push_back({parent});
  enter(Region(regions_.size() - 1));
}

std::vector<bool> Listing::liveLines() const {
  std::multimap<Ref, Ref> assignments;
  Refs pending;
  for (Ref ref = 0; ref < size(); ++ref) {
    if ((*this)[ref].kind == Kind::Assign) assignments.emplace((*this)[ref].operands[0], ref);
    if ((*this)[ref].kind >= Kind::Effect) pending.push_back(ref);
  }
  std::vector<bool> isLive(lines_.size());
  while (!pending.empty()) {
    const Ref ref = pending.back();
    pending.pop_back();
    if (isLive[std::size_t(ref)]) continue;
    isLive[std::size_t(ref)] = true;
    pending.insert(pending.end(), (*this)[ref].operands.begin(), (*this)[ref].operands.end());
    for (auto [next, end] = assignments.equal_range(ref); next != end; ++next)
      pending.push_back(next->second);
  }
  return isLive;
}

/// For a line that is used outside its scope, the outermost `Open` that it escapes from; or -1.
Refs Listing::declarationScopes(const std::vector<bool>& isLive) const {
  Refs ends(lines_.size());
  Refs lastUses(lines_.size());
  for (Ref ref = 0; ref < size(); ++ref) {
    const CodeLine& line = (*this)[ref];
    if (line.kind == Kind::Close) ends[std::size_t(line.scope)] = ref;
    if (!isLive[std::size_t(ref)]) continue;
    for (const Ref operand : line.operands) lastUses[std::size_t(operand)] = ref;
  }
  Refs escapes(lines_.size(), -1);
  for (std::size_t index = 0; index < lines_.size(); ++index) {
    for (Ref scope = lines_[index].scope; scope >= 0 && ends[std::size_t(scope)] < lastUses[index];
         scope = (*this)[scope].scope)
      escapes[index] = scope;
  }
  return escapes;
}

std::string Listing::print(int depth) const {
  const std::vector<bool> isLive = liveLines();
  const Refs escapes = declarationScopes(isLive);
  std::multimap<Ref, Ref> declaredBefore;
  for (Ref ref = 0; ref < size(); ++ref) {
    if (escapes[std::size_t(ref)] >= 0) declaredBefore.emplace(escapes[std::size_t(ref)], ref);
  }
  const auto nameOf = [&](Ref ref) {
    return (*this)[ref].kind == Kind::Literal ? (*this)[ref].text : concat("v", ref);
  };
  std::string text;
  const auto write = [&](const auto&... parts) {
    text.append(2 * std::size_t(depth), ' ') += concat(parts..., "\n");
  };
  for (Ref ref = 0; ref < size(); ++ref) {
    const CodeLine& line = (*this)[ref];
    if (!isLive[std::size_t(ref)] || line.kind == Kind::Literal) continue;
    const std::string statement = substitute(line, nameOf);
    if (line.kind == Kind::Open) {
      for (auto [next, end] = declaredBefore.equal_range(ref); next != end; ++next)
        write(typeOf((*this)[next->second]), " ", nameOf(next->second), " = 0;");
      write(statement, " {");
      ++depth;
    } else if (line.kind == Kind::Close) {
      --depth;
      write("}");
    } else if (line.type == Scalar::None) {
      write(statement, ";");
    } else {
      write(escapes[std::size_t(ref)] >= 0 ? "" : typeOf(line) + " ", nameOf(ref), " = ", statement,
            ";");
    }
  }
  return text;
}

std::string Listing::expand(Ref ref) const {
  const CodeLine& line = (*this)[ref];
  if (line.kind == Kind::Literal) return line.text;
  return concat("(", typeName(line.type), ")(",
                substitute(line, [&](Ref operand) { return expand(operand); }), ")");
}

} // namespace kiln::detail
