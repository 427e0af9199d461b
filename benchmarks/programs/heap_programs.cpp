// The programs on ordinary heap arrays, with no `Batch`. This unit is built with MANAGED.
#define KILN_PROGRAM_BODY
#include "programs.hpp"

#include <kiln/kiln.hpp>

#include <functional>
#include <memory>

namespace kiln::bench {
namespace {

/// What `new T[count]` gives: a raw pointer, to elements that are not initialised.
template <class T>
class NewArray {
public:
  explicit NewArray(int count) : elements_(new T[count]), count_(count) {}

  [[nodiscard]] T* data() const { return elements_.get(); }
  [[nodiscard]] int size() const { return count_; }

private:
  std::unique_ptr<T[]> elements_; // NOLINT(*-avoid-c-arrays)
  int count_;
};

/// The programs' arrays are handles, whose elements are never const.
template <class T>
class PlainVector {
public:
  explicit PlainVector(int count) : elements_(count) {}

  [[nodiscard]] T* data() const { return elements_.data(); }
  [[nodiscard]] std::size_t size() const { return elements_.size(); }

private:
  mutable std::vector<T> elements_;
};

template <template <class> class Storage>
struct OnHeap {
  template <class T>
  using Array = Storage<T>;

  template <class Body, class... T>
  static void forEach(int count, const Body& body, const Array<T>&... arrays) {
    parallelFor(count, [&](int i) { body(i, arrays.data()...); });
  }
  template <class Body, class... T>
  static void forEach(int width, int height, const Body& body, const Array<T>&... arrays) {
    parallelFor(Range::create2D(width, height),
                [&](int x, int y) { body(x, y, arrays.data()...); });
  }
  template <class Body, class... T>
  static double sum(int count, const Body& body, const Array<T>&... arrays) {
    return reduce(count, 0.0, std::plus(), [&](int i) { return body(i, arrays.data()...); });
  }

  static void clear(const Array<int>& array) { std::fill_n(array.data(), array.size(), 0); }
  static int front(const Array<int>& array) { return *array.data(); }
  template <class T>
  static std::span<const T> download(const Array<T>& array) {
    return {array.data(), std::size_t(array.size())};
  }
  /// The clock that is read next waits for the launches.
  static void finish(const std::function<void()>& work) { work(); }
};

} // namespace

std::vector<WholeProgram> vectorPrograms() { return programsOn<OnHeap<PlainVector>>(); }

std::vector<WholeProgram> newArrayPrograms() { return programsOn<OnHeap<NewArray>>(); }

} // namespace kiln::bench
