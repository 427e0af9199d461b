#include "passes/support/print_calls.hpp"

#include "model/ir.hpp"
#include "model/print_functions.hpp"

#include <llvm/Analysis/ValueTracking.h>

namespace kiln::translator {
namespace {

using namespace llvm;

PrintCall::Stream streamOf(const Value& file) {
  const auto* load = dyn_cast<LoadInst>(&file);
  const auto* global = load ? dyn_cast<GlobalVariable>(load->getPointerOperand()) : nullptr;
  const StringRef name = global ? global->getName() : "";
  return name == "stdout"   ? PrintCall::Stream::Output
         : name == "stderr" ? PrintCall::Stream::Error
                            : PrintCall::Stream::Other;
}

} // namespace

std::optional<PrintCall> asPrintCall(const CallInst& call) {
  const PrintFunction* known = findPrintFunction(calleeName(call));
  if (!known || call.arg_size() <= unsigned(std::max(known->stream, 0))) return std::nullopt;
  const PrintCall::Stream stream =
      known->stream < 0 ? PrintCall::Stream::Output : streamOf(*call.getArgOperand(known->stream));
  if (known->format) return PrintCall{stream, known->format, 0, known->stream == 0 ? 0U : 1U};
  PrintCall print{stream, std::nullopt, unsigned(known->stream + 2), call.arg_size()};
  if (StringRef text; getConstantStringInfo(call.getArgOperand(known->stream + 1), text))
    print.format = text;
  return print;
}

} // namespace kiln::translator
