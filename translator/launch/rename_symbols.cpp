// The linker keeps one copy of each COMDAT group, by the group's name, which is usually its
// symbol's. Renaming both gives this unit a copy of its own. Renaming the symbol alone makes a link
// with a unit that has the old name fail, as whichever group is dropped leaves its users with
// nothing.
#include "launch/rename_symbols.hpp"

#include "command/files.hpp"
#include "launch/directives.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
#include <llvm/BinaryFormat/ELF.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Support/Regex.h>

#include <cstring>
#include <map>
#include <stdexcept>

namespace kiln::translator {
namespace {

using llvm::StringRef;
using Kind = SymbolRule::Kind;
namespace elf = llvm::ELF;

struct Symbol {
  StringRef name;
  bool isData;
  bool isWeak; ///< Defined here, and perhaps in other units too.
};

bool hasNames(StringRef symbol, const Words& names) {
  const auto isInSymbol = [&](const std::string& name) {
    return symbol.contains(std::to_string(name.size()) + name);
  };
  if (!llvm::all_of(names, isInSymbol)) return false;
  const std::string demangled = llvm::demangle(symbol);
  const std::vector<StringRef> words = identifiersIn(demangled);
  return demangled == symbol || llvm::all_of(names, [&](const std::string& name) {
           return llvm::is_contained(words, name) || !llvm::isASCII(name);
         });
}

bool applies(const SymbolRule& rule, const Symbol& symbol) {
  static const llvm::Regex unnamed("U(l.+E|t)[0-9]*_");
  const StringRef name = symbol.name;
  if (rule.kind == Kind::Symbol || rule.kind == Kind::Exempt) return name == rule.names.at(0);
  // Types are compared by these, and they say nothing of a layout.
  if (name.starts_with("_ZTI") || name.starts_with("_ZTS") || !hasNames(name, rule.names))
    return false;
  const bool isCode = !symbol.isData || name.starts_with("_ZT"); // Vtables point to code.
  switch (rule.kind) {
  case Kind::Unnamed: return isCode && symbol.isWeak && unnamed.match(name);
  case Kind::Code: return isCode && symbol.isWeak;
  case Kind::Class: return isCode;
  default: return !isCode && symbol.isWeak;
  }
}

const SymbolRule* findRule(const std::vector<SymbolRule>& rules, const Symbol& symbol) {
  const auto found =
      llvm::find_if(rules, [&](const SymbolRule& rule) { return applies(rule, symbol); });
  return found == rules.end() || found->kind == Kind::Exempt ? nullptr : &*found;
}

class ElfObject {
public:
  explicit ElfObject(std::string bytes) : bytes_(std::move(bytes)) {
    const auto header = read<elf::Elf64_Ehdr>(0, 1)[0];
    sectionsOffset_ = header.e_shoff;
    sections_ = read<elf::Elf64_Shdr>(sectionsOffset_, 1);
    sections_ = read<elf::Elf64_Shdr>(sectionsOffset_,
                                      header.e_shnum != 0 ? header.e_shnum : sections_[0].sh_size);
  }

  std::string rename(const std::vector<SymbolRule>& rules) && {
    std::multimap<std::size_t, elf::Elf64_Shdr*> groups; // By the symbol that names each.
    for (elf::Elf64_Shdr& section : sections_)
      if (section.sh_type == elf::SHT_GROUP) groups.emplace(section.sh_info, &section);
    elf::Elf64_Shdr* table = sectionOfType(elf::SHT_SYMTAB);
    if (!table) return std::move(bytes_);
    elf::Elf64_Shdr& strings = sections_.at(table->sh_link);
    std::vector symbols = contents<elf::Elf64_Sym>(*table);
    std::vector names = contents<char>(strings);

    for (std::size_t index = 1, count = symbols.size(); index < count; ++index) {
      const elf::Elf64_Sym old = symbols[index];
      const std::string name = &names.at(old.st_name);
      const bool isUndefined = old.st_shndx == elf::SHN_UNDEF;
      // A constructor's variants share a group, which a local symbol names.
      const bool isWeak =
          groups.contains(index) || (!isUndefined && (old.getBinding() == elf::STB_WEAK ||
                                                      old.getBinding() == elf::STB_GNU_UNIQUE));
      const bool isData = old.getType() == elf::STT_OBJECT || old.getType() == elf::STT_TLS;
      if (!isWeak && old.getBinding() == elf::STB_LOCAL) continue;
      const SymbolRule* rule = findRule(rules, {name, isData, isWeak});
      if (!rule) continue;
      symbols[index].st_name = names.size();
      llvm::append_range(names, name + rule->suffix + '\0');
      if (!rule->forbidsOldName) continue;
      for (const auto& [named, group] : llvm::make_range(groups.equal_range(index))) {
        group->sh_info = symbols.size();
        symbols.push_back({old.st_name, 0, 0, elf::SHN_UNDEF, 0, 0});
        symbols.back().setBinding(elf::STB_WEAK);
      }
    }

    if (elf::Elf64_Shdr* extended = sectionOfType(elf::SHT_SYMTAB_SHNDX)) {
      std::vector indices = contents<elf::Elf64_Word>(*extended);
      indices.resize(symbols.size());
      replace(*extended, indices);
    }
    replace(*table, symbols);
    replace(strings, names);
    std::memcpy(&bytes_[sectionsOffset_], sections_.data(), sections_.size() * sizeof sections_[0]);
    return std::move(bytes_);
  }

private:
  template <class T>
  [[nodiscard]] std::vector<T> read(std::size_t offset, std::size_t count) const {
    if (offset > bytes_.size() || count > (bytes_.size() - offset) / sizeof(T))
      throw std::runtime_error("the compiler's object file is cut short");
    std::vector<T> items(count);
    std::memcpy(items.data(), &bytes_[offset], count * sizeof(T));
    return items;
  }

  template <class T>
  [[nodiscard]] std::vector<T> contents(const elf::Elf64_Shdr& section) const {
    return read<T>(section.sh_offset, section.sh_size / sizeof(T));
  }

  /// The section moves to the end of the file, so that no other has to.
  template <class T>
  void replace(elf::Elf64_Shdr& section, const std::vector<T>& items) {
    bytes_.resize(llvm::alignTo(bytes_.size(), alignof(T)));
    section.sh_offset = bytes_.size();
    section.sh_size = items.size() * sizeof(T);
    bytes_.append(reinterpret_cast<const char*>(items.data()), section.sh_size);
  }

  elf::Elf64_Shdr* sectionOfType(unsigned type) {
    const auto found = std::ranges::find(sections_, type, &elf::Elf64_Shdr::sh_type);
    return found == sections_.end() ? nullptr : &*found;
  }

  std::string bytes_;
  std::size_t sectionsOffset_ = 0;
  std::vector<elf::Elf64_Shdr> sections_;
};

std::string renameInAssembly(StringRef text, const std::vector<SymbolRule>& rules) {
  llvm::StringSet<> data;
  llvm::StringSet<> weak;
  for (StringRef line : llvm::split(text, '\n')) {
    line = line.trim();
    if (line.consume_front(".weak")) weak.insert(llvm::getToken(line).first);
    if (line.consume_front(".type") && line.contains("object"))
      data.insert(line.split(',').first.trim());
    if (const auto [section, rest] = line.split(",comdat"); section.size() != line.size())
      weak.insert(section.rsplit(',').second);
  }
  std::string renamed;
  while (!text.empty()) {
    const StringRef word =
        text.take_while([](char each) { return llvm::isAlnum(each) || each == '_'; });
    const std::size_t length = std::max<std::size_t>(word.size(), 1);
    renamed += text.take_front(length);
    text = text.drop_front(length);
    if (!word.starts_with("_Z") && !data.contains(word)) continue;
    const SymbolRule* rule = findRule(rules, {word, data.contains(word), weak.contains(word)});
    if (rule && !(rule->forbidsOldName && text.starts_with(",comdat"))) renamed += rule->suffix;
  }
  return renamed;
}

} // namespace

void renameSymbols(const std::string& path, const std::vector<SymbolRule>& rules) {
  std::string bytes = readFile(path);
  if (StringRef(bytes).starts_with(elf::ElfMagic))
    writeFile(path, ElfObject(std::move(bytes)).rename(rules));
  else if (!StringRef(bytes).contains('\0'))
    writeFile(path, renameInAssembly(bytes, rules));
  else
    throw std::runtime_error("cannot rename symbols in " + path + ", which is no ELF object");
}

} // namespace kiln::translator
