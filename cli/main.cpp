#include "cli/program.h"

int main(int argc, char** argv) { return wattsplit::cli::run_program(argc, argv); }
