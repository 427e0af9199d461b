// The peers that run on an NVIDIA GPU. All throw `std::runtime_error` if CUDA fails.
#pragma once

#include "runner.hpp"

namespace kiln::bench {

/// If not, the functions below have no definitions.
#ifdef KILN_HAVE_CUDA
inline constexpr bool isBuiltWithCuda = true;
#else
inline constexpr bool isBuiltWithCuda = false;
#endif

/// Makes the CUDA device of this name current, if there is one.
bool selectCudaDevice(const std::string& name);

/// The body as a CUDA kernel, in whichever block size is the fastest in a trial.
template <class Body>
std::unique_ptr<Runner> makeCudaRunner(const Body& body, const Problem& problem);

/// The multiply with tiles of 16 by 16 in shared memory, for the problem of `TiledMultiply`.
std::unique_ptr<Runner> makeTiledCudaRunner(const Problem& problem);

/// SGEMM in plain FP32, for the problem of `MatrixMultiply`. Null if cuBLAS is not installed.
std::unique_ptr<Runner> makeCublasRunner(const Problem& problem);

/// CUB's histogram, for the problem of `Histogram`. Null in a program that was built without it.
std::unique_ptr<Runner> makeCubRunner(const Problem& problem);

/// The time of a `cudaMemcpy` within the device that reads and writes so many bytes in all.
double timeCudaCopy(std::size_t streamedBytes);

} // namespace kiln::bench
