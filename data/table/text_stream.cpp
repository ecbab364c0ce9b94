#include "data/table/text_stream.h"

#include <algorithm>
#include <cerrno>
#include <utility>

#include "support/error.h"

namespace wattsplit::inline data {
namespace {

/// Appends as much of `raw` as makes whole characters, and takes it off. False if a byte is not of the encoding.
bool append_converted(iconv_t converter, std::string& raw, std::string& text) {
  constexpr std::size_t kMostGrowth = 3;  // One byte of Latin-1, such as the euro sign, can be three of UTF-8.
  const std::size_t before = text.size();
  std::size_t left = raw.size(), room = kMostGrowth * left;
  text.resize(before + room);
  char *from = raw.data(), *to = text.data() + before;
  const bool failed = iconv(converter, &from, &left, &to, &room) == std::size_t(-1) && errno == EILSEQ;
  text.resize(text.size() - room);
  raw.erase(0, raw.size() - left);
  return !failed;
}

/// The name that iconv has for the encoding; null if the bytes can be used as they are. A table is nearly all digits,
/// which leave a statistical detector with too little to go by, but make every other byte of UTF-16 a zero.
const char* encoding_of(std::string head) {
  const auto zeros_at = [&](std::size_t at) {
    return head.size() > 8 && head[at] == 0 && head[at + 2] == 0 && head[at + 4] == 0 && head[at ^ 1] != 0;
  };
  if (head.starts_with("\xFF\xFE") || zeros_at(1)) return "UTF-16LE";
  if (head.starts_with("\xFE\xFF") || zeros_at(0)) return "UTF-16BE";
  if (head.find('\0') != std::string::npos || std::ranges::all_of(head, [](unsigned char c) { return c < 0x80; }))
    return nullptr;
  const std::unique_ptr<void, int (*)(iconv_t)> check(iconv_open("UTF-8", "UTF-8"), iconv_close);
  std::string unused;
  return append_converted(check.get(), head, unused) ? nullptr : "WINDOWS-1252";
}

}  // namespace

TextStream::TextStream(const std::filesystem::path& file) : file_(file), bytes_(file) {
  read_block();
  if (const char* encoding = encoding_of(raw_)) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    if (std::intptr_t(converter) == -1)
      throw InputError("{}: this system cannot read {} text", file.string(), encoding);
    converter_.reset(converter);
    convert();
  } else {
    text_ = std::exchange(raw_, {});
  }
}

bool TextStream::read_block() {
  constexpr std::size_t kBlock = 1 << 16;
  const std::size_t kept = raw_.size();
  raw_.resize(kept + kBlock);
  raw_.resize(kept + bytes_.read(std::span(raw_).subspan(kept)));
  return raw_.size() > kept;
}

void TextStream::convert() {
  if (!append_converted(converter_.get(), raw_, text_))
    throw InputError("{}: its text is not UTF-8, UTF-16 or Latin-1; save it as \"CSV UTF-8\"", file_.string());
}

std::size_t TextStream::read(std::span<char> buffer) {
  while (given_ == text_.size()) {
    if (!converter_) return bytes_.read(buffer);
    if (!read_block()) return 0;
    text_.clear();
    given_ = 0;
    convert();
  }
  const std::size_t count = text_.copy(buffer.data(), buffer.size(), given_);
  given_ += count;
  return count;
}

std::string TextStream::read_up_to(std::size_t size) {
  std::string text;
  std::vector<char> block(1 << 16);
  while (const std::size_t count = read(std::span(block).first(std::min(block.size(), size - text.size()))))
    if (text.append(block.data(), count).size() == size) break;
  return text;
}

std::string TextStream::read_lines(std::size_t size) {
  std::string top = read_up_to(size);
  const std::size_t last_end = top.find_last_of("\r\n");
  if (top.size() == size && last_end != std::string::npos) top.resize(last_end + 1);
  return top;
}

std::string read_top(const std::filesystem::path& file, std::size_t size) { return TextStream(file).read_lines(size); }

std::optional<std::string> read_top_of_single_file(const std::filesystem::path& path, std::size_t size) {
  if (std::error_code ignored; !std::filesystem::is_regular_file(path, ignored)) return std::nullopt;
  TextStream text(path);
  return text.is_whole_file() ? std::optional(text.read_lines(size)) : std::nullopt;
}

std::optional<std::string> read_whole(const std::filesystem::path& file, std::size_t most) {
  if (std::error_code in_archive; std::filesystem::file_size(file, in_archive) > most && !in_archive)
    return std::nullopt;
  std::string whole = TextStream(file).read_up_to(most + 1);
  return whole.size() > most ? std::nullopt : std::optional(std::move(whole));
}

}  // namespace wattsplit::inline data
