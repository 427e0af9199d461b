// path_tracer [WIDTH [SAMPLES [FILE]]]: renders glass, metal and glowing spheres with GLM. Each
// pass adds one path to every pixel.
#include "picture.hpp"
#include "sample.hpp"

#include <glm/glm.hpp>

#include <cmath>
#include <thread>
#include <vector>

using glm::vec3;

enum class Surface { Glossy, Metal, Glass, Lamp };

struct Sphere {
  vec3 centre;
  float radius;
  vec3 colour;
  Surface surface;
};

struct Ray {
  vec3 origin, direction;
};

constexpr float never = 1e30f;

float distanceTo(const Sphere& sphere, const Ray& ray) {
  const vec3 offset = sphere.centre - ray.origin;
  const float along = dot(offset, ray.direction);
  const float square = along * along - dot(offset, offset) + sphere.radius * sphere.radius;
  if (square < 0) return never;
  const float half = std::sqrt(square);
  return along - half > 1e-3f ? along - half : along + half > 1e-3f ? along + half : never;
}

vec3 anyDirection(kiln::Random& rng) {
  const float z = 2 * rng.uniform() - 1, angle = 6.2831853f * rng.uniform();
  return {std::sqrt(1 - z * z) * glm::vec2(std::cos(angle), std::sin(angle)), z};
}

vec3 dusk(vec3 direction) {
  const float sun = std::max(dot(direction, normalize(vec3(-1, 0.35f, -0.1f))), 0.0f);
  return mix(vec3(0.4f, 0.11f, 0.04f), vec3(0.004f, 0.015f, 0.07f),
             std::pow(std::abs(direction.y), 0.2f)) +
         vec3(5, 2.6f, 1.1f) * std::pow(sun, 24.0f);
}

/// The light that comes back along one random path.
vec3 trace(Ray ray, const std::vector<Sphere>& spheres, kiln::Random& rng) {
  vec3 filter(1);
  for (int bounce = 0; bounce < 12; ++bounce) {
    // The floor is the plane y = 0.
    float nearest = ray.direction.y < 0 ? -ray.origin.y / ray.direction.y : never;
    const Sphere* hit = nullptr;
    for (const Sphere& sphere : spheres) {
      if (const float distance = distanceTo(sphere, ray); distance < nearest)
        nearest = distance, hit = &sphere;
    }
    if (nearest == never) return filter * dusk(ray.direction);
    const Surface surface = hit ? hit->surface : Surface::Glossy;
    const vec3 colour = hit ? hit->colour : vec3(0.16f, 0.18f, 0.22f);
    if (surface == Surface::Lamp) return filter * colour;

    ray.origin += ray.direction * nearest;
    vec3 normal = hit ? normalize(ray.origin - hit->centre) : vec3(0, 1, 0);
    const bool isInside = dot(normal, ray.direction) > 0;
    if (isInside) normal = -normal;
    const float fresnel =
        0.04f + 0.96f * std::pow(std::max(1 + dot(normal, ray.direction), 0.0f), 5.0f);
    const vec3 bent = refract(ray.direction, normal, isInside ? 1.5f : 1 / 1.5f);
    vec3 onward = reflect(ray.direction, normal) + (hit ? 0 : 0.04f) * anyDirection(rng);
    if (surface == Surface::Metal) {
      filter *= colour;
    } else if (rng.uniform() > fresnel && bent != vec3(0)) {
      onward = surface == Surface::Glass ? bent : normal + 0.999f * anyDirection(rng);
      filter *= colour;
    }
    ray.direction = normalize(onward);
  }
  return vec3(0);
}

std::vector<Sphere> makeScene() {
  std::vector<Sphere> spheres{{{0, 1, 0}, 1, vec3(0.97f), Surface::Glass},
                              {{2.3f, 1, -0.9f}, 1, {0.95f, 0.7f, 0.35f}, Surface::Metal},
                              {{-2.3f, 1, -0.9f}, 1, {0.75f, 0.1f, 0.04f}, Surface::Glossy}};
  // Small ones lie on a sunflower's spiral, wherever there is room.
  kiln::Random rng{7};
  for (int i = 3; i < 80; ++i) {
    const float reach = 0.72f * std::sqrt(float(i)), angle = 2.39996f * float(i);
    const float radius = 0.13f + 0.17f * rng.uniform();
    const vec3 centre(reach * std::cos(angle), radius, reach * std::sin(angle) - 1.5f);
    const vec3 hue = 0.5f + 0.45f * cos(6.2831853f * (rng.uniform() + vec3(0, 0.15f, 0.35f)));
    const auto surface = Surface(rng() % 4);
    const vec3 colour = surface == Surface::Lamp     ? 5.0f * hue * hue
                        : surface == Surface::Glossy ? hue
                                                     : mix(hue, vec3(1), 0.7f);
    bool fits = true;
    for (const Sphere& other : spheres)
      fits &= distance(centre, other.centre) > radius + other.radius;
    if (fits) spheres.push_back({centre, radius, colour, surface});
  }
  return spheres;
}

struct Renderer : kiln::Kernel {
  int width, height;
  std::vector<Sphere> spheres = makeScene();
  std::vector<vec3> light = std::vector(std::size_t(width) * height, vec3(0));

  Renderer(int width, int height) : width(width), height(height) {}

  [[nodiscard]] vec3 samplePixel(int x, int y, int pass) const {
    kiln::Random rng{pass, y * width + x};
    const vec3 eye(0, 1.7f, 8), forward = vec3(0, 0.6f, 0.4f) - eye;
    const vec3 right(1, 0, 0), up = normalize(cross(right, forward));
    const float across = (float(x) + rng.uniform() - float(width) / 2) / float(width);
    const float down = (float(y) + rng.uniform() - float(height) / 2) / float(width);
    const vec3 onLens = eye + 0.07f * anyDirection(rng);
    const vec3 inFocus = eye + forward + 8.8f * (across * right - down * up);
    return trace({onLens, normalize(inFocus - onLens)}, spheres, rng);
  }

  void run() override {
    const int x = getGlobalId(0), y = getGlobalId(1);
    light[y * width + x] += samplePixel(x, y, getPassId());
  }

  /// Rounding sends a few paths another way, so only most pixels need be close to the host's.
  [[nodiscard]] bool matchesHost(int samples) const {
    int checked = 0, close = 0;
    for (int i = 0; i < width * height; i += width * height / 200 + 1, ++checked) {
      vec3 expected(0);
      for (int pass = 0; pass < samples; ++pass)
        expected += samplePixel(i % width, i / width, pass);
      close += distance(light[i], expected) <= 0.02f * length(expected);
    }
    return close >= checked * 9 / 10;
  }
};

int main(int argc, char** argv) try {
  const int width = argc > 1 ? sample::parseSize(argv[1], 1 << 13) : 960;
  const bool hasGpu = kiln::getDefaultDevice().getKind() == kiln::DeviceKind::Gpu;
  const int samples = argc > 2 ? sample::parseSize(argv[2], 1 << 20) : hasGpu ? 4096 : 32;
  Renderer renderer(width, (2 * width + 4) / 5);

  kiln::Event event = renderer.executeAsync(kiln::Range::create2D(width, renderer.height), samples);
  for (sample::ProgressBar bar(samples); !event.isDone();) {
    bar.show(renderer.getCurrentPass());
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  event.wait();
  sample::report("Path tracer", renderer, renderer.matchesHost(samples));

  sample::Picture picture{width, renderer.height};
  for (std::size_t i = 0; i < picture.pixels.size(); ++i) {
    const vec3 exposed = 1.0f - exp(-1.5f * renderer.light[i] / float(samples));
    const vec3 level = 255.0f * pow(exposed, vec3(1 / 2.2f)) + 0.5f;
    picture.pixels[i] = {std::uint8_t(level.r), std::uint8_t(level.g), std::uint8_t(level.b)};
  }
  picture.writePng(argc > 3 ? argv[3] : "path_tracer.png");
} catch (const std::exception& error) {
  return sample::fail(error);
}
