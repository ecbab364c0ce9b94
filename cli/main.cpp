#include "cli/program.h"

int main(int argc, char** argv) { return wattsplit::run_program(argc, argv); }
