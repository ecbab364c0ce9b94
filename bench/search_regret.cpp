// The C++ half of the search benchmark; search_regret.py drives it. It answers each line of JSON on standard input with
// a line on standard output, so that Optuna is scored by the very functions that score us.
//
//   {"do": "describe"}                                                      each problem's dimensions
//   {"do": "score", "problem": P, "seed": S, "trial": T, "point": [...]}    that trial's [score, regret]
//   {"do": "search", "problem": P, "seed": S, "method": M, "trials": N}     [score, regret] of each trial
//   {"do": "time", "dimensions": D, "observations": N, "seed": S}           CPU seconds of the next proposal

#include <algorithm>
#include <ctime>
#include <iostream>
#include <map>
#include <nlohmann/json.hpp>
#include <string>

#include "bayesopt/search.h"
#include "bench/search_regret_problems.h"
#include "support/error.h"

namespace wattsplit::bayesopt {
namespace {

using Json = nlohmann::ordered_json;

Json describe() {
  Json description;
  for (const Problem& problem : problems()) {
    for (const Dimension& dimension : problem.space.dimensions()) {
      Json& range = description[problem.name][dimension.name()];
      range = {{"low", dimension.from_unit(0)}, {"high", dimension.from_unit(1)}};
      if (!dimension.is_continuous()) range["levels"] = dimension.levels();
    }
  }
  return description;
}

Problem problem_named(const std::string& name) {
  for (const Problem& problem : problems()) {
    if (problem.name == name) return problem;
  }
  throw InputError("there is no problem called {}", name);
}

Json outcome(const Problem& problem, const Point& point, uint64_t seed, int trial) {
  return {problem.score(point, seed, trial), problem.regret(point)};
}

Json run_search(const Problem& problem, const std::string& method, uint64_t seed, int trials) {
  const std::map<std::string, Method> methods{
      {"gp_ucb", Method::gp_ucb}, {"kerastuner", Method::kerastuner}, {"random", Method::random}};
  Search search(problem.space, {.method = methods.at(method), .seed = seed});
  Json outcomes;
  for (int trial = 0; trial < trials; ++trial) {
    const Point point = search.ask().value();
    outcomes.push_back(outcome(problem, point, seed, trial));
    search.tell(point, outcomes.back()[0]);
  }
  return outcomes;
}

/// The observations are random points of a noisy bowl. Every other dimension is stepped, which costs the most.
double time_proposal(int dimensions, int observations, uint64_t seed) {
  std::vector<Dimension> sides = unit_cube(dimensions).dimensions();
  for (int j = 0; j < dimensions; j += 2) sides[j] = Dimension::stepped(sides[j].name(), 0, 1, 0.1);
  Search source(Space(sides), {.method = Method::random, .seed = seed});
  Search search(Space(sides), {.seed = seed});
  Random random(~seed);
  for (int trial = 0; trial < observations; ++trial) {
    const Point point = source.ask().value();
    double score = 0.03 * random.normal();
    for (int j = 0; j < dimensions; ++j) score += square(point[j] - 0.3) / (j + 1);
    search.tell(point, score);
  }
  const std::clock_t start = std::clock();
  search.ask();
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

Json answer(const Json& request) {
  const std::string task = request.at("do");
  if (task == "describe") return describe();
  const uint64_t seed = request.at("seed");
  if (task == "time") return time_proposal(request.at("dimensions"), request.at("observations"), seed);
  const Problem problem = problem_named(request.at("problem"));
  if (task == "search") return run_search(problem, request.at("method"), seed, request.at("trials"));
  if (task == "score") return outcome(problem, problem.space.checked(request.at("point")), seed, request.at("trial"));
  throw InputError("there is no task called {}", task);
}

}  // namespace
}  // namespace wattsplit::bayesopt

int main() try {
  for (std::string line; std::getline(std::cin, line);) {
    std::cout << wattsplit::bayesopt::answer(nlohmann::ordered_json::parse(line)) << '\n' << std::flush;
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
