// What differs between the supported releases of LLVM. No other folder tests the version.
#pragma once

#include <llvm/ADT/APInt.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/Intrinsics.h>
#include <llvm/TargetParser/Triple.h>

#include <string>

namespace kiln::translator::compat {

#if LLVM_VERSION_MAJOR >= 20
/// What `collectOffset` fills: each variable index, with its scale.
using ScaledIndices = llvm::SmallMapVector<llvm::Value*, llvm::APInt, 4>;
inline constexpr llvm::Intrinsic::ID sincosIntrinsic = llvm::Intrinsic::sincos;
#else
using ScaledIndices = llvm::MapVector<llvm::Value*, llvm::APInt>;
/// No call has such a number: Clang calls the C library instead.
inline constexpr llvm::Intrinsic::ID sincosIntrinsic = llvm::Intrinsic::num_intrinsics;
#endif

#if LLVM_VERSION_MAJOR >= 21
/// What a module gives, and the target registry takes.
using TargetTriple = llvm::Triple;
inline constexpr llvm::Intrinsic::ID modfIntrinsic = llvm::Intrinsic::modf;
#else
using TargetTriple = std::string;
inline constexpr llvm::Intrinsic::ID modfIntrinsic = llvm::Intrinsic::num_intrinsics + 1;
#endif

} // namespace kiln::translator::compat
