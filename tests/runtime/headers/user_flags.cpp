// A user's program, which the tests build with other flags than the library's. It instantiates each
// of the public templates, and passes standard containers through the interface in both directions.
// GoogleTest's own library cannot be used with these flags.
#include <kiln/execution.hpp>
#include <kiln/kiln.hpp>
#include <kiln/opencl.hpp>

#include <cstdio>
#include <cstdlib>
#include <functional>
#include <list>
#include <source_location>

// Kiln's templates use these names too.
extern int container, first, size;

namespace {

void check(bool holds, std::source_location where = std::source_location::current()) {
  if (holds) return;
  std::printf("%s:%u: the check failed\n", where.file_name(), where.line());
  std::exit(EXIT_FAILURE);
}

void listDevices() {
  const std::vector<kiln::Device> devices = kiln::Device::all();
  check(devices.size() >= 3 && devices.front().isOpenCL());
  check(devices.back() == kiln::Device::sequential());
  check(devices.back().getName() == "sequential" && devices.back().getDriver().empty());
  for (const std::string& note : kiln::Device::getDiscoveryNotes()) check(!note.empty());
}

struct Sums : kiln::Kernel {
  std::vector<int> values = std::vector<int>(8, 1);
  std::vector<std::vector<int>> rows{{1, 2}, {3}};
  std::vector<bool> flags = std::vector<bool>(70, true);
  kiln::Local<int> tile{4};

  void run() override {
    tile[getLocalId<std::size_t>()] = values[getGlobalId<unsigned>()];
    localBarrier();
    values[getGlobalId<std::size_t>()] = kiln::groupReduce(tile[0]) + kiln::groupInclusiveScan(1) +
                                         kiln::groupBroadcast(getGroupId(), 0);
  }
};

void runAClass() {
  Sums sums;
  sums.setExplicit(true).put(sums.values).put(sums.rows).put(sums.flags);
  sums.executeAsync(kiln::Range::create(8, 4)).wait();
  check(sums.get(sums.values).getProfile().device == kiln::Device::threadPool());
  check(sums.values == std::vector{5, 6, 7, 8, 6, 7, 8, 9} && sums.getSource().empty());

  kiln::detail::HostBytes words;
  kiln::detail::collectBytes(sums.flags, words);
  check(words.at(0).size() == 16 && words[0][7] == std::byte{0xFF});
}

void runLambdas() {
  const std::vector<float> weights{2, 3};
  const kiln::Constant view{weights};
  const kiln::Buffer<kiln::float4> out(2);
  kiln::parallelFor(2, [=](std::size_t i) { out[i] += -kiln::float4{1, 0, 0, 0} * view[i]; });
  check(kiln::dot(out.read()[0], out.clone().write(1, 1)[0]) > 5);

  short count = 0;
  float total = 0;
  kiln::parallelFor(kiln::Range::create3D(2, 2, 2), [&](short x, unsigned char y, long z) {
    kiln::atomicAdd(count, 2);
    kiln::atomicSub(count, 1);
    kiln::atomicMax(total, kiln::rsqrt(4.0F) + kiln::Random(x + y, z).uniform());
  });
  check(count == 8 && total >= 0.5F);

  try {
    kiln::parallelFor(1, [] { throw 1; });
    check(false);
  } catch (const kiln::KernelError& error) {
    check(*error.what() != '\0');
  }
}

void runAlgorithms() {
  check(kiln::reduce(5, 0, std::plus{}, [](int i) { return i; }) == 10);
  const std::vector<short> in{1, 2, 3};
  std::vector<long> inclusive(3);
  std::list<int> exclusive(3);
  kiln::inclusiveScan(in, inclusive);
  kiln::exclusiveScan(kiln::Buffer(in), exclusive, 1);
  check(inclusive == std::vector<long>{1, 3, 6} && exclusive == std::list{1, 2, 4});
}

void runSorts() {
  std::vector<float> keys{3, 1, 2}, large(3);
  std::list<char> values{'c', 'a', 'b'};
  kiln::sortByKey(keys, values);
  check(values == std::list{'a', 'b', 'c'});
  std::sort(kiln::par, keys.begin(), keys.end(), [](double a, double b) { return a > b; });
  check(kiln::copyIf(keys, large, [](int key) { return key > 1; }) == 2);
  check(std::reduce(kiln::par, large.begin(), large.end(), 0) == 5);
}

void runAProgram() {
  const kiln::Device device = kiln::Device::find("opencl");
  kiln::Program program("kernel void add(global int* a, int b) { a[get_global_id(0)] += b; }");
  std::vector<int> values{1, 2};
  program.setDevice(device).execute("add", 2, values, 5);
  check(values == std::vector{6, 7} && program.getProfile().device == device);
  check(kiln::opencl::read(kiln::Buffer(values), device).get() != nullptr);
}

} // namespace

int main() {
  kiln::setDefaultDevice(kiln::Device::threadPool());
  listDevices();
  runAClass();
  runLambdas();
  runAlgorithms();
  runSorts();
  runAProgram();
}
