// Runs a body as a Kiln lambda over `Buffer`s, on the default device.
#pragma once

#include "body.hpp"
#include "runner.hpp"

#include <kiln/kiln.hpp>

#include <array>
#include <bit>
#include <tuple>
#include <type_traits>

namespace kiln::bench {

// Kiln remembers what it has built and tuned by a lambda's type, and on disk by its OpenCL source,
// where arrays are named after members. So each of a body's two cases captures its buffers in a
// wrapper of its own, and has a true first launch.

template <class T>
struct RoundCase {
  Buffer<T> round;
  [[nodiscard]] T* data() const { return round.data(); }
};

template <class T>
struct RaggedCase {
  Buffer<T> ragged;
  [[nodiscard]] T* data() const { return ragged.data(); }
};

class KilnRunner final : public Runner {
public:
  explicit KilnRunner(const Problem& problem) : problem_(problem) {}

  template <template <class> class Case, class Body, class Id, int Dims, class... Elements>
  void setBody(const Body& body, Parameters<Id, Dims, Elements...>) {
    // Braces, so that the buffers are added in order.
    const std::tuple buffers{
        Case<std::remove_const_t<Elements>>{addBuffer<std::remove_const_t<Elements>>()}...};
    kernel_ =
        std::apply([&](const auto&... each) { return kernelOf<Id, Dims>(body, each...); }, buffers);
  }

  void reset() override;
  std::span<const std::byte> read(std::size_t result) override;
  [[nodiscard]] std::string arrangement() const override;

  [[nodiscard]] Profile profile() const { return kernel_->getProfile(); }

private:
  struct ResultBuffer {
    std::function<void()> reset;
    std::function<std::span<const std::byte>()> read;
  };

  template <class F>
  static std::unique_ptr<Kernel> own(F kernel) {
    return std::make_unique<F>(std::move(kernel));
  }

  template <class Id, int Dims, class Body, class... Buffers>
  static std::unique_ptr<Kernel> kernelOf(const Body& body, const Buffers&... buffers) {
    if constexpr (Dims == 1) {
      return own(makeKernel([=](Id i) { body(i, buffers.data()...); }));
    } else if constexpr (Dims == 2) {
      return own(makeKernel([=](Id x, Id y) { body(x, y, buffers.data()...); }));
    } else {
      return own(makeKernel([=](Id x, Id y, Id z) { body(x, y, z, buffers.data()...); }));
    }
  }

  /// For the next of the problem's inputs and results.
  template <class T>
  Buffer<T> addBuffer() {
    if (inputsAdded_ < problem_.inputs.size()) {
      const Input& input = problem_.inputs[inputsAdded_++];
      Buffer<T> buffer(input.bytes / sizeof(T));
      copyInput(input, std::as_writable_bytes(buffer.write()));
      return buffer;
    }
    const Result& result = problem_.results.at(results_.size());
    Buffer<T> buffer(result.bytes / sizeof(T));
    std::array<std::byte, sizeof(T)> start{};
    start.fill(result.start);
    results_.push_back({[=] { buffer.fill(std::bit_cast<T>(start)); },
                        [=] { return std::as_bytes(buffer.read()); }});
    return buffer;
  }

  static void copyInput(const Input& input, std::span<std::byte> to);
  void launchAndWait() override;

  const Problem& problem_;
  std::size_t inputsAdded_ = 0;
  std::vector<ResultBuffer> results_;
  std::unique_ptr<Kernel> kernel_;
};

} // namespace kiln::bench
