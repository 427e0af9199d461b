#include "cuda_runner.hpp"

#include "cuda_peers.hpp"

#include <stdexcept>

namespace kiln::bench {
namespace {

/// One block serves every case, since new pages cost more than the download into them.
std::span<std::byte> downloadArea(std::size_t bytes) {
  static std::vector<std::byte> area;
  if (area.size() < bytes) area = std::vector<std::byte>(bytes);
  return {area.data(), bytes};
}

} // namespace

void checkCuda(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

std::shared_ptr<void> allocateOnCuda(std::size_t bytes) {
  void* memory = nullptr;
  checkCuda(cudaMalloc(&memory, bytes));
  return {memory, cudaFree};
}

bool selectCudaDevice(const std::string& name) {
  int count = 0;
  if (cudaGetDeviceCount(&count) != cudaSuccess) return false;
  for (int device = 0; device < count; ++device) {
    cudaDeviceProp properties{};
    checkCuda(cudaGetDeviceProperties(&properties, device));
    if (name != properties.name) continue;
    checkCuda(cudaSetDevice(device));
    return true;
  }
  return false;
}

double timeCudaCopy(std::size_t streamedBytes) {
  const std::size_t bytes = streamedBytes / 2;
  const std::shared_ptr<void> from = allocateOnCuda(bytes), to = allocateOnCuda(bytes);
  checkCuda(cudaMemset(from.get(), 0x5A, bytes));
  return median(timeEach(15, [&] {
    checkCuda(cudaMemcpyAsync(to.get(), from.get(), bytes, cudaMemcpyDeviceToDevice));
    checkCuda(cudaStreamSynchronize(nullptr));
  }));
}

CudaRunner::CudaRunner(const Problem& problem) : problem_(problem) {
  for (const Input& input : problem.inputs) {
    void* const array = arrays_.emplace_back(allocateOnCuda(input.bytes)).get();
    checkCuda(cudaMemcpy(array, input.data.get(), input.bytes, cudaMemcpyHostToDevice));
  }
  for (const Result& result : problem.results) arrays_.push_back(allocateOnCuda(result.bytes));
  reset();
}

void CudaRunner::reset() {
  for (std::size_t index = problem_.inputs.size(); const Result& result : problem_.results) {
    checkCuda(cudaMemset(array<void>(index++), int(result.start), result.bytes));
  }
}

void CudaRunner::launchAndWait() {
  enqueue();
  checkCuda(cudaStreamSynchronize(nullptr));
}

std::span<const std::byte> CudaRunner::read(std::size_t result) {
  const std::span<std::byte> to = downloadArea(problem_.results[result].bytes);
  checkCuda(cudaMemcpy(to.data(), array<void>(problem_.inputs.size() + result), to.size(),
                       cudaMemcpyDeviceToHost));
  return to;
}

} // namespace kiln::bench
