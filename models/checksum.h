#pragma once

// The safetensors format cannot tell a flipped bit or a zeroed tail from a weight. So our models and checkpoints carry
// the SHA-256 of all else that they hold, as the metadata "sha256".

#include "nn/safetensors.h"

namespace wattsplit::inline models {

Safetensors with_checksum(Safetensors file);

/// Throws InputError if the file has a checksum, and its content does not match it.
void verify_checksum(const Safetensors& file);

}  // namespace wattsplit::inline models
