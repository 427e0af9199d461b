// Where Clang put the members of one of the user's classes, for the host compiler to confirm.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace kiln::translator {

struct ClassLayout {
  struct Field {
    std::string name;
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
  };

  std::vector<std::string> namespaces; ///< Outermost first. An unnamed one is empty.
  std::string spelling;                ///< Of the type, inside those namespaces.
  std::string description;             ///< Its name and place, for a message.
  std::uint64_t size = 0;
  std::vector<Field> fields;
};

} // namespace kiln::translator
