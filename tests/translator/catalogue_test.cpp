// The catalogue of diagnostics, its tests and its manual stay in step.
#include "model/diagnostics.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iomanip>
#include <map>
#include <sstream>
#include <vector>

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

using Phrases = std::vector<std::string>;

/// The advice that the tests follow, by the diagnostic's name.
std::map<std::string, Phrases> testedRemedies() {
  std::map<std::string, Phrases> remedies;
  std::istringstream tests(contentsOf(inProject("tests/translator/remedies_test.cpp")) +
                           contentsOf(inProject("tests/managed/open_arrays_test.cpp")));
  for (std::string line; std::getline(tests >> std::ws, line);) {
    const std::string prefix = "// kiln-";
    if (!line.starts_with(prefix)) continue;
    std::istringstream words(line.substr(prefix.size()));
    std::string name;
    std::getline(words, name, ':');
    for (std::string phrase; words >> std::quoted(phrase);) remedies[name].push_back(phrase);
  }
  return remedies;
}

/// The words of the advice that are in none of the phrases, and do not just join them.
Phrases wordsLeft(std::string_view advice, Phrases phrases) {
  // These are no remedies.
  phrases.insert(phrases.end(), {"please report this", "a kernel cannot launch another",
                                 "a kernel cannot take a lock", "it is private to another source"});
  std::string rest(advice);
  for (const std::string& phrase : phrases)
    if (const std::size_t at = advice.find(phrase); at != std::string::npos)
      rest.replace(at, phrase.size(), phrase.size(), ' ');
  Phrases left;
  std::istringstream words(rest);
  for (std::string word; words >> word;)
    if (word != "," && word != ";" && word != "or" && word != "and") left.push_back(word);
  return left;
}

TEST(Catalogue, EveryRemedyHasATest) {
  std::map<std::string, Phrases> remedies = testedRemedies();
  Phrases all;
  for (const CatalogueEntry& entry : catalogue()) {
    const Phrases& own = remedies[std::string(entry.name)];
    EXPECT_THAT(wordsLeft(entry.advice, own), testing::IsEmpty()) << entry.advice;
    all.insert(all.end(), own.begin(), own.end());
  }
  for (const SpecialAdvice& special : specialAdvice())
    EXPECT_THAT(wordsLeft(special.text, all), testing::IsEmpty()) << special.text;
}

TEST(Catalogue, EveryTestedRemedyIsStillSuggested) {
  std::string advice = contentsOf(inProject("docs/diagnostics.md"));
  std::erase(advice, '`');
  std::ranges::replace(advice, '\n', ' ');
  for (const CatalogueEntry& entry : catalogue()) advice += entry.advice;
  for (const SpecialAdvice& special : specialAdvice()) advice += special.text;
  for (const auto& [name, phrases] : testedRemedies())
    for (const std::string& phrase : phrases)
      EXPECT_TRUE(advice.find(phrase) != std::string::npos) << name << ": " << phrase;
}

TEST(Catalogue, EveryEntryIsDocumented) {
  const std::string manual = contentsOf(inProject("docs/diagnostics.md"));
  for (const CatalogueEntry& entry : catalogue())
    EXPECT_TRUE(manual.find("### kiln-" + std::string(entry.name) + "\n") != std::string::npos)
        << entry.name;
}

TEST(Catalogue, EveryEntryThatAProgramCanCauseHasATest) {
  // Clang's own errors cannot be held back while diagnostics are verified, and warnings are not
  // Clang's.
  std::string tests = contentsOf(inProject("tests/integration/reading_test.py")) +
                      contentsOf(inProject("tests/integration/process_test.py"));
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
