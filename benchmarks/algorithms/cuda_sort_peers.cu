#include "cuda_sort_peers.hpp"

#include "device_array.hpp"

#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_select.cuh>

#include <algorithm>

namespace kiln::bench {

namespace {

struct IsLess {
  __device__ bool operator()(unsigned a, unsigned b) const { return a < b; }
};

struct IsOdd {
  __device__ bool operator()(unsigned key) const { return key % 2 == 1; }
};

} // namespace

struct CudaKeys::State {
  int count;
  std::size_t scratchBytes;
  DeviceArray<unsigned> input = allocate<unsigned>(count);
  DeviceArray<unsigned> keys = allocate<unsigned>(count);
  DeviceArray<unsigned> spare = allocate<unsigned>(count);
  DeviceArray<int> kept = allocate<int>(1);
  DeviceArray<char> scratch = allocate<char>(scratchBytes);
  const unsigned* result = nullptr;
  int resultCount = 0;
};

CudaKeys::CudaKeys(const std::vector<unsigned>& input) {
  const int count = static_cast<int>(input.size());
  unsigned* const none = nullptr;
  cub::DoubleBuffer<unsigned> sides;
  std::size_t forRadix = 0;
  std::size_t forMerge = 0;
  std::size_t forSelect = 0;
  check(cub::DeviceRadixSort::SortKeys(nullptr, forRadix, sides, count));
  check(cub::DeviceMergeSort::StableSortKeys(nullptr, forMerge, none, count, IsLess{}));
  check(cub::DeviceSelect::If(nullptr, forSelect, none, none, static_cast<int*>(nullptr), count,
                              IsOdd{}));
  state_.reset(new State{count, std::max({forRadix, forMerge, forSelect})});
  check(cudaMemcpy(state_->input.get(), input.data(), count * sizeof(unsigned),
                   cudaMemcpyHostToDevice));
}

CudaKeys::~CudaKeys() = default;

void CudaKeys::restore() {
  check(cudaMemcpy(state_->keys.get(), state_->input.get(), state_->count * sizeof(unsigned),
                   cudaMemcpyDeviceToDevice));
  check(cudaDeviceSynchronize());
}

void CudaKeys::radixSort() {
  State& state = *state_;
  cub::DoubleBuffer<unsigned> sides(state.keys.get(), state.spare.get());
  check(
      cub::DeviceRadixSort::SortKeys(state.scratch.get(), state.scratchBytes, sides, state.count));
  check(cudaDeviceSynchronize());
  state.result = sides.Current();
  state.resultCount = state.count;
}

void CudaKeys::mergeSort() {
  State& state = *state_;
  check(cub::DeviceMergeSort::StableSortKeys(state.scratch.get(), state.scratchBytes,
                                             state.keys.get(), state.count, IsLess{}));
  check(cudaDeviceSynchronize());
  state.result = state.keys.get();
  state.resultCount = state.count;
}

void CudaKeys::copyOdd() {
  State& state = *state_;
  check(cub::DeviceSelect::If(state.scratch.get(), state.scratchBytes, state.input.get(),
                              state.spare.get(), state.kept.get(), state.count, IsOdd{}));
  check(cudaMemcpy(&state.resultCount, state.kept.get(), sizeof(int), cudaMemcpyDeviceToHost));
  state.result = state.spare.get();
}

std::vector<unsigned> CudaKeys::result() const {
  std::vector<unsigned> keys(state_->resultCount);
  check(cudaMemcpy(keys.data(), state_->result, keys.size() * sizeof(unsigned),
                   cudaMemcpyDeviceToHost));
  return keys;
}

} // namespace kiln::bench
