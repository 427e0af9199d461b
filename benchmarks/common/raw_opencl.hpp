// Hand-written OpenCL on the device that Kiln is using.
#pragma once

#include <kiln/kiln.hpp>

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>

namespace kiln::bench {

struct RawOpenCl {
  cl::Device device = find(getDefaultDevice().getName());
  cl::Context context{device};
  cl::CommandQueue queue{context, device};

  [[nodiscard]] cl::Kernel build(const std::string& source, const char* name) const {
    return {cl::Program(context, source, true), name};
  }

  static cl::Device find(const std::string& name) {
    std::vector<cl::Platform> platforms;
    cl::Platform::get(&platforms);
    for (const cl::Platform& platform : platforms) {
      std::vector<cl::Device> devices;
      platform.getDevices(CL_DEVICE_TYPE_ALL, &devices);
      for (const cl::Device& device : devices) {
        if (device.getInfo<CL_DEVICE_NAME>().starts_with(name)) return device;
      }
    }
    throw std::runtime_error(name + " is not an OpenCL device");
  }
};

} // namespace kiln::bench
