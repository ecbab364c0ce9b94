#include "tests/ptx/assembly.h"

#include <algorithm>
#include <cstring>
#include <ranges>
#include <span>
#include <stdexcept>
#include <utility>

namespace wattsplit::ptx {
namespace {

/// Words, and single marks. Comments and commas are dropped, and a line of the source becomes ".loc FILE LINE ;".
std::vector<std::string> tokens_of(std::string_view text) {
  std::vector<std::string> tokens;
  for (const auto whole_line : std::views::split(text, '\n')) {
    std::string_view line(whole_line);
    line = line.substr(0, line.find("//"));
    const std::size_t first = tokens.size();
    while (!line.empty()) {
      const std::size_t length = std::max<std::size_t>(1, line.find_first_of(" \t,;(){}[]<>|+@!=\""));
      if (std::strchr(" \t,\"+=", line[0]) == nullptr) tokens.emplace_back(line.substr(0, length));
      line.remove_prefix(std::min(length, line.size()));
    }
    if (tokens.size() > first && tokens[first] == ".loc") tokens.resize(first + 3), tokens.emplace_back(";");
  }
  return tokens;
}

bool is_type(const std::string& word) {
  return word == "pred" || (word.size() > 1 && std::strchr("bsuf", word[0]) != nullptr && std::isdigit(word[1]) != 0);
}

/// Of ".param .align 4 .b8 name [ 16 ]" and its like: the name, and its size.
std::pair<std::string, int> variable_of(const std::vector<std::string>& words) {
  const auto type = std::ranges::find_if(words, [](const std::string& word) { return is_type(word.substr(1)); });
  return {type[1], std::stoi(type->substr(2)) / 8 * (words.back() == "]" ? std::stoi(words.end()[-2]) : 1)};
}

}  // namespace

bool Instruction::has(std::string_view word) const { return std::ranges::contains(words, word); }

Module::Module(const std::string& text) {
  const std::vector<std::string> tokens = tokens_of(text);
  for (auto token = tokens.begin(); token != tokens.end(); ++token) {
    if (*token == ".target") generation_ = std::stoi(token[1].substr(3));
    if (*token == ".file") files_[token[1]] = token[2].substr(token[2].rfind('/') + 1);
    if (*token != ".entry" && *token != ".func") continue;
    Function function;
    std::string name;
    for (bool in_list = false; *++token != "{" && *token != ";";) {
      if (*token == "(" || *token == ")") {
        in_list = *token == "(";
      } else if (in_list) {
        (*token == ".param" ? function.parameters.emplace_back() : function.parameters.back()).push_back(*token);
      } else if (name.empty()) {
        name = *token;
      }
    }
    // A brace that begins a statement opens or closes a scope, and any other is around a vector.
    Statement statement;
    for (int depth = *token == "{" ? 1 : 0; depth > 0;) {
      const bool scope = statement.empty() && (token[1] == "{" || token[1] == "}");
      if (*++token != ";") statement.push_back(*token);
      if (scope) depth += *token == "{" ? 1 : -1;
      if (depth > 0 && (scope || *token == ";" || token->ends_with(':')) && !statement.empty())
        function.body.push_back(std::exchange(statement, {}));
    }
    if (!function.body.empty()) functions_[name] = std::move(function);
  }
}

class Assembler {
 public:
  using Statement = Module::Statement;
  /// From a name to its register. Inline assembly opens a scope, whose registers hide the outer ones of the same name.
  using Scope = std::map<std::string, int>;

  explicit Assembler(const Module& module) : module_(&module) {}

  Assembly kernel(const std::string& name) {
    const Module::Function& function = module_->functions_.at(name);
    Scope arguments;
    reserve(function.parameters.at(0), arguments);
    result_.argument_bytes = variable_of(function.parameters[0]).second;
    write_out(function, arguments);
    result_.code.push_back({.name = "exit", .text = "the kernel's end"});
    return std::move(result_);
  }

 private:
  int constant(uint64_t value) {
    const auto [entry, is_new] = result_.constants.emplace(value, result_.registers);
    result_.registers += is_new ? 1 : 0;
    return entry->second;
  }

  void reserve(const Statement& declaration, Scope& scope) {
    const auto [name, bytes] = variable_of(declaration);
    scope[name] = constant(result_.private_bytes);
    result_.private_bytes += (bytes + 15) / 16 * 16;
  }

  int operand(const std::string& word, std::vector<Scope>& scopes) {
    for (Scope& scope : std::views::reverse(scopes)) {
      if (scope.contains(word)) return scope[word];
    }
    if (word[0] == '%') {
      const auto [entry, is_new] = (word.contains('.') ? result_.specials : scopes[0]).emplace(word, result_.registers);
      result_.registers += is_new ? 1 : 0;
      return entry->second;
    }
    if (word.starts_with("0f") || word.starts_with("0d")) return constant(std::stoull(word.substr(2), nullptr, 16));
    if (word[0] == '-' || std::isdigit(word[0]) != 0) return constant(std::stoull(word, nullptr, 0));
    if (word.starts_with("__cudart"))
      return constant(0);                               // A table for the cosines of huge angles, which we never take.
    if (word.ends_with("memoryE")) return constant(0);  // Our one array of shared memory.
    throw std::runtime_error("PTX: what is " + word + "?");
  }

  void call(const Statement& words, const Scope& callers) {
    const auto is_function = [&](const std::string& word) { return module_->functions_.contains(word); };
    const Module::Function& function = module_->functions_.at(*std::ranges::find_if(words, is_function));
    Scope arguments;
    for (std::size_t n = 0; const std::string& word : words) {
      if (callers.contains(word)) arguments[variable_of(function.parameters.at(n++)).first] = callers.at(word);
    }
    write_out(function, arguments);
  }

  /// Returns the label that it branches to, if any.
  std::string add_instruction(std::span<const std::string> words, std::vector<Scope>& scopes) {
    Instruction& instruction = result_.code.emplace_back(Instruction{.text = place_});
    for (const std::string& word : words) instruction.text += " " + word;
    if (words[0] == "@") {
      instruction.guard_negated = words[1] == "!";
      words = words.subspan(instruction.guard_negated ? 2 : 1);
      instruction.guard = operand(words[0], scopes);
      words = words.subspan(1);
    }
    for (const auto part : std::views::split(words[0], '.')) {
      const std::string word(std::from_range, part);
      (instruction.name.empty() ? instruction.name : instruction.words.emplace_back()) = word;
      if (is_type(word)) instruction.types.push_back({word[0], word == "pred" ? 1 : std::stoi(word.substr(1))});
    }
    if (instruction.name == "bra") return words[1];
    if (instruction.name == "ret") return instruction.name = "bra", "the end";
    for (std::size_t n = 1; n < words.size(); ++n) {
      if (words[n] == "]" && words[n - 2] == "[") instruction.operands.push_back(constant(0));
      if (std::strchr("[]{}|", words[n][0]) == nullptr) instruction.operands.push_back(operand(words[n], scopes));
    }
    return "";
  }

  void write_out(const Module::Function& function, const Scope& arguments) {
    std::vector scopes{arguments};
    std::map<std::string, int> labels;
    std::map<std::size_t, std::string> branches;
    for (const Statement& words : function.body) {
      const std::string& first = words[0];
      if (first == "{" || first == "}") {
        scopes.resize(first == "{" ? scopes.size() + 1 : scopes.size() - 1);
      } else if (first.ends_with(':')) {
        labels[first.substr(0, first.size() - 1)] = static_cast<int>(result_.code.size());
      } else if (first == ".loc") {
        place_ = module_->files_.at(words[1]) + ":" + words[2] + ":";
      } else if (first == ".param" || first == ".local") {
        reserve(words, scopes.back());
      } else if (first == ".reg" && words.back() != ">") {  // The numbered ones are made as they are met.
        for (const std::string& name : words | std::views::drop(2)) scopes.back()[name] = result_.registers++;
      } else if (first.starts_with("call")) {
        call(words, scopes.back());
      } else if (first[0] != '.') {
        const std::string label = add_instruction(words, scopes);
        if (!label.empty()) branches[result_.code.size() - 1] = label;
      }
    }
    labels["the end"] = static_cast<int>(result_.code.size());
    for (const auto& [index, label] : branches) result_.code[index].target = labels.at(label);
  }

  const Module* module_;
  Assembly result_;
  std::string place_;
};

Assembly Module::assemble(const std::string& kernel) const { return Assembler(*this).kernel(kernel); }

}  // namespace wattsplit::ptx
