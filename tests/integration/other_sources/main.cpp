#include "model.hpp"

#include <kiln/kiln.hpp>

#include <cstdio>
#include <vector>

int offsetOf(int value) { return value + 1; }

int main() {
  std::vector<int> out(4);
  const Model model(2);
  setGain(10);
  kiln::makeKernel([&](int i) { out[i] = model.predict(i) + Model(i).predict(0) + weights[i]; })
      .setDevice(kiln::Device::find("opencl"))
      .execute(4);
  for (int i = 0; i < 4; ++i)
    std::printf("%d=%d ", out[i], model.predict(i) + Model(i).predict(0) + weights[i]);
}
