#pragma once

#include <unistd.h>

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <string>

namespace wattsplit {

/// The fuzzer's bytes as a file that lasts as long as the object, for the readers that take a path.
class InputFile {
 public:
  InputFile(const std::uint8_t* bytes, std::size_t size) {
    std::ofstream(path_, std::ios::binary).write(reinterpret_cast<const char*>(bytes), std::streamsize(size));
  }
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile() { unlink(path_.c_str()); }

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_ = std::filesystem::temp_directory_path() / ("wattsplit-fuzz-" + std::to_string(getpid()));
};

}  // namespace wattsplit
