//   call @sinf(%x), or @llvm.sin.f32(%x)    =>    OpenCL's sin(%x)
//   frem %x, %y                             =>    OpenCL's fmod(%x, %y)
#include "passes/legalize/lower_math_functions.hpp"

#include "model/ir.hpp"

#include <llvm/ADT/StringMap.h>

namespace kiln::translator {
namespace {

using namespace llvm;

struct MathFunction {
  StringRef openClName;
  /// The result, then the parameters: `r` for the real type and `i` for `int`.
  StringRef signature;
};

/// By the C name of the `double` version, or by the intrinsic's.
const StringMap<MathFunction>& mathTable() {
  static const StringMap<MathFunction> table = [] {
    StringMap<MathFunction> functions{{"fma", {"fma", "rrrr"}},
                                      {"fmuladd", {"fma", "rrrr"}},
                                      {"ldexp", {"ldexp", "rri"}},
                                      {"scalbn", {"ldexp", "rri"}},
                                      {"powi", {"pown", "rri"}},
                                      {"maxnum", {"fmax", "rrr"}},
                                      {"minnum", {"fmin", "rrr"}},
                                      {"nearbyint", {"rint", "rr"}},
                                      {"roundeven", {"rint", "rr"}},
                                      {"kiln_builtin_ilogb", {"ilogb", "ir"}},
                                      {"kiln_builtin_rsqrt", {"rsqrt", "rr"}}};
    for (const StringRef name :
         {"acos",   "acosh", "asin",  "asinh", "atan",   "atanh", "cbrt",  "ceil",  "cos",
          "cosh",   "erf",   "erfc",  "exp",   "exp10",  "exp2",  "expm1", "fabs",  "floor",
          "lgamma", "log",   "log10", "log1p", "log2",   "logb",  "rint",  "round", "sin",
          "sinh",   "sqrt",  "tan",   "tanh",  "tgamma", "trunc"})
      functions[name] = {name, "rr"};
    for (const StringRef name : {"atan2", "copysign", "fdim", "fmax", "fmin", "fmod", "hypot",
                                 "nextafter", "pow", "remainder"})
      functions[name] = {name, "rrr"};
    return functions;
  }();
  return table;
}

const MathFunction* lookUp(const CallInst& call) {
  if (call.arg_empty() || !call.getCalledFunction() || !call.getCalledFunction()->isDeclaration())
    return nullptr;
  Type* real = call.getArgOperand(0)->getType();
  StringRef name = calleeName(call);
  if (name.consume_front("llvm."))
    name = name.split('.').first;
  else if (real->isFloatTy() && !name.consume_back("f"))
    return nullptr;
  const auto found = mathTable().find(name);
  if (found == mathTable().end() || !(real->isFloatTy() || real->isDoubleTy())) return nullptr;

  const auto letter = [&](const Type* type) {
    return type == real ? 'r' : type->isIntegerTy(32) ? 'i' : '?';
  };
  std::string signature(1, letter(call.getType()));
  for (const Value* argument : call.args()) signature += letter(argument->getType());
  return signature == found->second.signature ? &found->second : nullptr;
}

} // namespace

void lowerMathFunctions(Function& function) {
  for (Instruction* instruction : instructionsOf<Instruction>(function)) {
    Builder builder(instruction);
    const auto* call = dyn_cast<CallInst>(instruction);
    if (instruction->getOpcode() == Instruction::FRem)
      replaceInstruction(*instruction,
                         callOpenCl(builder, "fmod", instruction->getType(),
                                    {instruction->getOperand(0), instruction->getOperand(1)}));
    else if (const MathFunction* math = call ? lookUp(*call) : nullptr) {
      Value* lowered =
          callOpenCl(builder, math->openClName, call->getType(), SmallVector<Value*>(call->args()));
      // A processor with no fused multiply-add may split this one again.
      if (call->getIntrinsicID() == Intrinsic::fmuladd)
        cast<Instruction>(lowered)->setHasAllowContract(true);
      replaceInstruction(*instruction, lowered);
    }
  }
}

} // namespace kiln::translator
