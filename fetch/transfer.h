#pragma once

#include "fetch/fetch.h"
#include "fetch/partial_file.h"

namespace wattsplit::inline downloads {

/// Makes one attempt to bring `partial` to the file's full length, going on from its bytes where that is safe.
/// Returns whether any of those were kept. Throws TransientError, FetchError or FetchStopped.
bool transfer(const RemoteFile& file, PartialFile& partial, const FetchOptions& options);

}  // namespace wattsplit::inline downloads
