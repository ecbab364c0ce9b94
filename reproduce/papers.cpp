#include "reproduce/papers.h"

#include <map>

#include "support/files.h"

namespace wattsplit {

const std::map<std::string_view, std::string_view>& paper_files();

namespace reproduce {
namespace {

Json read_paper_file(const Paper& paper, const std::string& name) {
  const std::string file = fmt::format("{}/{}.json", paper.name(), name);
  if (!paper.folder) return parse_json(paper_files().at(file));
  const std::string text = read_file(*paper.folder / file, 4 << 20);
  return in_context((*paper.folder / file).string(), [&] { return parse_json(text); });
}

Json read_extended(const Paper& paper, const std::string& name, int depth) {
  Json own = read_paper_file(paper, name);
  if (!own.contains("extends")) return own;
  if (depth > 8) throw InputError("{}: extends: the experiments extend each other in a circle", name);
  Json base = read_extended(paper, own.at("extends"), depth + 1);
  base.merge_patch(own);
  return base;
}

}  // namespace

std::string Paper::name() const { return fmt::format("paper_{}", number); }

Json Paper::published() const { return read_paper_file(*this, "published"); }

Json Paper::experiment(const std::string& name) const { return read_extended(*this, name, 0); }

Json merged(Json outer, const Json& inner) {
  outer.update(inner);
  return outer;
}

}  // namespace reproduce
}  // namespace wattsplit
