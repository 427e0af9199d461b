#pragma once

#include <kiln/detail/export.hpp>

#include <stdexcept>

namespace kiln {

/// The base of everything that Kiln throws.
class KILN_API Error : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// A size, group or index that cannot be used.
class KILN_API RangeError : public Error {
public:
  using Error::Error;
};

/// A device that cannot be found, or cannot do what was asked.
class KILN_API DeviceError : public Error {
public:
  using Error::Error;
};

/// A work-item failed. What the kernel writes is then unspecified; all else stays usable.
class KILN_API KernelError : public Error {
public:
  using Error::Error;
};

} // namespace kiln
