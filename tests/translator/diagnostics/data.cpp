// Data that no device can reach, or change.
#include <kiln/kiln.hpp>

#include <cstdio>
#include <cstring>
#include <memory>
#include <optional>
#include <span>
#include <vector>

struct Image {
  float* pixels;
};

struct Link {
  const Link* next;
  float value;
};

void followsHostPointers(std::vector<float>& out, float* raw, Image image, const std::unique_ptr<float[]>& owned, // NOLINT(*-c-arrays)
                         float& first, const std::vector<int>& column, std::optional<std::vector<float>> maybe, const Link* list) {
  kiln::parallelFor(4, [&](int i) {
    out[i] = raw[column[i]];       // expected-error {{'raw', whose index comes from 'column', is a host pointer of unknown extent [kiln-host-pointer]}}
    image.pixels[int(out[i])] = 1; // expected-error {{'image.pixels', whose index comes from a floating-point value,}}
    int at = 0;
    while (owned[at] < out[i]) ++at; // expected-error {{'owned', whose index comes from a loop with no known limit,}}
    out[i] = float(at);
  });
  kiln::parallelFor(4, [&](int i) {
    out[i] += (&first)[i];       // expected-error {{the address of 'first', used as an array, is a host pointer}}
    out[i] += (*maybe)[i];       // expected-error {{'maybe' is a host pointer}}
    for (const Link* link = list; link != nullptr; link = link->next) // expected-error {{'list.next.next' is a host pointer}}
      out[i] += link->value; // expected-error {{'list.next.next' is a host pointer}}
  });
}

thread_local int perThread = 0;
float* rawGlobal = nullptr;
extern int unsized[]; // NOLINT(*-c-arrays)
static const char* reassigned = "first";
int readSetting();

int firstSetting() {
  static const int setting = readSetting(); // expected-error {{[kiln-run-time-static]}}
  return setting;
}

int announced() {
  static const int status = std::puts("once"); // expected-error {{[kiln-run-time-static]}}
  return status;
}
void announce(std::vector<int>& out) {
  kiln::parallelFor(out.size(), [&](int i) { out[i] = announced(); });
}

const std::unique_ptr<int> level;
int limit = 0;

int firstLevel() {
  static const int owned = *level; // expected-error {{'owned' is a static whose value on the host a kernel cannot find}}
  static const int global = limit; // expected-error {{'global' is a static}}
  static const int item = kiln::getGlobalId(); // expected-error {{'item' is a static}}
  return owned + global + item;
}

void usesGlobals(std::vector<int>& out) {
  reassigned = "second";
  kiln::parallelFor(4, [&](int i) {
    out[i] = perThread;      // expected-error {{'perThread', of which each thread has one [kiln-mutable-global]}}
    rawGlobal[out[0]] = 1;   // expected-error {{'rawGlobal', whose index}}
    out[i] += unsized[i];    // expected-error {{'unsized' is a host pointer}}
    out[i] += int(std::strlen(reassigned)); // expected-error {{'reassigned', whose index}}
    out[i] += firstSetting() + firstLevel();
  });
}

void changesTheHost(std::vector<int>& out, std::vector<int*>& pointers, std::span<int> view, std::vector<bool>& flags) {
  kiln::parallelFor(4, [&](int i) {
    pointers[i] = &out[i]; // expected-error {{in 'pointers', which outlives the work-item [kiln-stored-pointer]}}
    flags[i] = true;       // expected-error {{write to the std::vector<bool> 'flags' [kiln-container-change]}}
  });
  kiln::parallelFor(1, [&] {
    out.clear(); // expected-error {{resize or reassign 'out' [kiln-container-change]}}
    view = {};   // expected-error {{resize or reassign 'view' [kiln-container-change]}}
  });
}

struct Tree {
  int value;
  std::vector<Tree> children;
};

void nestsTooFreely(std::vector<int>& out, const std::vector<kiln::Buffer<int>>& buffers, const Tree& root) {
  kiln::parallelFor(4, [&](int i) {
    out[i] = buffers[i][0]; // expected-error {{[kiln-nested-device-array]}}
  });
  kiln::parallelFor(4, [&](int i) {
    const Tree* node = &root;
    while (node->value < i) node = &node->children[0]; // expected-error {{[kiln-recursive-data]}}
    out[i] = 1;
  });
}

constexpr std::array<int, 4> defaults{1, 2, 3, 4};

void comparesAViewWithATable(std::vector<long>& out, std::span<const int> view) {
  kiln::parallelFor(4, [&](int i) {
    out[i] = &view[i] - defaults.data(); // expected-error {{the addresses of 'view' and the constant 'defaults'}}
  });
}
