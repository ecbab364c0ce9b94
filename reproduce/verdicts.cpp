#include "reproduce/verdicts.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "reproduce/evidence.h"

namespace wattsplit::reproduce {
namespace {

Case judge_case(const Json& query, const Studies& studies) {
  Case result{query.at("label"), &studies.of(query)};
  if (!result.study->ready()) {
    result.remark = "There is no data.";
    return result;
  }
  const Evidence evidence = gather_evidence(studies, query);
  result.quantity = evidence.quantity;
  result.remark = evidence.remark;
  result.days = evidence.paired.weights.size();
  result.seeds = evidence.paired.differences.size();
  if (result.days == 0 || result.seeds == 0) {
    if (result.remark.empty()) result.remark = "No day has a result from both sides.";
    return result;
  }
  const Comparison difference = compare(evidence.paired);
  result.difference = difference;
  if (difference.high < 0) result.outcome = Outcome::holds;
  if (difference.low > 0) result.outcome = Outcome::does_not_hold;
  return result;
}

std::string signed_text(double value) {
  return fmt::format("{:+.{}f}", value,
                     std::abs(value) >= 100  ? 0
                     : std::abs(value) >= 10 ? 1
                     : std::abs(value) >= 1  ? 2
                                             : 3);
}

}  // namespace

std::string_view outcome_name(Outcome outcome) {
  return outcome == Outcome::holds ? "holds" : outcome == Outcome::does_not_hold ? "does not hold" : "cannot tell";
}

Outcome Verdict::outcome() const {
  if (std::ranges::count(cases, Outcome::does_not_hold, &Case::outcome) > 0) return Outcome::does_not_hold;
  return std::ranges::count(cases, Outcome::cannot_tell, &Case::outcome) > 0 ? Outcome::cannot_tell : Outcome::holds;
}

report::Finding Verdict::finding() const {
  Names tally;
  for (const Outcome kind : {Outcome::holds, Outcome::does_not_hold, Outcome::cannot_tell}) {
    if (const auto count = std::ranges::count(cases, kind, &Case::outcome); count > 0)
      tally.push_back(fmt::format("{} in {}", outcome_name(kind), count));
  }
  const bool stand_in = std::ranges::any_of(cases, [](const Case& one) { return one.study->is_stand_in(); });
  const Outcome overall = outcome();
  return {std::string(outcome_name(overall)),
          overall == Outcome::holds           ? report::Tone::good
          : overall == Outcome::does_not_hold ? report::Tone::bad
                                              : report::Tone::neutral,
          claim,
          fmt::format("{} of {} case{}{}.", title_of(fmt::to_string(fmt::join(tally, ", "))), cases.size(),
                      cases.size() > 1 ? "s" : "", stand_in ? ", on stand-in data" : "")};
}

Verdict judge(const Json& claim, const Studies& studies) {
  Verdict verdict{claim.at("claim")};
  for (const Json& one : claim.at("cases")) verdict.cases.push_back(judge_case(merged(claim, one), studies));
  return verdict;
}

report::Table verdict_table(std::span<const Verdict> verdicts) {
  report::Table table{
      "The evidence for each claim",
      {{"Claim", "Case", "Verdict", "Data", "Difference in", "Mean", "95% from", "95% to", "Days", "Seeds"}},
      5,
      {"A negative difference is in the claim's favour. The interval is from a block bootstrap over days "
       "and the spread of paired seeds, or of surrogate weather series."}};
  for (const Verdict& verdict : verdicts) {
    for (const Case& one : verdict.cases) {
      Names& row = table.rows.emplace_back(Names{verdict.claim, one.label, std::string(outcome_name(one.outcome)),
                                                 !one.study->ready()        ? "none"
                                                 : one.study->is_stand_in() ? "stand-in"
                                                                            : "paper's",
                                                 one.quantity});
      if (const auto& difference = one.difference) {
        row.insert(row.end(),
                   {signed_text(difference->mean), signed_text(difference->low), signed_text(difference->high),
                    one.days > 1 ? std::to_string(one.days) : "", one.seeds > 1 ? std::to_string(one.seeds) : ""});
      }
      row.resize(table.rows[0].size());
      const std::string note = fmt::format("{}: {}", one.label.substr(0, one.label.find(", against")), one.remark);
      if (!one.remark.empty() && std::ranges::count(table.notes, note) == 0) table.notes.push_back(note);
    }
  }
  return table;
}

}  // namespace wattsplit::reproduce
