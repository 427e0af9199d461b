#pragma once

#include "model/lowered_kernel.hpp"

#include <llvm/Support/raw_ostream.h>

#include <type_traits>
#include <utility>

namespace kiln::translator {

/// Calls passes, and prints the function after each for `--trace`.
class PassRunner {
public:
  /// With a null `trace` it prints nothing.
  explicit PassRunner(llvm::raw_ostream* trace = nullptr) : trace_(trace) {}

  /// Returns `pass(subject, arguments...)`. The subject is a function or a variant, and `name` is
  /// the one that kiln-opt has for the pass.
  template <class Pass, class Subject, class... Arguments>
  auto operator()(llvm::StringRef name, const Pass& pass, Subject& subject,
                  Arguments&&... arguments) const {
    const auto call = [&] { return pass(subject, std::forward<Arguments>(arguments)...); };
    if constexpr (std::is_void_v<decltype(call())>) {
      call();
      printAfter(name, subject);
    } else {
      auto result = call();
      printAfter(name, subject);
      return result;
    }
  }

  /// For a pass that is a member function, and so is called directly.
  void printAfter(llvm::StringRef name, const llvm::Function& function) const {
    if (trace_) *trace_ << "; after " << name << '\n' << function << '\n';
  }
  void printHeading(const llvm::Twine& text) const {
    if (trace_) *trace_ << "; === " << text << "\n\n";
  }

private:
  void printAfter(llvm::StringRef name, const LoweredVariant& variant) const {
    printAfter(name, *variant.function);
  }

  llvm::raw_ostream* trace_;
};

} // namespace kiln::translator
