#pragma once

namespace wattsplit::cli {

/// The `wattsplit` command, for main() and for the Python package. Returns the exit status.
int run_program(int argc, const char* const* argv);

}  // namespace wattsplit::cli
