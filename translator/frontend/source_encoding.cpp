#include "frontend/source_encoding.hpp"

#include "command/files.hpp"

#include <iconv.h>

namespace kiln::translator {
namespace {

using llvm::ErrorOr;
using llvm::Twine;
namespace vfs = llvm::vfs;

ErrorOr<std::string> convert(std::string text, const std::string& from, const std::string& to) {
  const iconv_t opened = iconv_open(to.c_str(), from.c_str());
  if (reinterpret_cast<std::intptr_t>(opened) == -1) return llvm::errnoAsErrorCode();
  const std::unique_ptr<void, int (*)(iconv_t)> converter(opened, iconv_close);
  constexpr std::size_t mostBytesFromOne = 8;
  std::string result(text.size() * mostBytesFromOne, '\0');
  char* input = text.data();
  char* output = result.data();
  std::size_t inputLeft = text.size();
  std::size_t outputLeft = result.size();
  if (iconv(converter.get(), &input, &inputLeft, &output, &outputLeft) == std::size_t(-1))
    return llvm::errnoAsErrorCode();
  result.resize(result.size() - outputLeft);
  return result;
}

class DecodedFile : public vfs::File {
public:
  DecodedFile(const vfs::Status& status, std::string text)
      : status_(vfs::Status::copyWithNewSize(status, text.size())), text_(std::move(text)) {}

  ErrorOr<vfs::Status> status() override { return status_; }
  ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> getBuffer(const Twine& name, std::int64_t, bool,
                                                         bool) override {
    return llvm::MemoryBuffer::getMemBufferCopy(text_, name);
  }
  std::error_code close() override { return {}; }

private:
  vfs::Status status_;
  std::string text_;
};

class DecodingFileSystem : public vfs::ProxyFileSystem {
public:
  DecodingFileSystem(std::string charset, const EditedFiles& edited)
      : ProxyFileSystem(vfs::getRealFileSystem()), charset_(std::move(charset)), edited_(edited) {}

  /// Clang checks a file's size against its contents.
  ErrorOr<vfs::Status> status(const Twine& path) override {
    ErrorOr<vfs::Status> stored = ProxyFileSystem::status(path);
    if (!stored || !stored->isRegularFile()) return stored;
    const auto file = openFileForRead(path);
    return file ? (*file)->status() : stored;
  }

  ErrorOr<std::unique_ptr<vfs::File>> openFileForRead(const Twine& path) override {
    auto file = ProxyFileSystem::openFileForRead(path);
    if (!file) return file;
    const ErrorOr<vfs::Status> stored = (*file)->status();
    if (!stored || !stored->isRegularFile()) return file;
    if (const auto edited = edited_.find(stored->getUniqueID()); edited != edited_.end())
      return std::make_unique<DecodedFile>(*stored, edited->second);
    if (charset_.empty()) return file;
    const auto bytes = (*file)->getBuffer(path);
    if (!bytes) return bytes.getError();
    ErrorOr<std::string> text = convert((*bytes)->getBuffer().str(), charset_, "UTF-8");
    if (!text) return text.getError();
    return std::make_unique<DecodedFile>(*stored, std::move(*text));
  }

private:
  std::string charset_;
  const EditedFiles& edited_;
};

} // namespace

SourceEncoding::SourceEncoding(const CompilerCommand& command, EditedFiles edited)
    : edited_(std::move(edited)) {
  const Words charsets = command.flagValues("-finput-charset=");
  if (!charsets.empty() && !llvm::StringRef(charsets.back()).equals_insensitive("UTF-8"))
    charset_ = charsets.back();
}

llvm::IntrusiveRefCntPtr<vfs::FileSystem> SourceEncoding::fileSystem() const {
  if (charset_.empty() && edited_.empty()) return vfs::getRealFileSystem();
  return llvm::makeIntrusiveRefCnt<DecodingFileSystem>(charset_, edited_);
}

void SourceEncoding::writeSource(const std::string& path, const std::string& text) const {
  if (charset_.empty()) return writeFile(path, text);
  const ErrorOr<std::string> encoded = convert(text, "UTF-8", charset_);
  if (!encoded)
    throw std::runtime_error("cannot write " + path + " in " + charset_ + ": " +
                             encoded.getError().message());
  writeFile(path, *encoded);
}

} // namespace kiln::translator
