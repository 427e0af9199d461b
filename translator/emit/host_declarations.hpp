#pragma once

#include "model/host_name.hpp"

#include <set>

namespace kiln::translator {

/// The declarations behind the names that the end of a unit uses, each once.
class HostDeclarations {
public:
  const std::string& use(const HostName& name) {
    for (const std::string& declaration : name.declarations)
      if (written_.insert(declaration).second) text_ += declaration + '\n';
    return name.text;
  }
  [[nodiscard]] const std::string& text() const { return text_; }

private:
  std::set<std::string> written_;
  std::string text_;
};

} // namespace kiln::translator
