#pragma once

#include <kiln/detail/export.hpp>
#include <kiln/detail/program_argument.hpp>
#include <kiln/device.hpp>
#include <kiln/profile.hpp>
#include <kiln/range.hpp>

#include <array>
#include <span>
#include <string_view>

namespace kiln {

/// Hand-written OpenCL C. It is built for a device on first use; if that fails, the `DeviceError`
/// holds the driver's log. Any thread may execute it, and copies share what has been built.
class KILN_API Program {
public:
  /// `options` go to the device's compiler.
  explicit Program(std::string_view source, std::string_view options = {});
  Program(const Program& other);
  Program& operator=(const Program& other);
  ~Program();

  /// Runs the `__kernel` function `name`, and blocks until the results are visible. Arguments that
  /// do not match its parameters are a `DeviceError`.
  ///
  /// A pointer to global or constant memory takes a `Buffer` or a container, which is read back
  /// unless it or the parameter is `const`. A pointer to local memory takes a `Local`.
  template <class... Arguments>
  // NOLINTNEXTLINE(modernize-use-nodiscard): the result is only for chaining
  const Program& execute(std::string_view name, const Range& range,
                         Arguments&&... arguments) const {
    const std::array<detail::ProgramArgument, sizeof...(Arguments)> described{
        detail::describeArgument(arguments)...};
    launch(name, range, described);
    return *this;
  }

  /// In place of the default device. A program never falls back, and needs an OpenCL device.
  Program& setDevice(Device device);
  [[nodiscard]] Device getDevice() const;
  /// Pays for the device build now.
  const Program& compile() const; // NOLINT(modernize-use-nodiscard): as above
  /// The last execution that finished.
  [[nodiscard]] KILN_RETURNS_STRING Profile getProfile() const;

private:
  struct State;

  void launch(std::string_view name, const Range& range,
              std::span<const detail::ProgramArgument> arguments) const;

  State* state_;
};

} // namespace kiln
