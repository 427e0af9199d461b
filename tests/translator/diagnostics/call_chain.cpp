// An error in a library is on the user's line, with the chain of calls and advice as notes.
#include <kiln/kiln.hpp>

#include <vector>

void append(std::vector<int>& list, int value) {
  list.reserve(value); // expected-error {{[kiln-allocation]}} expected-note {{inside the library function 'reserve'}}
}

void record(std::vector<int>& list, int value) {
  append(list, value); // expected-note {{'append' is called from here}}
}

struct Recorder : kiln::Kernel { // expected-note {{in this kernel}}
  std::vector<int> list;
  void run() override {
    record(list, getGlobalId()); // expected-note {{'record' is called from here}}
  }
};
// expected-note@*:* {{use a std::array}}

void makesItsOwnLocal() {
  kiln::parallelFor(4, [](int i) { // expected-note {{in this kernel}}
    const kiln::Local<int> tile(4); // expected-error {{[kiln-no-body]}} expected-note {{inside the library function 'Local'}}
    tile[i] = i;
  });
}
// expected-note@*:* {{make the Local on the host}}
