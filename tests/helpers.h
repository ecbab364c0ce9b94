#pragma once

#include <gmock/gmock.h>

#include <cstdlib>
#include <filesystem>
#include <string>

#include "support/error.h"
#include "support/files.h"

namespace wattsplit {

/// A folder that lasts as long as the object.
class ScratchFolder {
 public:
  ScratchFolder() {
    std::string pattern = std::filesystem::temp_directory_path() / "wattsplit-XXXXXX";
    path_ = mkdtemp(pattern.data());
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() { std::filesystem::remove_all(path_); }

  const std::filesystem::path& path() const { return path_; }

  std::filesystem::path write(const std::string& name, std::string_view text) const {
    write_file(path_ / name, text);
    return path_ / name;
  }

 private:
  std::filesystem::path path_;
};

/// Matches a callable that throws an InputError whose message holds all of `words`.
template <class... Words>
auto is_refused_with(const Words&... words) {
  return testing::ThrowsMessage<InputError>(testing::AllOf(testing::HasSubstr(words)...));
}

}  // namespace wattsplit
