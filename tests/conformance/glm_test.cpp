#include "on_device.hpp"

#include <glm/glm.hpp>
#include <glm/gtc/matrix_transform.hpp>
#include <glm/gtc/noise.hpp>
#include <glm/gtc/packing.hpp>
#include <glm/gtc/quaternion.hpp>

namespace {

CONFORMANCE_SUITE(Glm);

TEST_P(Glm, VectorsMatricesAndQuaternions) {
  const std::vector<glm::vec3> points{{1, 2, 3}, {-1, 0.5F, 2}, {0, -3, 1}, {4, 1, -2}};
  const glm::mat4 camera = glm::perspective(1.F, 1.5F, 0.1F, 10.F) *
                           glm::lookAt(glm::vec3(1, 2, 9), {0, 0, 0}, {0, 1, 0});
  agree(
      12,
      [&](int i) {
        const glm::vec3 point = points[i / 3];
        const glm::quat turn =
            glm::slerp(glm::angleAxis(0.3F, glm::normalize(point)), glm::quat(1, 0, 0, 0), 0.25F);
        const glm::vec4 seen = glm::inverse(glm::rotate(camera, 0.2F, point)) *
                               glm::vec4(turn * glm::cross(point, {0, 1, 1}), 1);
        return glm::reflect(glm::vec3(seen), glm::normalize(glm::clamp(point, -1.F, 1.F)))[i % 3] +
               camera[i % 4][i % 3];
      },
      1e-3);
}

TEST_P(Glm, NoiseAndPacking) {
  agree(
      16,
      [](int i) {
        return glm::perlin(glm::dvec3(0.37 * i, 1.2, -0.4)) +
               glm::simplex(glm::dvec2(0.21 * i, 0.6));
      },
      1e-9);
  agree(16, [](int i) {
    return glm::packUnorm4x8(glm::vec4(i, 3, 7, 16) / 16.F) ^ glm::packHalf2x16({i, -0.125F});
  });
}

} // namespace
