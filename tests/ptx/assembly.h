#pragma once

// Reads the PTX that nvcc wrote for our kernels. It knows the small part of the language that they use, and throws on
// the rest.

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace wattsplit::ptx {

/// Such as "s32": the letter, and the number of bits.
struct Type {
  char kind = 'b';
  int bits = 64;
};

struct Instruction {
  std::string name;                ///< Such as "ld".
  std::vector<std::string> words;  ///< What follows it, such as "shared", "v4" and "f32".
  std::vector<Type> types;         ///< Those of the words that are types.
  /// Registers, in the order written, with a vector's side by side. A constant or an address is a register too, one
  /// that is set before the kernel starts, and [base + offset] is two.
  std::vector<int> operands;
  int guard = -1;
  bool guard_negated = false;
  int target = -1;   ///< Of a branch.
  std::string text;  ///< With the line of our source, for messages.

  bool has(std::string_view word) const;
};

/// A kernel, with the functions that it calls written out in place.
struct Assembly {
  std::vector<Instruction> code;
  int registers = 0;
  std::map<uint64_t, int> constants;
  std::map<std::string, int> specials;  ///< Such as %tid.x
  int argument_bytes = 0;
  int private_bytes = 0;  ///< Of each thread: the kernel's argument, and then its locals and its calls' parameters.
};

/// One file of PTX.
class Module {
 public:
  explicit Module(const std::string& text);

  int generation() const { return generation_; }
  bool has(const std::string& kernel) const { return functions_.contains(kernel); }
  Assembly assemble(const std::string& kernel) const;

 private:
  friend class Assembler;
  using Statement = std::vector<std::string>;
  struct Function {
    std::vector<Statement> parameters;  ///< The result comes first.
    std::vector<Statement> body;
  };

  int generation_ = 0;
  std::map<std::string, Function> functions_;
  std::map<std::string, std::string> files_;
};

}  // namespace wattsplit::ptx
