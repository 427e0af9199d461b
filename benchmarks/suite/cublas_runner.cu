// cuBLAS is loaded when first needed, so that the suite runs where it is not installed.
#include "cuda_peers.hpp"

#if __has_include(<cublas_v2.h>)

#include "cuda_runner.hpp"

#include <cublas_v2.h>
#include <dlfcn.h>

#include <stdexcept>

namespace kiln::bench {
namespace {

/// Never closed, as it registers kernels with the CUDA driver.
void* library() {
  static void* const handle = [] {
    const std::string name = "libcublas.so." + std::to_string(CUBLAS_VER_MAJOR);
    void* const found = dlopen(name.c_str(), RTLD_LAZY);
    return found != nullptr ? found : dlopen(("/usr/local/cuda/lib64/" + name).c_str(), RTLD_LAZY);
  }();
  return handle;
}

template <class Function>
Function* find(const char* name) {
  void* const address = dlsym(library(), name);
  if (address == nullptr) throw std::runtime_error(std::string("cuBLAS has no ") + name);
  return reinterpret_cast<Function*>(address);
}

void check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) {
    throw std::runtime_error("cuBLAS failed with status " + std::to_string(status));
  }
}

/// A new handle's math mode does not use TF32.
std::shared_ptr<cublasContext> makeHandle() {
  cublasHandle_t handle = nullptr;
  check(find<decltype(cublasCreate_v2)>("cublasCreate_v2")(&handle));
  return {handle, find<decltype(cublasDestroy_v2)>("cublasDestroy_v2")};
}

class CublasRunner final : public CudaRunner {
public:
  using CudaRunner::CudaRunner;

  [[nodiscard]] std::string arrangement() const override { return "sgemm"; }

private:
  /// cuBLAS is column-major, so the operands change places.
  void enqueue() override {
    const int n = problem().range[0];
    const float one = 1, zero = 0;
    check(sgemm_(handle_.get(), CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, array<float>(1), n,
                 array<float>(0), n, &zero, array<float>(2), n));
  }

  std::shared_ptr<cublasContext> handle_ = makeHandle();
  decltype(&cublasSgemm_v2) sgemm_ = find<decltype(cublasSgemm_v2)>("cublasSgemm_v2");
};

} // namespace

std::unique_ptr<Runner> makeCublasRunner(const Problem& problem) {
  if (library() == nullptr) return nullptr;
  auto runner = std::make_unique<CublasRunner>(problem);
  runner->launch(1); // Loads the kernel.
  return runner;
}

} // namespace kiln::bench

#else

std::unique_ptr<kiln::bench::Runner> kiln::bench::makeCublasRunner(const Problem&) {
  return nullptr;
}

#endif
