// nbody [BODIES [STEPS]]: gravity between every pair of bodies, which are structs in Buffers that
// stay on the device from step to step.
#include "sample.hpp"

#include <cmath>
#include <span>
#include <vector>

using kiln::float4;

struct Body {
  float4 position, velocity;
  float mass;
};

Body advance(Body body, std::span<const Body> all) {
  constexpr float timeStep = 0.005f, softening = 0.01f;
  float4 pull{};
  for (const Body& other : all) {
    const float4 offset = other.position - body.position;
    const float nearness = kiln::rsqrt(dot(offset, offset) + softening);
    pull += offset * (other.mass * nearness * nearness * nearness);
  }
  body.velocity += pull * timeStep;
  body.position += body.velocity * timeStep;
  return body;
}

int main(int argc, char** argv) try {
  const int count = argc > 1 ? sample::parseSize(argv[1], 1 << 22) : 8192;
  const int steps = argc > 2 ? sample::parseSize(argv[2], 1 << 20) : 10;
  kiln::Buffer<Body> now(count), next(count);
  kiln::Random rng{1};
  for (Body& body : now.write()) {
    const float4 position{rng.normal(), rng.normal(), rng.normal() / 10, 0};
    body = {position, float4{-position.y, position.x, 0, 0} * 0.4f, 1.0f / float(count)};
  }

  auto kernel =
      kiln::makeKernel([&](int i) { next[i] = advance(now[i], {now.data(), now.size()}); });
  for (int step = 0; step < steps; ++step) {
    kernel.execute(count);
    swap(now, next);
  }

  // The host repeats the last step for some of the bodies.
  const std::span<const Body> before = next.read(), after = now.read();
  bool isCorrect = true;
  for (int i = 0; i < count; i += count / 100 + 1) {
    const Body expected = advance(before[i], before);
    const float4 slip = after[i].position - expected.position;
    const float4 drift = after[i].velocity - expected.velocity;
    isCorrect &= std::sqrt(dot(slip, slip) + dot(drift, drift)) < 1e-5f;
  }
  sample::report("N-body (last step)", kernel, isCorrect);
} catch (const std::exception& error) {
  return sample::fail(error);
}
