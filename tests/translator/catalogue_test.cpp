// The catalogue of diagnostics, its tests and its manual stay in step.
#include "model/diagnostics.hpp"

#include <gmock/gmock.h>

#include <filesystem>
#include <fstream>
#include <sstream>

namespace kiln::translator {
namespace {

std::string contentsOf(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

std::filesystem::path inProject(const char* path) {
  return std::filesystem::path(KILN_PROJECT_DIR) / path;
}

TEST(Catalogue, EveryEntryIsDocumented) {
  const std::string manual = contentsOf(inProject("docs/diagnostics.md"));
  for (const CatalogueEntry& entry : catalogue())
    EXPECT_TRUE(manual.find("### kiln-" + std::string(entry.name) + "\n") != std::string::npos)
        << entry.name;
}

TEST(Catalogue, EveryEntryThatAProgramCanCauseHasATest) {
  std::string tests;
  for (const auto& file :
       std::filesystem::directory_iterator(inProject("tests/translator/diagnostics")))
    tests += contentsOf(file);
  for (const CatalogueEntry& entry : catalogue())
    EXPECT_TRUE(entry.problem == Problem::Internal ||
                tests.find("[kiln-" + std::string(entry.name) + "]") != std::string::npos)
        << entry.name;
}

TEST(Catalogue, SubjectStaysText) {
  EXPECT_EQ(headline({Problem::NoBody, "'%0 %1'", {}, {}}),
            "'%0 %1' has no body in this translation unit [kiln-no-body]");
}

} // namespace
} // namespace kiln::translator
