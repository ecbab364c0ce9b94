#pragma once

// Shortens a long series so that its plot looks the same from afar.

#include <span>
#include <vector>

namespace wattsplit::report {

/// The least stride that leaves at most `most` of `count` points. `most` is 6 or more.
std::size_t thinning_stride(std::size_t count, std::size_t most);

/// Value n of the result stands at point n * stride, so all of a chart's series keep one axis. Each run of 3 * stride
/// values gives three, in the order in which they came: its least, its greatest, and a gap if it has one, or else its
/// last. The final run takes in what is left over. A stride of 1 changes nothing.
std::vector<float> thin(std::span<const float> values, std::size_t stride);

}  // namespace wattsplit::report
