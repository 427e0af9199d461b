// The hand-described kernels that the tests share. Each has its C++ beside its OpenCL C.
#pragma once

#include "support/described_kernel.hpp"

#include <array>
#include <cstddef>
#include <cstdio>
#include <span>
#include <stdexcept>
#include <vector>

namespace kiln::test {

using Words = std::vector<unsigned>;
using WordSpan = std::span<unsigned>;
using WordBuffer = Buffer<unsigned>;

template <class Container>
inline constexpr Source sourceOf = Source::PointerAndCount;
template <class T>
inline constexpr Source sourceOf<std::vector<T>> = Source::PointerPair;
template <class T>
inline constexpr Source sourceOf<Buffer<T>> = Source::Buffer;

#define KILN_TEST_AT                                                                               \
  "#define AT(memory, address) ((global uint*)(memory + (address & 0xFFFFFFFFFFFF)))\n"
#define KILN_TEST_GUARD "if (get_global_id(0) >= size) return; long i = first + get_global_id(0);"
#define KILN_TEST_PLAIN(operation)                                                                 \
  "kernel void entry(global uint* out, global const uint* in, uint factor, long first, long "      \
  "size) {" KILN_TEST_GUARD "out[i] " operation " in[i] * factor + 1; }"
#define KILN_TEST_ALIASED(operation)                                                               \
  KILN_TEST_AT                                                                                     \
  "kernel void entry(global char* out, ulong outAt, global char* in, ulong inAt, uint factor,"     \
  "                  long first, long size) {" KILN_TEST_GUARD "AT(out, outAt)[i] " operation      \
  " AT(in, inAt)[i] * factor + 1; }"

/// `out[i] = in[i] * factor + 1`, or `+=`.
template <class Container, bool Adds>
struct Linear {
  Container out;
  Container in;
  unsigned factor = 1;

  void runItem() {
    const int i = getGlobalId();
    out[i] = (Adds ? out[i] : 0) + in[i] * factor + 1;
  }

  static Description describe() {
    const std::vector<Use> uses{unused, Adds ? updates : overwrites, reads};
    const Argument factor = valueAt(2 * sizeof(Container));
    return {Adds ? "Add" : "Assign",
            {container<unsigned>("out", sourceOf<Container>, 0, 0),
             container<unsigned>("in", sourceOf<Container>, 0, sizeof(Container))},
            {Adds ? KILN_TEST_PLAIN("+=") : KILN_TEST_PLAIN("="),
             {memoryOf(1), memoryOf(2), factor, offsetIn(0), sizeIn(0)},
             uses},
            {Adds ? KILN_TEST_ALIASED("+=") : KILN_TEST_ALIASED("="),
             {memoryOf(1), addressOf(1), memoryOf(2), addressOf(2), factor, offsetIn(0), sizeIn(0)},
             uses}};
  }
};

template <class Container = WordSpan>
using Assign = Described<Linear<Container, false>>;
template <class Container = WordSpan>
using Add = Described<Linear<Container, true>>;

/// Adds its length to each element of a row, and counts the visit beside the row's own pointers.
struct RowsBody {
  struct Row {
    Words values;
    unsigned visits = 0;
    bool operator==(const Row&) const = default;
  };
  std::vector<Row> rows;

  void runItem() {
    Row& row = rows[getGlobalId()];
    for (unsigned& value : row.values) value += static_cast<unsigned>(row.values.size());
    ++row.visits;
  }

  static Description describe() {
    static constexpr std::array<std::uint64_t, 2> pointers{0, 8};
    Region values = container<unsigned>("values", Source::PointerPair, 1, 0);
    values.isFamily = true;
    values.pointerOffsets = pointers;
    return {"Rows",
            {container<Row>("rows", Source::PointerPair, 0, 0), values},
            {KILN_TEST_AT R"(
               typedef struct { ulong begin, end, capacity; uint visits; } Row;
               kernel void entry(global Row* rows, global char* values, long first, long size) {)" KILN_TEST_GUARD
                          R"(
                 uint length = (rows[i].end - rows[i].begin) / 4;
                 for (uint k = 0; k < length; ++k) AT(values, rows[i].begin)[k] += length;
                 ++rows[i].visits;
               })",
             {memoryOf(1), memoryOf(2), offsetIn(0), sizeIn(0)},
             {unused, updates, {true, true, true, {}}}}};
  }
};
using Rows = Described<RowsBody>;

/// Writes a member of its own object.
struct CountBody {
  unsigned total = 0;
  unsigned step = 1;
  unsigned untouched = 0;

  void runItem() { atomicAdd(total, step); }

  static Description describe() {
    return {"Count",
            {},
            {"kernel void entry(global uint* self, uint step, long size) {"
             "  if (get_global_id(0) < size) atomic_add(self, step); }",
             {memoryOf(0), valueAt(4), sizeIn(0)},
             {updates}}};
  }
};
using Count = Described<CountBody>;

/// Adds a number made from its three ids and the pass to its own cell.
struct IdsBody {
  WordSpan cells;

  static unsigned mark(int x, int y, int z, int pass) {
    return 1U + x + 1000U * y + 1'000'000U * z + 7U * pass;
  }
  void runItem() const {
    const int cell =
        getGroupId(0) * getLocalSize(0) + getLocalId(0) +
        getGlobalSize(0) * (getGroupId(1) * getLocalSize(1) + getLocalId(1) +
                            getGlobalSize(1) * (getGroupId(2) * getLocalSize(2) + getLocalId(2)));
    cells[cell] += mark(getGlobalId(0), getGlobalId(1), getGlobalId(2), getPassId());
  }

  static Description describe() {
    return {.name = "Ids",
            .regions = {container<unsigned>("cells", Source::PointerAndCount, 0, 0)},
            .plain = {R"(
              kernel void entry(global uint* cells, long x0, long y0, long z0, long w, long h, int pass) {
                long x = get_global_id(0), y = get_global_id(1), z = get_global_id(2);
                if (x >= w || y >= h) return;
                cells[x + w * (y + h * z)] += 1 + x0 + x + 1000 * (y0 + y) + 1000000 * (z0 + z) + 7 * pass;
              })",
                      {memoryOf(1),
                       offsetIn(0),
                       offsetIn(1),
                       offsetIn(2),
                       sizeIn(0),
                       sizeIn(1),
                       {ArgumentKind::Pass, 0, 0, 4}},
                      {unused, updates}},
            .guardedDims = 2};
  }
};
using Ids = Described<IdsBody>;

/// Each item stores its id in one `Local`, adds 1 in another, and reads its mirror image's.
struct MirrorBody {
  WordSpan out;
  Local<unsigned> first;
  Local<unsigned> second;

  void runItem() const {
    const int me = getLocalId();
    second[me] = 0;
    first[me] = getGlobalId();
    second[me] += 1;
    localBarrier();
    out[getGlobalId()] = first[getLocalSize() - 1 - me];
  }

  static Description describe() {
#define KILN_TEST_MIRROR                                                                           \
  "size_t me = get_local_id(0); second[me] = 0; first[me] = get_global_id(0); second[me] += 1;"    \
  "barrier(CLK_LOCAL_MEM_FENCE); out[get_global_id(0)] = first[get_local_size(0) - 1 - me]; }"
    const std::vector<Use> uses{unused, overwrites, updates, updates};
    return {
        .name = "Mirror",
        .regions = {container<unsigned>("out", Source::PointerAndCount, 0, 0),
                    container<unsigned>("first", Source::Local, 0, 16),
                    container<unsigned>("second", Source::Local, 0, 32)},
        .plain = {"kernel void entry(global uint* out, local uint* first, local uint* second) "
                  "{" KILN_TEST_MIRROR,
                  {memoryOf(1), memoryOf(2), memoryOf(3)},
                  uses},
        .aliased =
            {"kernel void entry(global uint* out, local uint* all, ulong firstAt, ulong secondAt) {"
             "local uint *first = all + (uint)firstAt / 4, *second = all + (uint)secondAt / "
             "4;" KILN_TEST_MIRROR,
             {memoryOf(1), {ArgumentKind::GroupMemory, 0, 0, 0}, addressOf(2), addressOf(3)},
             uses},
        .guardedDims = 0,
        .usesGroups = true};
  }
};
using Mirror = Described<MirrorBody>;

/// Copies from a `Constant`. The element after the range says whether the view was in global
/// memory.
struct LookupBody {
  WordSpan out;
  Constant<unsigned> table;

  void runItem() const { out[getGlobalId()] = table[getGlobalId()]; }

  static Description describe() {
    Region table = container<unsigned>("table", Source::PointerAndCount, 0, 16);
    table.isConstantView = true;
    return {"Lookup",
            {container<unsigned>("out", Source::PointerAndCount, 0, 0), table},
            {R"(
               #ifdef KILN_CONSTANT
               #define IS_GLOBAL 1
               #else
               #define KILN_CONSTANT constant
               #define IS_GLOBAL 0
               #endif
               kernel void entry(global uint* out, KILN_CONSTANT const uint* table, long first, long size) {)" KILN_TEST_GUARD
             R"(
                 out[i] = table[i];
                 if (i == 0) out[size] = IS_GLOBAL;
               })",
             {memoryOf(1), memoryOf(2), offsetIn(0), sizeIn(0)},
             {unused, updates, reads}}};
  }
};
using Lookup = Described<LookupBody>;

/// Counts its passes in `out`. One item fails in one pass, and one prints in every pass.
struct FragileBody {
  WordSpan out;
  int failingItem = -1;
  int failingPass = 0;
  int printingItem = -1;

  void runItem() const {
    const int i = getGlobalId();
    if (i == printingItem) std::printf("item %d, pass %d\n", i, getPassId());
    if (i == failingItem && getPassId() == failingPass) throw std::domain_error("bad input");
    ++out[i];
  }

  static Description describe() {
    static constexpr const char* source = R"(
      typedef struct { uint failure, words, capacity, overflowed; long item[3], index; ulong size; } Report;
      kernel void entry(global uint* out, int failing, int failingPass, int printing, int pass,
                        global Report* report, long first, long size) {)" KILN_TEST_GUARD R"(
        if (i == printing) {
          global ulong* record = (global ulong*)(report + 1) + atomic_add(&report->words, 3);
          record[0] = 3, record[1] = i, record[2] = pass;
        }
        if (i == failing && pass == failingPass) {
          report->failure = 1, report->item[0] = i, report->index = -5, report->size = 9;
          return;
        }
        ++out[i];
      })";
    VariantText plain{source,
                      {memoryOf(1),
                       valueAt(16),
                       valueAt(20),
                       valueAt(24),
                       {ArgumentKind::Pass, 0, 0, 4},
                       {ArgumentKind::Report, 0, 0, 0},
                       offsetIn(0),
                       sizeIn(0)},
                      {unused, updates},
                      {{"fragile.cpp", 12, "bad input", nullptr}},
                      {"item %d, pass %d\n"}};
    VariantText checked = plain;
    checked.failureSites = {{"fragile.cpp", 13, "index out of range", "out"}};
    return {
        "Fragile", {container<unsigned>("out", Source::PointerAndCount, 0, 0)}, plain, {}, checked};
  }
};
using Fragile = Described<FragileBody>;

} // namespace kiln::test
