#include "settings.hpp"

#include <cstdlib>
#include <stdexcept>
#include <string_view>

namespace kiln::bench {

bool isTiny() { return std::getenv("KILN_SUITE_TINY") != nullptr; }

bool arePeersWanted() {
  const char* const text = std::getenv("KILN_SUITE_PEERS");
  const std::string_view value = text != nullptr ? text : "on";
  if (value != "on" && value != "off") {
    throw std::runtime_error("KILN_SUITE_PEERS is neither 'on' nor 'off'");
  }
  return value == "on";
}

double tuningLimit() {
  const char* const text = std::getenv("KILN_SUITE_TUNING_SECONDS");
  if (text == nullptr) return 20;
  char* end = nullptr;
  const double seconds = std::strtod(text, &end);
  if (end == text || *end != '\0' || !(seconds >= 0)) {
    throw std::runtime_error("KILN_SUITE_TUNING_SECONDS is not a number of seconds");
  }
  return seconds;
}

} // namespace kiln::bench
