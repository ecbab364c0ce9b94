#pragma once

#include <filesystem>
#include <functional>
#include <memory>

#include "data/formats/held_rows.h"

namespace wattsplit::home {

/// A file beside a stream, such as the weather's, which another program rewrites now and then. Meanwhile it may be
/// absent, empty or cut short, and then its last good content stands.
class SideFile {
 public:
  /// Throws InputError if it cannot be read now.
  SideFile(Source source, Zone default_zone);

  /// Reads the file again if it has changed. `note` is told once each time that it goes bad.
  std::shared_ptr<const Recording> rows(const std::function<void(const std::string&)>& note);

 private:
  Source source_;
  Zone default_zone_;
  std::string stamp_;
  std::shared_ptr<const HeldRows> rows_;
  bool is_bad_ = false;
};

}  // namespace wattsplit::home
