#include <kiln/program.hpp>

#include "launch/device_choice.hpp"
#include "native/native_launch.hpp"
#include "support/statistics.hpp"
#include "support/text.hpp"

#include <optional>

namespace kiln {

using namespace detail;

struct Program::State {
  std::shared_ptr<NativeProgram> program;
  std::optional<Device> device;
  std::mutex mutex = {}; ///< Guards the profile.
  std::optional<Profile> profile = {};
};

Program::Program(std::string_view source, std::string_view options)
    : state_(new State{std::make_shared<NativeProgram>(source, options), {}}) {}

Program::Program(const Program& other)
    : state_(new State{other.state_->program, other.state_->device}) {}

Program& Program::operator=(const Program& other) {
  if (this == &other) return *this;
  state_->program = other.state_->program;
  state_->device = other.state_->device;
  state_->profile.reset();
  return *this;
}

Program::~Program() { delete state_; }

Program& Program::setDevice(Device device) {
  state_->device = device;
  return *this;
}

Device Program::getDevice() const { return state_->device ? *state_->device : getDefaultDevice(); }

const Program& Program::compile() const {
  const Device device = getDevice();
  try {
    state_->program->compile(asOpenCl(device).open());
  } catch (const DeviceError& error) {
    throw DeviceError(concat("a Program cannot run on ", device.getName(), ": ", error.what()));
  }
  return *this;
}

Profile Program::getProfile() const {
  const std::lock_guard lock(state_->mutex);
  if (state_->profile) return *state_->profile;
  Profile none;
  none.device = getDevice();
  return none;
}

void Program::launch(std::string_view name, const Range& range,
                     std::span<const ProgramArgument> arguments) const {
  Profile profile;
  profile.device = getDevice();
  try {
    launchNative(asOpenCl(profile.device).open(), *state_->program, std::string(name), range,
                 arguments, profile);
  } catch (const DeviceError& error) {
    throw DeviceError(cannotRun(name, DeviceInfo::of(profile.device), error));
  } catch (const RangeError& error) {
    throw RangeError(cannotRun(name, DeviceInfo::of(profile.device), error));
  }
  countLaunch(name, profile);
  const std::lock_guard lock(state_->mutex);
  state_->profile = std::move(profile);
}

} // namespace kiln
