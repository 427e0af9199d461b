#pragma once

#include "frontend/host_names.hpp"
#include "model/shape.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclCXX.h>
#include <clang/AST/Mangle.h>
#include <llvm/ADT/SetVector.h>

#include <list>
#include <map>

namespace kiln::translator {

/// Builds the `Shape` of a type, and of everything that it leads to.
class ShapeBuilder {
public:
  ShapeBuilder(const ParsedUnit& parsed, HostNames& names, std::list<Shape>& shapes)
      : parsed_(parsed), context_(parsed.context()), mangler_(context_.createMangleContext()),
        names_(names), shapes_(shapes) {}

  /// `isComplete`: the object is known not to be the base of another.
  const Shape* shapeOf(clang::QualType type, bool isComplete);

  /// The region of a variable, as a lambda that captured it by reference would lead to it.
  Slot slotOfVariable(clang::QualType type);

  /// The classes whose vtables the shapes so far refer to.
  [[nodiscard]] llvm::ArrayRef<const clang::CXXRecordDecl*> vtables() const {
    return vtables_.getArrayRef();
  }

private:
  /// Where a subobject lies in the shape being built.
  struct Place {
    Shape& shape;
    std::string name;
    std::uint64_t offset = 0;
    std::vector<detail::Repeat> repeats;
    bool inUnion = false;
    bool isScratch = false;
  };

  void addObject(const Place& place, clang::QualType type, bool isComplete);
  void addArray(Place place, const clang::ConstantArrayType& array);
  void addRecord(const Place& place, const clang::CXXRecordDecl& record, bool isComplete);
  void addParts(const Place& place, const clang::CXXRecordDecl& record);
  void addCaptures(const Place& place, const clang::CXXRecordDecl& lambda);
  void addVtables(const Place& place, const clang::CXXRecordDecl& record);
  void addReference(const Place& place, clang::QualType target, bool isComplete);
  void addPointer(const Place& place, clang::QualType target);
  void addLayout(Shape& shape, const clang::CXXRecordDecl& record);
  void addRegion(const Place& place, Slot slot, clang::QualType element, bool isComplete);
  static void addSlot(const Place& place, Slot slot);
  void addMember(const Place& place, clang::QualType type) const;
  [[nodiscard]] Place placeOf(const Place& outer, const clang::FieldDecl& field,
                              llvm::StringRef name) const;
  [[nodiscard]] std::uint64_t sizeOf(clang::QualType type) const {
    return context_.getTypeSizeInChars(type).getQuantity();
  }

  const ParsedUnit& parsed_;
  clang::ASTContext& context_;
  std::unique_ptr<clang::MangleContext> mangler_;
  HostNames& names_;
  std::list<Shape>& shapes_;
  std::map<std::pair<const clang::Type*, bool>, const Shape*> known_;
  llvm::SetVector<const clang::CXXRecordDecl*> vtables_;
};

} // namespace kiln::translator
