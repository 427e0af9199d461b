// Pictures in files, through stb.
#pragma once

#include <stb_image.h>
#include <stb_image_write.h>

#include <cstdint>
#include <cstdio>
#include <cstring>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace sample {

struct Pixel {
  std::uint8_t red = 0, green = 0, blue = 0;
  bool operator==(const Pixel&) const = default;
};

struct Picture {
  int width, height;
  std::vector<Pixel> pixels = std::vector<Pixel>(std::size_t(width) * height);

  Pixel& operator()(int x, int y) { return pixels[y * width + x]; }
  const Pixel& operator()(int x, int y) const { return pixels[y * width + x]; }

  /// From a PNG or a JPEG.
  static Picture read(const std::string& file) {
    int width = 0, height = 0, channels = 0;
    const std::unique_ptr<stbi_uc, void (*)(void*)> bytes(
        stbi_load(file.c_str(), &width, &height, &channels, sizeof(Pixel)), stbi_image_free);
    if (!bytes) throw std::runtime_error("cannot read " + file + ": " + stbi_failure_reason());
    Picture picture{width, height};
    std::memcpy(static_cast<void*>(picture.pixels.data()), bytes.get(),
                picture.pixels.size() * sizeof(Pixel));
    return picture;
  }

  void writePng(const std::string& file) const {
    if (stbi_write_png(file.c_str(), width, height, sizeof(Pixel), pixels.data(), 0) == 0) {
      throw std::runtime_error("cannot write " + file);
    }
    std::printf("  wrote %s\n", file.c_str());
  }
};

} // namespace sample
