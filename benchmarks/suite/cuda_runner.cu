#include "cuda_runner.hpp"

#include "cuda_peers.hpp"

#include <algorithm>
#include <stdexcept>

namespace kiln::bench {
namespace {

std::shared_ptr<void> allocate(std::size_t bytes) {
  void* memory = nullptr;
  checkCuda(cudaMalloc(&memory, bytes));
  return {memory, cudaFree};
}

std::shared_ptr<CUevent_st> makeEvent() {
  cudaEvent_t event = nullptr;
  checkCuda(cudaEventCreate(&event));
  return {event, cudaEventDestroy};
}

/// All are enqueued before any is awaited, so only the first time includes the host's latency.
Seconds timeEach(int count, const std::function<void()>& enqueue) {
  std::vector<std::shared_ptr<CUevent_st>> events(count + 1);
  std::generate(events.begin(), events.end(), makeEvent);
  checkCuda(cudaEventRecord(events[0].get()));
  for (int k = 1; k <= count; ++k) {
    enqueue();
    checkCuda(cudaEventRecord(events[k].get()));
  }
  checkCuda(cudaEventSynchronize(events[count].get()));
  Seconds seconds(count);
  for (int k = 0; k < count; ++k) {
    float milliseconds = 0;
    checkCuda(cudaEventElapsedTime(&milliseconds, events[k].get(), events[k + 1].get()));
    seconds[k] = milliseconds * 1e-3;
  }
  return seconds;
}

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
  const std::shared_ptr<void> from = allocate(bytes), to = allocate(bytes);
  checkCuda(cudaMemset(from.get(), 0x5A, bytes));
  return median(timeEach(15, [&] {
    checkCuda(cudaMemcpyAsync(to.get(), from.get(), bytes, cudaMemcpyDeviceToDevice));
  }));
}

CudaRunner::CudaRunner(const Problem& problem) : problem_(problem) {
  for (const Input& input : problem.inputs) {
    void* const array = arrays_.emplace_back(allocate(input.bytes)).get();
    checkCuda(cudaMemcpy(array, input.data.get(), input.bytes, cudaMemcpyHostToDevice));
  }
  for (const Result& result : problem.results) arrays_.push_back(allocate(result.bytes));
  reset();
}

void CudaRunner::reset() {
  for (std::size_t index = problem_.inputs.size(); const Result& result : problem_.results) {
    checkCuda(cudaMemset(array<void>(index++), int(result.start), result.bytes));
  }
}

Seconds CudaRunner::launch(int count) {
  return timeEach(count, [this] { enqueue(); });
}

std::span<const std::byte> CudaRunner::read(std::size_t result) {
  const std::span<std::byte> to = downloadArea(problem_.results[result].bytes);
  checkCuda(cudaMemcpy(to.data(), array<void>(problem_.inputs.size() + result), to.size(),
                       cudaMemcpyDeviceToHost));
  return to;
}

} // namespace kiln::bench
