#include "emit/machine_code_writer.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Endian.h>

namespace kiln::translator {

using namespace llvm;

std::string writeMachineCode(const LinkedCode& code, const std::string& name) {
  constexpr std::size_t word = 8;
  constexpr std::size_t bytesInLine = 256;
  std::string text = "__attribute__((__noinline__)) const std::byte* " + name +
                     "() {\n  const std::byte* kilnAddress;\n  __asm__(\n";
  const auto addLine = [&](const std::string& line) { text += "\"" + line + "\\n\"\n"; };
  addLine(R"(.pushsection .text.kiln,\"ax\",@progbits)");
  addLine(".balign " + std::to_string(LinkedCode::alignment));
  addLine(".Lkiln%=:");

  std::string bytes = code.bytes;
  bytes.resize(alignTo(bytes.size(), word));
  for (std::size_t start = 0; start < bytes.size(); start += bytesInLine) {
    SmallVector<std::string> words;
    for (std::size_t at = start; at < std::min(start + bytesInLine, bytes.size()); at += word)
      words.push_back("0x" + utohexstr(support::endian::read64le(&bytes[at])));
    addLine(".quad " + join(words, ","));
  }
  for (const auto& [function, place] : code.symbols) {
    const std::string symbol = function.str() + ".%=";
    addLine(".set " + symbol + ",.Lkiln%=+" + std::to_string(place.offset));
    addLine(".type " + symbol + ",@function");
    addLine(".size " + symbol + "," + std::to_string(place.size));
  }
  addLine(".popsection");
  addLine(code.loadAddress);
  return text + "  : \"=r\"(kilnAddress));\n  return kilnAddress;\n}\n";
}

} // namespace kiln::translator
