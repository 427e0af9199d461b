#include "cpu/machine/linker.hpp"

#include <llvm/Object/ELFObjectFile.h>
#include <llvm/Support/Endian.h>

#include <stdexcept>

namespace kiln::translator {
namespace {

using namespace llvm;
using support::endian::read32le;
using support::endian::write32le;

/// Whether it could make the word at `place` refer to what lies `distance` bytes on.
bool patchX86(std::uint64_t kind, char* place, std::int64_t distance) {
  if (kind != ELF::R_X86_64_PC32) return false;
  write32le(place, distance);
  return true;
}

/// The tiny code model has only these two, which do not depend on where pages begin.
bool patchArm(std::uint64_t kind, char* place, std::int64_t distance) {
  if (kind != ELF::R_AARCH64_ADR_PREL_LO21 && kind != ELF::R_AARCH64_LD_PREL_LO19) return false;
  if (!isInt<21>(distance)) return false;
  const auto bits = std::uint32_t(distance);
  write32le(place, read32le(place) | (bits >> 2 & 0x7FFFF) << 5 | (bits & 3) << 29);
  return true;
}

class Linker {
public:
  Linker(LinkedCode& code, const object::ObjectFile& object)
      : code_(code), object_(object), isX86_(object.getArch() == Triple::x86_64) {}

  void link() {
    code_.loadAddress = isX86_ ? "{leaq .Lkiln%=(%%rip),%0|lea %0,[rip+.Lkiln%=]}"
                               : "adrp %0,.Lkiln%=; add %0,%0,:lo12:.Lkiln%=";
    for (const object::ELFSectionRef section : object_.sections()) {
      if ((section.getFlags() & ELF::SHF_ALLOC) == 0 || section.getType() != ELF::SHT_PROGBITS)
        continue;
      code_.bytes.resize(alignTo(code_.bytes.size(), LinkedCode::alignment));
      starts_[section.getIndex()] = code_.bytes.size();
      code_.bytes += cantFail(section.getContents());
    }
    for (const object::ELFSymbolRef symbol : object_.symbols())
      if (const auto offset = offsetOf(symbol); offset && symbol.getELFType() == ELF::STT_FUNC)
        code_.symbols[cantFail(symbol.getName())] = {std::uint32_t(*offset),
                                                     std::uint32_t(symbol.getSize())};
    for (const object::SectionRef& section : object_.sections())
      if (const auto start = startOf(cantFail(section.getRelocatedSection())))
        for (const object::ELFRelocationRef relocation : section.relocations())
          relocate(relocation, *start + relocation.getOffset());
  }

private:
  [[nodiscard]] std::optional<std::uint64_t> startOf(object::section_iterator section) const {
    const auto found =
        section == object_.section_end() ? starts_.end() : starts_.find(section->getIndex());
    return found == starts_.end() ? std::nullopt : std::optional(found->second);
  }

  [[nodiscard]] std::optional<std::uint64_t> offsetOf(const object::SymbolRef& symbol) const {
    const std::optional<std::uint64_t> start = startOf(cantFail(symbol.getSection()));
    return start ? std::optional(*start + cantFail(symbol.getValue())) : std::nullopt;
  }

  void relocate(const object::ELFRelocationRef& relocation, std::uint64_t place) {
    if (const std::optional<std::uint64_t> target = offsetOf(*relocation.getSymbol())) {
      const auto distance = std::int64_t(*target + cantFail(relocation.getAddend()) - place);
      if ((isX86_ ? patchX86 : patchArm)(relocation.getType(), &code_.bytes[place], distance))
        return;
    }
    throw std::runtime_error("the SIMD code cannot be linked, as it refers to '" +
                             cantFail(relocation.getSymbol()->getName()).str() +
                             "'; please report this. -DKILN_SIMD=0 builds without SIMD code");
  }

  LinkedCode& code_;
  const object::ObjectFile& object_;
  bool isX86_;
  DenseMap<std::uint64_t, std::uint64_t> starts_;
};

} // namespace

void appendObject(LinkedCode& code, StringRef object) {
  Linker(code, *cantFail(object::ObjectFile::createELFObjectFile({object, ""}))).link();
}

} // namespace kiln::translator
