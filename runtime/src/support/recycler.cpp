#include "support/recycler.hpp"

#include <array>
#include <bit>
#include <utility>

namespace kiln::detail {

namespace {

constexpr std::size_t smallestBlock = 32;
/// AddressSanitizer must see every block end where it does, and when.
#ifdef __SANITIZE_ADDRESS__
constexpr bool isRecycling = false;
#else
constexpr bool isRecycling = true;
#endif
constexpr int mostBlocksInBin = 64;

struct FreeBlock {
  FreeBlock* next;
};

struct Bin {
  FreeBlock* first = nullptr;
  /// It is 0 until the thread will free the blocks at its end, and again after that.
  int room = 0;
};

/// Each has blocks of twice the size of the one before.
constinit thread_local std::array<Bin, 8> bins{};
constinit thread_local bool wereBinsOpened = false;

std::size_t binFor(std::size_t bytes) { return std::bit_width((bytes - 1) / smallestBlock); }

struct OpenBins {
  OpenBins() { bins.fill({nullptr, mostBlocksInBin}); }
  OpenBins(const OpenBins&) = delete;
  OpenBins& operator=(const OpenBins&) = delete;
  ~OpenBins() {
    for (Bin& bin : bins) {
      bin.room = 0;
      while (bin.first != nullptr) ::operator delete(std::exchange(bin.first, bin.first->next));
    }
  }
};

} // namespace

void* takeRecycled(std::size_t bytes) {
  const std::size_t index = binFor(bytes);
  if (!isRecycling || index >= bins.size()) return ::operator new(bytes);
  if (Bin& bin = bins[index]; bin.first != nullptr) {
    ++bin.room;
    return std::exchange(bin.first, bin.first->next);
  }
  if (!std::exchange(wereBinsOpened, true)) {
    thread_local const OpenBins open;
  }
  return ::operator new(smallestBlock << index);
}

void recycle(void* block, std::size_t bytes) noexcept {
  const std::size_t index = binFor(bytes);
  if (index >= bins.size() || bins[index].room == 0) return ::operator delete(block);
  Bin& bin = bins[index];
  --bin.room;
  bin.first = new (block) FreeBlock{bin.first};
}

} // namespace kiln::detail
