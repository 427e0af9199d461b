#include "fuse/fusion_plan.hpp"

#include "ir/analysis/ranges.hpp"

#include <algorithm>

namespace kiln::detail::ir {

namespace {

using Change = FusionPlan::Change;

bool areEqual(const ArgumentTable& table, std::size_t left, std::size_t right) {
  for (std::size_t row = 0; row < table.rows() && left != right; ++row) {
    if (table.at(row, left) != table.at(row, right)) return false;
  }
  return true;
}

Change changeOf(const ArgumentTable& table, std::size_t column, Type type) {
  if (type == Type::Void || table.rows() == 1) return Change::None;
  const auto stepTo = [&](std::size_t row) {
    return WideInt{table.at(row, column)} - table.at(row - 1, column);
  };
  const WideInt step = stepTo(1);
  for (std::size_t row = 2; row < table.rows(); ++row) {
    if (stepTo(row) != step) return Change::Any;
  }
  if (step == 0) return Change::None;
  return isInteger(type) && Bounds{step, step}.isWithin(Bounds::of(type)) ? Change::Linear
                                                                          : Change::Any;
}

} // namespace

FusionPlan::FusionPlan(std::span<const Part> body, std::size_t arrayCount, bool repeats)
    : isLoop(repeats), isDead(arrayCount, true) {
  for (const Part& part : body) {
    for (const Parameter& parameter : part.kernel->parameters) {
      const auto first = isInteger(parameter.type)
                             ? std::ranges::find(columns, parameter.type, &Column::type)
                             : columns.end();
      columns.push_back({parameter.type, std::size_t(first - columns.begin())});
    }
  }
}

bool FusionPlan::holdsFor(const ArgumentTable& table, const std::vector<bool>& abandoned) const {
  for (std::size_t array = 0; array < isDead.size(); ++array) {
    if (isDead[array] && !abandoned[array]) return false;
  }
  for (std::size_t index = 0; index < columns.size(); ++index) {
    const Column& column = columns[index];
    if (column.sameAs != index ? !areEqual(table, index, column.sameAs)
                               : changeOf(table, index, column.type) > column.change)
      return false;
  }
  return true;
}

void FusionPlan::widenFor(const ArgumentTable& table, const std::vector<bool>& abandoned) {
  for (std::size_t array = 0; array < isDead.size(); ++array)
    isDead[array] = isDead[array] && abandoned[array];
  const std::vector<Column> before = columns;
  for (std::size_t index = 0; index < columns.size(); ++index) {
    Column& column = columns[index];
    column.change = std::max(column.change, changeOf(table, index, column.type));
    while (before[column.sameAs].sameAs != before[index].sameAs ||
           !areEqual(table, index, column.sameAs))
      ++column.sameAs;
  }
}

} // namespace kiln::detail::ir
