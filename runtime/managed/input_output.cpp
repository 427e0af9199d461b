// A system call that meets a protected page fails with `EFAULT`. So these bring their buffers home
// first, and pin them until they return. The C library's calls of its own functions cannot be
// replaced, so every name that a program can reach a transfer by is here.
#include "interpose.hpp"
#include "large_blocks.hpp"
#include "state.hpp"

#include <sys/socket.h>
#include <sys/uio.h>

#include <cstdio>

namespace kiln::detail {

namespace {

/// Named for what the call does to its buffers.
constexpr PageAccess filled = PageAccess::Write;
constexpr PageAccess sent = PageAccess::Read;

struct OneBuffer {
  const void* data;
  std::size_t size;

  void forEach(const auto& visit) const { visit(data, size); }
};

struct Vectors {
  const iovec* vectors;
  std::size_t count;

  void forEach(const auto& visit) const {
    if (vectors == nullptr || count > UIO_MAXIOV) return;
    for (const iovec& each : std::span(vectors, count)) visit(each.iov_base, each.iov_len);
  }
};

Vectors vectorsOf(const msghdr* message) {
  return message != nullptr ? Vectors{message->msg_iov, message->msg_iovlen} : Vectors{};
}

struct Messages {
  const mmsghdr* messages;
  unsigned count;

  void forEach(const auto& visit) const {
    for (const mmsghdr& each : std::span(messages, messages != nullptr ? count : 0))
      vectorsOf(&each.msg_hdr).forEach(visit);
  }
};

template <class Buffers>
class Pinned {
public:
  Pinned(Buffers buffers, PageAccess access, const char* caller) noexcept : buffers_(buffers) {
    buffers_.forEach([&](const void* data, std::size_t size) {
      if (HeapBlock* block = largeBlockAt(numberOf(data)))
        block->pin({numberOf(data), numberOf(data) + std::min(size, heapArena.size())}, access,
                   caller);
    });
  }
  Pinned(const Pinned&) = delete;
  Pinned& operator=(const Pinned&) = delete;
  ~Pinned() {
    buffers_.forEach([](const void* data, std::size_t /*size*/) {
      if (HeapBlock* block = largeBlockAt(numberOf(data))) block->unpin();
    });
  }

private:
  Buffers buffers_;
};

} // namespace

// NOLINTBEGIN(bugprone-macro-parentheses, bugprone-reserved-identifier)

#define KILN_TRANSFER(Result, name, parameters, arguments, access, ...)                            \
  KILN_BEFORE(Result, name, parameters, arguments, const Pinned pinned(__VA_ARGS__, access, caller))

/// Each shape of call is followed by the functions that have it.
#define KILN_STREAM(name, access)                                                                  \
  KILN_TRANSFER(ssize_t, name, (int file, void* data, std::size_t size), (file, data, size),       \
                access, OneBuffer{data, size})
KILN_STREAM(read, filled)
KILN_STREAM(write, sent)

/// `Extra` is an offset, flags, or the size that `_FORTIFY_SOURCE` knows the buffer to have.
#define KILN_STREAM_WITH(name, Extra, access)                                                      \
  KILN_TRANSFER(ssize_t, name, (int file, void* data, std::size_t size, Extra extra),              \
                (file, data, size, extra), access, OneBuffer{data, size})
KILN_STREAM_WITH(__read_chk, std::size_t, filled)
KILN_STREAM_WITH(pread, off_t, filled)
KILN_STREAM_WITH(pread64, off64_t, filled)
KILN_STREAM_WITH(recv, int, filled)
KILN_STREAM_WITH(pwrite, off_t, sent)
KILN_STREAM_WITH(pwrite64, off64_t, sent)
KILN_STREAM_WITH(send, int, sent)

#define KILN_STREAM_WITH_TWO(name, First, Second)                                                  \
  KILN_TRANSFER(ssize_t, name,                                                                     \
                (int file, void* data, std::size_t size, First first, Second second),              \
                (file, data, size, first, second), filled, OneBuffer{data, size})
KILN_STREAM_WITH_TWO(__pread_chk, off_t, std::size_t)
KILN_STREAM_WITH_TWO(__pread64_chk, off64_t, std::size_t)
KILN_STREAM_WITH_TWO(__recv_chk, std::size_t, int)

#define KILN_VECTORS(name, access)                                                                 \
  KILN_TRANSFER(ssize_t, name, (int file, const iovec* vectors, int count),                        \
                (file, vectors, count), access, Vectors{vectors, std::size_t(count)})
KILN_VECTORS(readv, filled)
KILN_VECTORS(writev, sent)

#define KILN_VECTORS_AT(name, access)                                                              \
  KILN_TRANSFER(ssize_t, name, (int file, const iovec* vectors, int count, off_t offset),          \
                (file, vectors, count, offset), access, Vectors{vectors, std::size_t(count)})
KILN_VECTORS_AT(preadv, filled)
KILN_VECTORS_AT(preadv64, filled)
KILN_VECTORS_AT(pwritev, sent)
KILN_VECTORS_AT(pwritev64, sent)

#define KILN_VECTORS_WITH_FLAGS(name, access)                                                      \
  KILN_TRANSFER(                                                                                   \
      ssize_t, name, (int file, const iovec* vectors, int count, off_t offset, int flags),         \
      (file, vectors, count, offset, flags), access, Vectors{vectors, std::size_t(count)})
KILN_VECTORS_WITH_FLAGS(preadv2, filled)
KILN_VECTORS_WITH_FLAGS(preadv64v2, filled)
KILN_VECTORS_WITH_FLAGS(pwritev2, sent)
KILN_VECTORS_WITH_FLAGS(pwritev64v2, sent)

#define KILN_MESSAGE(name, access)                                                                 \
  KILN_TRANSFER(ssize_t, name, (int socket, msghdr* message, int flags), (socket, message, flags), \
                access, vectorsOf(message))
KILN_MESSAGE(recvmsg, filled)
KILN_MESSAGE(sendmsg, sent)

#define KILN_FILE(name, access)                                                                    \
  KILN_TRANSFER(std::size_t, name, (void* data, std::size_t size, std::size_t count, FILE* file),  \
                (data, size, count, file), access, OneBuffer{data, size * count})
KILN_FILE(fread, filled)
KILN_FILE(fread_unlocked, filled)
KILN_FILE(fwrite, sent)
KILN_FILE(fwrite_unlocked, sent)

#define KILN_FORTIFIED_FILE(name)                                                                  \
  KILN_TRANSFER(std::size_t, name,                                                                 \
                (void* data, std::size_t room, std::size_t size, std::size_t count, FILE* file),   \
                (data, room, size, count, file), filled, OneBuffer{data, size * count})
KILN_FORTIFIED_FILE(__fread_chk)
KILN_FORTIFIED_FILE(__fread_unlocked_chk)

KILN_TRANSFER(ssize_t, recvfrom,
              (int socket, void* data, std::size_t size, int flags, sockaddr* peer,
               socklen_t* length),
              (socket, data, size, flags, peer, length), filled, OneBuffer{data, size})
KILN_TRANSFER(ssize_t, __recvfrom_chk,
              (int socket, void* data, std::size_t size, std::size_t room, int flags,
               sockaddr* peer, socklen_t* length),
              (socket, data, size, room, flags, peer, length), filled, OneBuffer{data, size})
KILN_TRANSFER(ssize_t, sendto,
              (int socket, const void* data, std::size_t size, int flags, const sockaddr* peer,
               socklen_t length),
              (socket, data, size, flags, peer, length), sent, OneBuffer{data, size})
KILN_TRANSFER(int, recvmmsg,
              (int socket, mmsghdr* messages, unsigned count, int flags, timespec* timeout),
              (socket, messages, count, flags, timeout), filled, Messages{messages, count})
KILN_TRANSFER(int, sendmmsg, (int socket, mmsghdr* messages, unsigned count, int flags),
              (socket, messages, count, flags), sent, Messages{messages, count})
KILN_TRANSFER(ssize_t, getrandom, (void* data, std::size_t size, unsigned flags),
              (data, size, flags), filled, OneBuffer{data, size})
KILN_TRANSFER(int, getentropy, (void* data, std::size_t size), (data, size), filled,
              OneBuffer{data, size})
KILN_TRANSFER(void, arc4random_buf, (void* data, std::size_t size), (data, size), filled,
              OneBuffer{data, size})

// NOLINTEND(bugprone-macro-parentheses, bugprone-reserved-identifier)

} // namespace kiln::detail
