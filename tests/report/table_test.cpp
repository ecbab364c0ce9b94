#include "report/table.h"

#include <gmock/gmock.h>

#include <cmath>

#include "report/chart.h"

namespace wattsplit::report {
namespace {

using testing::HasSubstr;

TEST(Csv, NumbersStayNumbersAndFormulasBecomeText) {
  const Table table{"", {{"-1.5", "+2", "−3e-2", "=1+1", "-1+1", "+1 ± 2", "@a", "-inf", "a,\"b\"", "-"}, {"short"}}};
  EXPECT_EQ(to_csv(table), "-1.5,+2,-3e-2,'=1+1,'-1+1,'+1 ± 2,'@a,'-inf,\"a,\"\"b\"\"\",'-\nshort,,,,,,,,,\n");
}

TEST(Csv, AFigureHasEveryPoint) {
  const Chart times{.title = "=a",
                    .axis = Chart::Axis::time,
                    .y_label = "W",
                    .right_label = "°C",
                    .x = {86400, 86460},
                    .series = {{"s", {0.1F, NAN}}, {"t", {-2, 3}, Series::Style::line, true}},
                    .utc_offset = 3600};
  const Chart bars{.axis = Chart::Axis::category, .categories = {"@b"}, .series = {{"+c", {7}}}};
  EXPECT_EQ(to_csv(Figure{.panels = {times, bars}}),
            "panel,series,x,value,unit\n"
            "'=a,s,1970-01-02T00:00:00Z,0.1,W\n'=a,s,1970-01-02T00:01:00Z,,W\n"
            "'=a,t,1970-01-02T00:00:00Z,-2,°C\n'=a,t,1970-01-02T00:01:00Z,3,°C\n"
            ",'+c,'@b,7,\n");
}

TEST(Markdown, TextStaysText) {
  const Table table{"A *title*", {{"heat_pump", "_b_"}, {"<b>|\n[x](y)", "1 ± 2"}}, 1, {"- one", "1. two", "3.5 W"}};
  EXPECT_EQ(to_markdown(table), R"(**A \*title\***

| heat_pump | \_b\_ |
|---|--:|
| \<b\>\| \[x\](y) | 1 ± 2 |

\- one

1\. two

3.5 W
)");
}

TEST(Latex, TextStaysTextAndSymbolsAreSet) {
  const std::string text =
      to_latex({"50% & more", {{"a_b", "R²", "°C"}, {"[\\input{x}", "-1 ± 2", "−3"}}, 1, {"#1 ~$5\n\n--out"}});
  for (const char* part :
       {R"(\caption{50\% \& more})", "{lrr}\n\\toprule\na\\_b & R$^2$ & $^\\circ$C \\\\\n\\midrule\n",
        R"({[}\textbackslash{}input\{x\} & $-$1 $\pm$ 2 & $-$3 \\)", R"(\#1 \textasciitilde{}\$5  -{}-{}out)"}) {
    EXPECT_THAT(text, HasSubstr(part));
  }
}

}  // namespace
}  // namespace wattsplit::report
