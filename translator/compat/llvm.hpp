// What differs between the supported releases of LLVM. No other folder tests the version.
#pragma once

#include <llvm/ADT/APInt.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/Intrinsics.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/TargetParser/Triple.h>

#include <string>

namespace kiln::translator::compat {

#if LLVM_VERSION_MAJOR >= 22
/// What a module gives, and the target registry takes.
using TargetTriple = llvm::Triple;
/// What a pattern that matches a comparison binds.
using MatchedPredicate = llvm::CmpPredicate;
/// What `collectOffset` fills: each variable index, with its scale.
using ScaledIndices = llvm::SmallMapVector<llvm::Value*, llvm::APInt, 4>;

inline constexpr llvm::Intrinsic::ID modfIntrinsic = llvm::Intrinsic::modf;
inline constexpr llvm::Intrinsic::ID sincosIntrinsic = llvm::Intrinsic::sincos;
#else
using TargetTriple = std::string;
using MatchedPredicate = llvm::CmpInst::Predicate;
using ScaledIndices = llvm::MapVector<llvm::Value*, llvm::APInt>;

// No call has these numbers: Clang calls the C library instead.
inline constexpr llvm::Intrinsic::ID modfIntrinsic = llvm::Intrinsic::num_intrinsics;
inline constexpr llvm::Intrinsic::ID sincosIntrinsic = llvm::Intrinsic::num_intrinsics + 1;
#endif

} // namespace kiln::translator::compat
