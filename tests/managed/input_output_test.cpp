// Each way to move a block's bytes through the C library, while its only copy is on the device.
#include "managed.hpp"

#include <fcntl.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <future>

// What `_FORTIFY_SOURCE` calls.
// NOLINTBEGIN(*-reserved-identifier, *-identifier-naming, *-redundant-declaration)
extern "C" {
ssize_t __read_chk(int, void*, size_t, size_t);
ssize_t __pread_chk(int, void*, size_t, off_t, size_t);
ssize_t __pread64_chk(int, void*, size_t, off64_t, size_t);
ssize_t __recv_chk(int, void*, size_t, size_t, int);
size_t __fread_chk(void*, size_t, size_t, size_t, FILE*);
size_t __fread_unlocked_chk(void*, size_t, size_t, size_t, FILE*);
}
// NOLINTEND(*-reserved-identifier, *-identifier-naming, *-redundant-declaration)

namespace kiln::test {
namespace {

constexpr std::size_t size = count * sizeof(unsigned);
/// Moves `size` bytes between the descriptor and the memory, and says how many it did.
using Transfer = std::function<ssize_t(int, void*)>;
using Transfers = std::map<std::string, Transfer>;

Transfer withStream(const char* mode, const std::function<std::size_t(FILE*, void*)>& call) {
  return [=](int file, void* data) {
    FILE* const stream = fdopen(dup(file), mode);
    const std::size_t done = call(stream, data);
    return std::fclose(stream) == 0 ? ssize_t(done) : -1;
  };
}

Transfer withVectors(const std::function<ssize_t(int, iovec*)>& call) {
  return [=](int file, void* data) {
    std::array<iovec, 2> halves{
        {{data, size / 2}, {static_cast<char*>(data) + size / 2, size / 2}}};
    return call(file, halves.data());
  };
}

Transfer withMessage(const std::function<ssize_t(int, mmsghdr&)>& call) {
  return withVectors([=](int socket, iovec* halves) {
    mmsghdr message{};
    message.msg_hdr.msg_iov = halves;
    message.msg_hdr.msg_iovlen = 2;
    return call(socket, message);
  });
}

std::string pathOf(int file) { return "/proc/self/fd/" + std::to_string(file); }

void checkWrites(const Transfers& transfers, int in, int out) {
  for (const auto& [name, transfer] : transfers) {
    SCOPED_TRACE(name);
    Words words = counting(count), got(count);
    leaveOnDevice(words);
    lseek(out, 0, SEEK_SET);
    ASSERT_EQ(transfer(out, words.data()), ssize_t{size});
    lseek(in, 0, SEEK_SET);
    ASSERT_EQ(read(in, got.data(), size), ssize_t{size});
    EXPECT_EQ(got, counting(count, 1));
  }
}

void checkReads(const Transfers& transfers, int in, int out) {
  for (const auto& [name, transfer] : transfers) {
    SCOPED_TRACE(name);
    lseek(out, 0, SEEK_SET);
    ASSERT_EQ(write(out, counting(count).data(), size), ssize_t{size});
    Words words(count);
    leaveOnDevice(words);
    lseek(in, 0, SEEK_SET);
    ASSERT_EQ(transfer(in, words.data()), ssize_t{size});
    leaveOnDevice(words);
    EXPECT_EQ(words, counting(count, 1));
  }
}

TEST(InputOutput, Files) {
  onDevice([] {
    const TemporaryDirectory directory;
    const int file = open((directory.path() / "data").c_str(), O_RDWR | O_CREAT, 0600);
    checkWrites(
        {{"write", [](int f, void* d) { return write(f, d, size); }},
         {"pwrite", [](int f, void* d) { return pwrite(f, d, size, 0); }},
         {"pwrite64", [](int f, void* d) { return pwrite64(f, d, size, 0); }},
         {"writev", withVectors([](int f, iovec* v) { return writev(f, v, 2); })},
         {"pwritev", withVectors([](int f, iovec* v) { return pwritev(f, v, 2, 0); })},
         {"pwritev2", withVectors([](int f, iovec* v) { return pwritev2(f, v, 2, 0, 0); })},
         {"fwrite", withStream("w", [](FILE* s, void* d) { return fwrite(d, 1, size, s); })},
         {"fwrite_unlocked",
          withStream("w", [](FILE* s, void* d) { return fwrite_unlocked(d, 1, size, s); })},
         {"ofstream",
          [](int f, void* d) {
            return std::ofstream(pathOf(f)).write(static_cast<char*>(d), size).flush() ? size : 0;
          }},
         {"a raw call",
          [](int f, void* d) {
            EXPECT_EQ(syscall(SYS_write, f, d, size), -1);
            fetch(d, size);
            return syscall(SYS_write, f, d, size);
          }}},
        file, file);
    checkReads(
        {{"read", [](int f, void* d) { return read(f, d, size); }},
         {"__read_chk", [](int f, void* d) { return __read_chk(f, d, size, size); }},
         {"pread", [](int f, void* d) { return pread(f, d, size, 0); }},
         {"pread64", [](int f, void* d) { return pread64(f, d, size, 0); }},
         {"__pread_chk", [](int f, void* d) { return __pread_chk(f, d, size, 0, size); }},
         {"__pread64_chk", [](int f, void* d) { return __pread64_chk(f, d, size, 0, size); }},
         {"readv", withVectors([](int f, iovec* v) { return readv(f, v, 2); })},
         {"preadv64", withVectors([](int f, iovec* v) { return preadv64(f, v, 2, 0); })},
         {"fread", withStream("r", [](FILE* s, void* d) { return fread(d, 1, size, s); })},
         {"fread_unlocked",
          withStream("r", [](FILE* s, void* d) { return fread_unlocked(d, 1, size, s); })},
         {"__fread_chk",
          withStream("r", [](FILE* s, void* d) { return __fread_chk(d, size, 1, size, s); })},
         {"__fread_unlocked_chk",
          withStream("r",
                     [](FILE* s, void* d) { return __fread_unlocked_chk(d, size, 1, size, s); })},
         {"ifstream",
          [](int f, void* d) {
            return std::ifstream(pathOf(f)).read(static_cast<char*>(d), size).gcount();
          }},
         {"a raw call",
          [](int f, void* d) {
            fetch(std::span(static_cast<char*>(d), size));
            return syscall(SYS_read, f, d, size);
          }}},
        file, file);
  });
}

TEST(InputOutput, Sockets) {
  onDevice([] {
    std::array<int, 2> ends{};
    ASSERT_EQ(socketpair(AF_UNIX, SOCK_DGRAM, 0, ends.data()), 0);
    checkWrites(
        {{"send", [](int s, void* d) { return send(s, d, size, 0); }},
         {"sendto", [](int s, void* d) { return sendto(s, d, size, 0, nullptr, 0); }},
         {"sendmsg", withMessage([](int s, mmsghdr& m) { return sendmsg(s, &m.msg_hdr, 0); })},
         {"sendmmsg", withMessage([](int s, mmsghdr& m) {
            return sendmmsg(s, &m, 1, 0) == 1 ? m.msg_len : 0;
          })}},
        ends[0], ends[1]);
    checkReads(
        {{"recv", [](int s, void* d) { return recv(s, d, size, 0); }},
         {"__recv_chk", [](int s, void* d) { return __recv_chk(s, d, size, size, 0); }},
         {"recvfrom", [](int s, void* d) { return recvfrom(s, d, size, 0, nullptr, nullptr); }},
         {"recvmsg", withMessage([](int s, mmsghdr& m) { return recvmsg(s, &m.msg_hdr, 0); })},
         {"recvmmsg", withMessage([](int s, mmsghdr& m) {
            return recvmmsg(s, &m, 1, 0, nullptr) == 1 ? m.msg_len : 0;
          })}},
        ends[0], ends[1]);
  });
}

TEST(InputOutput, RandomBytesReachTheNextLaunch) {
  onDevice([] {
    Words words(count);
    leaveOnDevice(words);
    ASSERT_EQ(getrandom(words.data(), size, 0), ssize_t{size});
    const unsigned sum = std::reduce(words.begin(), words.end());
    EXPECT_EQ(reduce(count, 0U, std::plus(), [&](int i) { return words[i]; }), sum);
  });
}

TEST(InputOutput, PathsAndDescriptorsMayLieBesideAnArray) {
  onDevice([] {
    struct Simulation {
      std::array<char, 256> path;
      std::array<int, 2> ends;
      struct stat status;
      std::array<unsigned, count> words;
    };
    const TemporaryDirectory directory;
    const auto own = std::make_unique<Simulation>();
    (directory.path() / "out").string().copy(own->path.data(), own->path.size() - 1);
    leaveOnDevice(own->words);
    EXPECT_TRUE(std::ofstream(own->path.data()) << "text");
    leaveOnDevice(own->words);
    EXPECT_EQ(stat(own->path.data(), &own->status), 0);
    leaveOnDevice(own->words);
    EXPECT_EQ(pipe(own->ends.data()), 0);
    EXPECT_EQ(own->status.st_size, 4);
    EXPECT_THAT(own->words, Each(3U));
  });
}

TEST(InputOutput, AShortReadKeepsTheRest) {
  onDevice([] {
    std::array<int, 2> ends{};
    ASSERT_EQ(pipe(ends.data()), 0);
    ASSERT_EQ(write(ends[1], Words{9}.data(), 4), 4);
    Words words(count);
    leaveOnDevice(words);
    EXPECT_EQ(read(ends[0], words.data(), size), 4);
    EXPECT_EQ(std::reduce(words.begin(), words.end()), 9U + count - 1);
  });
}

TEST(InputOutput, ABlockedReadOutlastsLaunchesOnItsPage) {
  onDevice([] {
    std::array<int, 2> ends{};
    ASSERT_EQ(pipe(ends.data()), 0);
    Words words(count);
    leaveOnDevice(words);
    auto reader = std::async(std::launch::async, [&] { return read(ends[0], words.data(), 4); });
    while (isAbsent(words.data())) std::this_thread::yield();
    for (int step = 0; step < 5; ++step) addOne(std::span(words).subspan(1));
    ASSERT_EQ(write(ends[1], Words{70}.data(), 4), 4);
    EXPECT_EQ(reader.get(), 4);
    leaveOnDevice(words);
    EXPECT_THAT(std::vector(words.begin(), words.begin() + 2), ElementsAre(71, 7));
  });
}

TEST(InputOutput, AStreamsBufferMayShareABlockWithAnArray) {
  onDevice([] {
    Words words(2 * std::size_t{count});
    FILE* const stream = std::tmpfile();
    std::setvbuf(stream, reinterpret_cast<char*>(&words[count]), _IOFBF, size);
    std::fputs("text", stream);
    addOne(std::span(words).first(count));
    EXPECT_EQ(std::fflush(stream), 0);
    EXPECT_EQ(readFile(pathOf(fileno(stream))), "text");
    EXPECT_EQ(words[count - 1], 1U);
    std::fclose(stream);
  });
}

} // namespace
} // namespace kiln::test
