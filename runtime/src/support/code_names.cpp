#include "support/code_names.hpp"

#include "support/process.hpp"
#include "support/text.hpp"

#include <link.h>
#include <unistd.h>

#include <cstdio>
#include <memory>
#include <sstream>

namespace kiln::detail {

namespace {

/// "void ns::f<int>(int) const" gives "ns::f".
std::string shortNameOf(std::string_view function) {
  std::string name;
  int depth = 0;
  for (const char character : function) {
    if (character == '(' && depth == 0 && !name.empty() && !name.ends_with("::")) break;
    if (character == '<' || character == '(') ++depth;
    if (depth == 0) character == ' ' ? name.clear() : name.push_back(character);
    if ((character == '>' || character == ')') && depth > 0) --depth;
  }
  return name.starts_with("::") ? name.substr(2) : name;
}

} // namespace

std::string labelOfStack(std::span<void* const> frames) {
  constexpr int mostFrames = 6;
  std::ostringstream label;
  label << std::hex << std::showbase;
  for (int count = 0; void* const& frame : frames) {
    if (!isInExecutable(frame) || count == mostFrames) continue;
    // The executable comes first in the map. A return address may belong to the next line.
    label << (count++ != 0 ? " " : "")
          << reinterpret_cast<std::uintptr_t>(frame) - _r_debug.r_map->l_addr -
                 (&frame != frames.data() ? 1 : 0);
  }
  return label.view().empty() ? "a library's code" : label.str();
}

std::string describeLabel(const std::string& label) {
  if (!label.starts_with("0x")) return label;
  const std::string command =
      concat("addr2line -Cfis -e /proc/", getpid(), "/exe ", label, " 2>/dev/null");
  const auto close = [](std::FILE* pipe) { pclose(pipe); };
  // NOLINTNEXTLINE(cert-env33-c): the command holds only numbers
  const std::unique_ptr<std::FILE, decltype(close)> pipe(popen(command.c_str(), "r"));
  std::stringstream output;
  for (int character = 0; pipe && (character = std::fgetc(pipe.get())) != EOF;)
    output.put(char(character));
  for (std::string function, place;
       std::getline(output, function) && std::getline(output, place);) {
    const std::string name = shortNameOf(function);
    if (name == "??" || name.starts_with("std::") || name.starts_with("__") ||
        name.starts_with("kilnOwn_") || place.starts_with("stl_"))
      continue;
    place.erase(std::min(place.find(" (discriminator"), place.size()));
    return place.ends_with('?') || place.ends_with(":0") ? name : concat(name, " at ", place);
  }
  return label;
}

} // namespace kiln::detail
