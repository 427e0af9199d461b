// Where Clang put the members of one of the user's classes, for the host compiler to confirm.
#pragma once

#include "model/diagnostics.hpp"
#include "model/host_name.hpp"

#include <cstdint>

namespace kiln::translator {

struct ClassLayout {
  struct Field {
    std::string name;
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
  };

  HostName type;
  std::string name;
  Location location;
  std::uint64_t size = 0;
  std::vector<Field> fields;

  /// A constant expression: whether the type that `spelling` names is laid out so.
  [[nodiscard]] std::string test(const std::string& spelling) const;
  /// A string literal for when it is not.
  [[nodiscard]] std::string message() const;
};

} // namespace kiln::translator
