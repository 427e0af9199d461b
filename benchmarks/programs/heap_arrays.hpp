// Ordinary heap arrays for the programs, and the part of a platform that launches nothing.
#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <span>
#include <vector>

namespace kiln::bench {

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
struct HeapPlatform {
  template <class T>
  using Array = Storage<T>;

  static void clear(const Array<int>& array) { std::fill_n(array.data(), array.size(), 0); }
  static int front(const Array<int>& array) { return *array.data(); }
  template <class T>
  static std::span<const T> download(const Array<T>& array) {
    return {array.data(), std::size_t(array.size())};
  }
  /// The clock that is read next waits for the launches.
  static void finish(const std::function<void()>& work) { work(); }
};

} // namespace kiln::bench
