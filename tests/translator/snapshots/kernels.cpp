// Their OpenCL C is kernels.cl. Read the difference before accepting a new one.
#include <kiln/kiln.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

void add(const std::vector<float>& a, const std::vector<float>& b, std::vector<float>& sum) {
  kiln::parallelFor(sum.size(), [&](int i) { sum[i] = a[i] + b[i]; });
}

struct Mandelbrot : kiln::Kernel {
  int width = 0;
  int limit = 0;
  float scale = 0;
  std::vector<std::uint8_t> image;

  void run() override {
    const int column = getGlobalId(0);
    const int row = getGlobalId(1);
    const float re = static_cast<float>(column) * scale - 2;
    const float im = static_cast<float>(row) * scale - 1;
    float x = 0;
    float y = 0;
    int count = 0;
    while (count < limit && x * x + y * y < 4) {
      const float next = x * x - y * y + re;
      y = 2 * x * y + im;
      x = next;
      ++count;
    }
    image[row * width + column] = static_cast<std::uint8_t>(std::min(count, 255));
  }
};

void sumGroups(const std::vector<int>& in, std::vector<int>& sums,
               const kiln::Local<int>& partial) {
  kiln::parallelFor(kiln::Range::create(in.size(), partial.size()), [&](int i) {
    const int me = kiln::getLocalId();
    partial[me] = in[i];
    for (int half = kiln::getLocalSize() / 2; half != 0; half /= 2) {
      kiln::localBarrier();
      if (me < half) partial[me] += partial[me + half];
    }
    if (me == 0) sums[kiln::getGroupId()] = partial[0];
  });
}

struct Particle {
  float position;
  float velocity;
  int bounces;
};

void move(std::vector<Particle>& particles, const std::vector<float>& walls, float step) {
  kiln::parallelFor(particles.size(), [&](int i) {
    Particle& particle = particles[i];
    particle.position += particle.velocity * step;
    for (const float wall : walls) {
      if (std::abs(particle.position - wall) > step) continue;
      particle.velocity = -particle.velocity;
      if (++particle.bounces == 3) break;
    }
  });
}
