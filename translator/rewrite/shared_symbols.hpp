// Other units may have their own copies of an inline function or a template, without this unit's
// edits. For a lambda whose layout an edit changes,
//
//   inline auto scaler(int gain, long bias) { return [=](int x) { return gain * x + bias; }; }
//
// this unit must use its own `scaler` and its own code of the lambda, and of every template that is
// given the lambda. Their statics stay shared, unless they hold the lambda or point to that code.
#pragma once

#include "command/symbol_rule.hpp"
#include "frontend/parse.hpp"

namespace kiln::translator {

/// The patterns of classes that the edits give another layout or name, each with a text that is the
/// same for units that edit it alike.
using ChangedClasses = llvm::DenseMap<const clang::CXXRecordDecl*, std::string>;

std::vector<SymbolRule> findSharedSymbols(const ParsedUnit& unit, const ChangedClasses& changed,
                                          std::uint64_t unitHash);

} // namespace kiln::translator
