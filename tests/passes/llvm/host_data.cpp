// The passes that need the front end's shapes of containers and classes. One unit holds them all,
// as parsing takes a second.
//
// RUN: trace=$(kiln-translate --trace %s -- 2>&1 >/dev/null)
// RUN: after() { sed -n "/^; === /p; /^; after $1\$/,/^}/p" <<<"$trace"; }
// RUN: after fold-vtable-pointers | FileCheck %s --check-prefix=VTABLE
// RUN: after lower-pointers | FileCheck %s --check-prefix=POINTERS
// RUN: FileCheck %s --check-prefix=TRACE <<<"$trace"
#include <kiln/kiln.hpp>

#include <vector>

struct Shape {
  virtual int sides() const { return 0; }
};
struct Square final : Shape {
  int sides() const override { return 4; }
};
inline int sidesOf(const Shape& shape) { return shape.sides(); }

// VTABLE: ; === lambda at {{.*}}:[[@LINE+3]]{{$}}
// VTABLE: ; after fold-vtable-pointers
void knownVtable(std::vector<int>& out, const Square& square) {
  kiln::parallelFor(1, [&out, square](int i) { out[i] = sidesOf(square); });
}
// VTABLE: load ptr, ptr {{.*}}@_ZTV6Square
// VTABLE: , plain variant

struct Body {
  float x, y;
  int id;
};

// The vector's own pointer is never loaded, and only the plain variant has a record.
// POINTERS: ; === lambda at {{.*}}:[[@LINE+2]], plain variant
void members(std::vector<Body>& bodies) {
  kiln::parallelFor(1, [&](int i) { bodies[i].y = 1, bodies[i].id = i; });
}
// POINTERS-NOT: load ptr
// POINTERS: getelementptr <{ [4 x i8], float, i32 }>, ptr {{.*}}, i32 1
// POINTERS-NEXT: store float 1.0
// POINTERS: , checked variant
// POINTERS-NOT: getelementptr <{
// POINTERS: store float 1.0

// A row's pointer is an address in the device's copy of the outer vector.
// POINTERS: ; === lambda at {{.*}}:[[@LINE+2]], plain variant
void rows(std::vector<std::vector<int>>& rows) {
  kiln::parallelFor(1, [&](int i) { rows[i][0] = 7; });
}
// POINTERS: [[ADDRESS:%[^ ]+]] = load i64
// POINTERS-NEXT: sub i64 [[ADDRESS]],
// POINTERS: store i32 7

// TRACE: ; after strip-hints
// TRACE: ; after inline
// TRACE: , plain variant
// TRACE: ; after legalize-integers
// TRACE: ; after finalize-interface
// TRACE: , checked variant
