#pragma once

#include <cstddef>
#include <memory>
#include <vector>

namespace kiln::detail {

/// A stack that code can leave and come back to, on one thread at a time.
class Fiber {
public:
  /// Stands for whatever stack the caller is on.
  Fiber() noexcept;
  /// Has a stack of its own above a guard. The first switch to it calls `body`, which must never
  /// return. Throws `DeviceError` if there is no memory for it.
  Fiber(std::size_t stackSize, void (*body)());
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;
  ~Fiber();

  [[nodiscard]] std::size_t stackSize() const noexcept { return stackSize_; }

  /// This must be the running fiber. Returns when another switches back to it.
  void switchTo(Fiber& next) noexcept;

private:
  struct Switch;

  void* context_ = nullptr;
  void (*body_)() = nullptr;
  std::byte* mapping_ = nullptr;
  const void* stackBottom_ = nullptr;
  std::size_t stackSize_ = 0;
  void* sanitizerFiber_ = nullptr;
};

/// Fibers borrowed from the process's stock, all with the same `body`.
///
/// Each stack costs two of the memory mappings that a process may have, so on a machine with many
/// cores a borrower may have to wait for another. One that `mustNotWait` overdraws instead.
class FiberLoan {
public:
  FiberLoan(std::size_t count, std::size_t stackSize, void (*body)(), bool mustNotWait);
  FiberLoan(const FiberLoan&) = delete;
  FiberLoan& operator=(const FiberLoan&) = delete;
  ~FiberLoan();

  Fiber& operator[](std::size_t index) const { return *fibers_[index]; }

private:
  void giveBack() noexcept;

  std::size_t count_;
  std::vector<std::unique_ptr<Fiber>> fibers_;
};

} // namespace kiln::detail
