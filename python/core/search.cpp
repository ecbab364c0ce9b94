// GP-UCB over ranges that are written as in a spec.

#include "experiments/tune/search_space.h"
#include "models/schema.h"
#include "python/core/crossing.h"

namespace wattsplit::python {
namespace {

/// Points are JSON objects, from each range's name to its value.
class NamedSearch {
 public:
  NamedSearch(const std::string& ranges, const std::string& tune)
      : space_("", parse_json(ranges)),
        search_(space_.space(), experiments::search_settings(complete(parse_json(tune), "tune"))) {}

  std::optional<std::string> ask() {
    const std::lock_guard lock(mutex_);
    const std::optional<bayesopt::Point> point = search_.ask();
    return point ? std::optional(json_text(space_.params_of(*point))) : std::nullopt;
  }

  void tell(const std::string& params, double score) {
    const std::lock_guard lock(mutex_);
    in_context("the point", [&] { search_.tell(space_.point_of(parse_json(params)), score); });
  }

 private:
  experiments::SearchSpace space_;
  bayesopt::Search search_;
  std::mutex mutex_;
};

}  // namespace

void bind_search(nb::module_& module) {
  nb::class_<NamedSearch>(module, "Search")
      .def(nb::init<const std::string&, const std::string&>())
      .def("ask", &NamedSearch::ask, Released())
      .def("tell", &NamedSearch::tell, Released());
}

}  // namespace wattsplit::python
