#define KILN_PROGRAM_BODY
#include "programs.hpp"

#include <kiln/kiln.hpp>

#include <functional>

namespace kiln::bench {
namespace {

bool isBatching = true;

struct OnKiln {
  template <class T>
  using Array = Buffer<T>;

  template <class Body, class... T>
  static void forEach(int count, const Body& body, const Buffer<T>&... arrays) {
    parallelFor(count, [&](int i) { body(i, arrays.data()...); });
  }
  template <class Body, class... T>
  static void forEach(int width, int height, const Body& body, const Buffer<T>&... arrays) {
    parallelFor(Range::create2D(width, height),
                [&](int x, int y) { body(x, y, arrays.data()...); });
  }
  template <class Body, class... T>
  static double sum(int count, const Body& body, const Buffer<T>&... arrays) {
    return reduce(count, 0.0, std::plus(), [&](int i) { return body(i, arrays.data()...); });
  }

  static void clear(const Buffer<int>& array) { array.fill(0); }
  static int front(const Buffer<int>& array) { return array.read(0, 1)[0]; }
  template <class T>
  static std::span<const T> download(const Buffer<T>& array) {
    return array.read();
  }
  static void finish(const std::function<void()>& work) {
    if (!isBatching) return work();
    Batch batch;
    work();
    batch.wait();
  }
};

} // namespace

void setBatching(bool isOn) { isBatching = isOn; }

std::vector<WholeProgram> kilnPrograms() { return programsOn<OnKiln>(); }

} // namespace kiln::bench
