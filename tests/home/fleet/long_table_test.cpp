#include "home/fleet/long_table.h"

#include <gtest/gtest.h>

#include <map>

#include "support/random.h"
#include "tests/helpers.h"

namespace wattsplit::home {
namespace {

TEST(LongTable, GivesEachHomeItsRowsHoweverLittleIsHeld) {
  const ScratchFolder folder;
  Random random(1);
  std::string text = "time,id,W\n";
  std::map<std::string, LongTable::Part> expected;
  for (uint32_t line = 2; line < 3000; ++line) {
    const std::string id = std::to_string(random.below(7));
    const std::string watts = line % 50 == 0 ? "\"1,5\"" : std::to_string(line);
    text += fmt::format("{},{},{}\n", 60 * line, id, watts);
    LongTable::Part& part = expected.try_emplace(id, LongTable::Part{"time,W\n", {1}}).first->second;
    part.text += fmt::format("{},{}\n", 60 * line, watts);
    part.lines.push_back(line);
  }

  const LongTable table(folder.write("all.csv", text), "ID");
  for (const std::size_t most_held : {100, 5000, 1 << 20}) {
    const std::vector<Json> jobs = table.sort_into(folder.path() / "scratch", [](std::size_t) {}, most_held);
    ASSERT_EQ(jobs.size(), expected.size());
    for (const Json& job : jobs) {
      const LongTable::Part part = table.part_of(folder.path() / "scratch", job);
      EXPECT_EQ(part.text, expected.at(job.at("home")).text);
      EXPECT_EQ(part.lines, expected.at(job.at("home")).lines);
    }
  }
}

}  // namespace
}  // namespace wattsplit::home
