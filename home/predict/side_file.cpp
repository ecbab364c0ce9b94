#include "home/predict/side_file.h"

#include "data/table/bytes.h"
#include "home/fleet/home_files.h"
#include "support/error.h"

#include <utility>

namespace wattsplit::home {

SideFile::SideFile(Source source, Zone default_zone)
    : source_(std::move(source)),
      default_zone_(std::move(default_zone)),
      stamp_(stamp_of(source_.file, {})),
      rows_(std::make_shared<HeldRows>(source_, default_zone_)) {
  source_.catalogue.reset();  // Its layout may change too.
}

std::shared_ptr<const Recording> SideFile::rows(const std::function<void(const std::string&)>& note) {
  try {
    std::vector<std::filesystem::path> files;
    if (std::error_code absent; !std::filesystem::is_regular_file(source_.file, absent))
      files = find_files(source_.file);
    const std::string stamp = stamp_of(source_.file, files);
    if (std::exchange(stamp_, stamp) == stamp) return rows_;
    auto rows = std::make_shared<HeldRows>(source_, default_zone_);
    if (rows->last_time() < rows_->last_time())
      throw InputError("{}: it ends earlier than before", source_.file.string());
    rows_ = std::move(rows);
    is_bad_ = false;
  } catch (const InputError& error) {
    if (!std::exchange(is_bad_, true)) note(fmt::format("{}; going on with what it last held", error.what()));
  }
  return rows_;
}

}  // namespace wattsplit::home
