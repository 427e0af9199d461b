//   printf("%d %g", i, x)    =>    at = beginPrint(/*format*/ 0, /*words*/ 3);
//                                  if (at != 0) printWord(printWord(at, i), bits of x);
//
// The format stays on the host, in `printFormats`. A word has 64 bits, and `at` is 0 if the report
// is full.
#include "passes/failures/lower_printf.hpp"

#include "passes/support/excise.hpp"
#include "passes/support/markers.hpp"
#include "passes/support/print_calls.hpp"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace kiln::translator {
namespace {

using namespace llvm;

/// One word, or with a length a string.
struct Item {
  Value* value;
  Value* length = nullptr;
};

class FormatReader {
public:
  FormatReader(CallInst& call, const PrintCall& print, Faults& faults)
      : call_(call), builder_(&call), rest_(print.format.value_or("")), faults_(faults),
        nextArgument_(print.firstArgument), endOfArguments_(print.endOfArguments) {}

  std::vector<Item> read() {
    while (rest_.contains('%')) {
      rest_ = rest_.split('%').second;
      if (!rest_.consume_front("%")) readConversion();
    }
    return std::move(items_);
  }

private:
  void refuse(std::string why) {
    faults_.push_back(faultAt(call_, Problem::PrintFormat, std::move(why)));
  }

  /// The next argument, if it is of this kind of type; otherwise a stand-in.
  Value* next(Type* type) {
    if (nextArgument_ == endOfArguments_) {
      refuse("has too few arguments");
    } else if (Value* argument = call_.getArgOperand(nextArgument_++);
               argument->getType()->getTypeID() == type->getTypeID()) {
      return argument;
    } else {
      refuse("has the wrong type for argument " + std::to_string(nextArgument_));
    }
    return unknownValue(builder_, type);
  }

  Value* nextInteger() {
    items_.push_back({builder_.CreateSExt(next(builder_.getInt64Ty()), builder_.getInt64Ty())});
    return items_.back().value;
  }

  Value* readNumber() {
    if (rest_.consume_front("*")) return nextInteger();
    std::uint64_t number = 0;
    rest_.consumeInteger(10, number);
    return builder_.getInt64(number);
  }

  void readConversion() {
    rest_ = rest_.ltrim("-+ #0'");
    readNumber();
    // A negative precision is none, and as an unsigned limit it is as good as none.
    Value* precision = rest_.consume_front(".") ? readNumber() : builder_.getInt64(-1);
    const bool isPlain = rest_.ltrim("hljzt").size() == rest_.size();
    rest_ = rest_.ltrim("hljzt");
    const StringRef letter = rest_.take_front();
    rest_ = rest_.substr(1);
    const auto isOneOf = [&](StringRef letters) {
      return !letter.empty() && letters.contains(letter);
    };

    if (isOneOf("diuoxX") || (letter == "c" && isPlain)) {
      nextInteger();
    } else if (isOneOf("fFeEgGaA")) {
      items_.push_back(
          {builder_.CreateBitCast(next(builder_.getDoubleTy()), builder_.getInt64Ty())});
    } else if (letter == "p") {
      items_.push_back({builder_.CreatePtrToInt(next(builder_.getPtrTy()), builder_.getInt64Ty())});
    } else if (letter == "s" && isPlain) {
      Value* text = next(builder_.getPtrTy());
      items_.push_back({text, callLibrary(builder_, "strnlen", {text, precision})});
    } else {
      refuse("has a conversion that kernels lack, at " + quote(letter));
      rest_ = ""; // There is no telling which arguments the rest would take.
    }
  }

  CallInst& call_;
  Builder builder_;
  StringRef rest_;
  Faults& faults_;
  unsigned nextArgument_;
  unsigned endOfArguments_;
  std::vector<Item> items_;
};

} // namespace

void lowerPrintf(LoweredVariant& variant, Faults& faults) {
  for (CallInst* call : instructionsOf<CallInst>(*variant.function)) {
    const std::optional<PrintCall> print = asPrintCall(*call);
    if (!print || print->stream == PrintCall::Stream::Other) continue;
    const std::size_t earlierFaults = faults.size();
    if (!print->format)
      faults.push_back(
          faultAt(*call, Problem::PrintFormat, "has a format that is chosen at run time"));
    if (!call->use_empty())
      faults.push_back(
          faultAt(*call, Problem::PrintFormat, "has its result used, which only the host knows"));
    const std::vector<Item> items = FormatReader(*call, *print, faults).read();

    Builder builder(call);
    Value* words = builder.getInt64(1 + items.size());
    for (const Item& item : items)
      if (item.length)
        words = builder.CreateAdd(
            words, builder.CreateLShr(builder.CreateAdd(item.length, builder.getInt64(7)), 3));
    const std::uint64_t stream =
        print->stream == PrintCall::Stream::Error ? detail::standardErrorBit : 0;
    Value* at = callLibrary(builder, "beginPrint",
                            {builder.getInt64(variant.printFormats.size() | stream), words});
    variant.printFormats.push_back(print->format.value_or("").str());
    builder.SetInsertPoint(SplitBlockAndInsertIfThen(builder.CreateIsNotNull(at), call, false));
    for (const Item& item : items)
      at = item.length ? callLibrary(builder, "printText", {at, item.value, item.length})
                       : callLibrary(builder, "printWord", {at, item.value});
    if (faults.size() == earlierFaults)
      call->eraseFromParent();
    else
      excise(*call);
  }
}

} // namespace kiln::translator
