#include "report/page.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "report/thinning.h"
#include "support/random.h"

namespace wattsplit::report {
namespace {

using testing::HasSubstr;
using testing::Not;

TEST(Thinning, EveryStretchKeepsItsExtremesAndItsGapsNearby) {
  Random random(0);
  for (int round = 0; round < 300; ++round) {
    std::vector<float> values(1 + random.below(600));
    const double gaps = random.below(3) == 0 ? 0 : std::pow(random.uniform(), 3);
    for (float& value : values) value = random.uniform() < gaps ? NAN : static_cast<float>(random.normal());
    const std::size_t most = 6 + random.below(100), stride = thinning_stride(values.size(), most);
    const std::vector<float> kept = thin(values, stride);
    ASSERT_LE(kept.size(), most);
    ASSERT_LT((kept.size() - 1) * stride, values.size());
    const auto near = [&](std::size_t a, std::size_t b) { return std::max(a, b) - std::min(a, b) < 6 * stride; };
    for (std::size_t n = 0; n < values.size(); ++n) {
      bool above = false, below = false, gap = false;
      for (std::size_t k = 0; k < kept.size(); ++k) {
        if (near(n, k * stride))
          above |= kept[k] >= values[n], below |= kept[k] <= values[n], gap |= std::isnan(kept[k]);
      }
      ASSERT_TRUE(std::isnan(values[n]) ? gap : above && below) << "round " << round << ", point " << n;
    }
    for (std::size_t k = 0; k < kept.size(); ++k) {  // Nothing is made up.
      bool found = false;
      for (std::size_t n = 0; n < values.size(); ++n)
        found |= near(n, k * stride) && (values[n] == kept[k] || (std::isnan(values[n]) && std::isnan(kept[k])));
      ASSERT_TRUE(found) << "round " << round << ", kept point " << k;
    }
  }
}

Figure noise(int series, int points) {
  Random random(1);
  Chart chart;
  for (int n = 0; n < points; ++n) chart.x.push_back(n);
  chart.series.resize(series, {"noise", std::vector<float>(points)});
  for (Series& one : chart.series) std::ranges::generate(one.values, [&] { return 1e-7 * random.normal(); });
  return {.panels = {chart}};
}

TEST(Page, ALongRecordIsThinnedToFitAndKeepsItsPeak) {
  Figure figure = noise(12, 200'000);
  figure.panels[0].series[5].values[123'457] = 98765;
  Page page("", "");
  page.add(std::move(figure));
  const std::string html = page.html();
  EXPECT_LT(html.size(), 5'000'000);
  EXPECT_GT(html.size(), 3'000'000);
  EXPECT_NE(html.find(",98765,"), std::string::npos);
}

TEST(Page, WhatThinningCannotFitIsLeftOutWithANotice) {
  Page page("", "");
  page.add(noise(2000, 300));
  page.paragraph("This stays.");
  const std::string html = page.html();
  ASSERT_LT(html.size(), 5'000'000);
  EXPECT_THAT(html, testing::AllOf(HasSubstr("left out"), HasSubstr("This stays.")));
}

TEST(Page, NoTextCanEndItsScriptElement) {
  const std::string text = "</script><!--x{style}\xff";
  Page page(text, text);
  page.section(text);
  page.facts({{text, text}});
  page.add(Table{text, {{text}}, 1, {text}});
  page.add(Figure{text, text, text, {{text, Chart::Axis::category, text, text, text, {}, {text}, {{text, {1}}}}}});
  EXPECT_THAT(page.html(), testing::AllOf(Not(HasSubstr("<!--x")), HasSubstr("\\u003c!--x{style}\uFFFD")));
}

TEST(Page, RefusesASeriesOfTheWrongLength) {
  EXPECT_THROW(Page("", "").add(Figure{.panels = {{.x = {1, 2}, .series = {{"a", {1}}}}}}), std::invalid_argument);
}

}  // namespace
}  // namespace wattsplit::report
