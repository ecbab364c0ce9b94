#include "home/fleet/profiles.h"

#include <fmt/format.h>

#include "data/home/totals.h"
#include "home/breakdown/wording.h"
#include "home/fleet/home_files.h"
#include "home/fleet/long_table.h"

namespace wattsplit::home {
namespace {

namespace fs = std::filesystem;

constexpr std::array kLoadKeys = {"kwh", "low", "high", "present", "cost"};

/// The results are flat, under the summary's own headers.
Json profile_one(const ProfileFiles& files, const household::HouseholdModels& models, const BreakdownOptions& options,
                 Device& device, AtomicFile* steps) {
  const Frame frame = read_for_profile(files);
  const Breakdown breakdown(frame, models, options, {&device, 1});
  if (steps != nullptr) breakdown.write_steps([&](std::string_view text) { steps->write(text); });
  Totals totals;
  totals.add(frame, 0, frame.grid.rows());
  Names notes = frame.notes;
  notes.insert(notes.end(), breakdown.notes.begin(), breakdown.notes.end());
  const auto readings = std::ranges::count_if(frame.column("mains"), [](float watts) { return !std::isnan(watts); });
  Json results{{"from", format_time(frame.grid.time(frame.span_begin))},
               {"to", format_time(frame.grid.time(frame.span_end))},
               {"step_seconds", frame.grid.step},
               {"metered_days", static_cast<double>(readings * frame.grid.step) / kDay},
               {"imported_kwh", totals.imported_kwh},
               {"exported_kwh", totals.exported_kwh},
               {"consumed_kwh", breakdown.consumed_kwh},
               {"cost", breakdown.cost},
               {"notes", notes}};
  std::vector<LoadTotal> loads = breakdown.loads;
  if (breakdown.splitter().finding(household::kSolar).shows) loads.push_back(breakdown.solar);
  for (const LoadTotal& load : loads) {
    const Json figures = load_json(load);
    for (const char* key : kLoadKeys) results[fmt::format("{}_{}", load.name(), key)] = figures.at(key);
  }
  return results;
}

SummaryForm summary_form(bool priced) {
  Names headers{"from", "to", "step_seconds", "metered_days", "imported_kwh", "exported_kwh", "consumed_kwh"};
  if (priced) headers.emplace_back("cost");
  for (std::size_t part = 0; part < kParts; ++part) {
    for (const char* key : std::span(kLoadKeys).first(kLoadKeys.size() - (priced ? 0 : 1)))
      headers.push_back(fmt::format("{}_{}", part_name(part), key));
  }
  return {headers, [headers](const Json& results) {
            Names cells(headers.size());
            std::ranges::transform(headers, cells.begin(), [&](const std::string& header) {
              const Json value = results.value(header, Json());
              return value.is_number_float() ? fmt::format("{:.3f}", value.get<double>())
                     : value.is_string()     ? value.get<std::string>()
                     : value.is_null()       ? ""
                                             : value.dump();
            });
            return cells;
          }};
}

/// Removes the file when the work ends, however it does. After a kill, the next command overwrites it.
struct Scratch {
  fs::path file;
  bool is_ours = false;

  Scratch(const Scratch&) = delete;
  explicit Scratch(fs::path path) : file(std::move(path)) {}
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() {
    if (std::error_code ignored; is_ours) fs::remove(file, ignored);
  }
};

}  // namespace

std::optional<HomesTally> profile_homes(const household::HouseholdModels& models, const ProfilesRequest& request,
                                        const Session& session) {
  const ProfileFiles& each = request.each;
  const bool is_table = request.homes.empty();
  const std::vector<fs::path> shared = each.weather ? std::vector{each.weather->file} : std::vector<fs::path>();
  FleetWork fleet{.out = request.out,
                  .identity = {{"profile", models.checksum()},
                               {"id", request.id},
                               {"settings", nlohmann::json(request.settings)},  // In order of name.
                               {"without", request.options.without.to_ulong()},
                               {"price", request.options.price ? Json(*request.options.price) : Json()}},
                  .with_steps = request.with_steps,
                  .summary = summary_form(request.options.price.has_value())};
  if (!is_table) {
    fleet.identity["homes"] = fs::weakly_canonical(fs::absolute(request.homes)).string();
    fleet.list = [jobs = jobs_for_folder(request.homes, shared, request.out)] { return jobs; };
    fleet.work = [&](const Json& job, Device& device, AtomicFile* steps) {
      ProfileFiles files = each;
      files.take(files_of_home(request.homes / job.at("entry").get<std::string>()));
      return profile_one(files, models, request.options, device, steps);
    };
    return work_through(fleet, session);
  }

  const LongTable table(each.meter.file, request.id);
  const std::string name = each.meter.file.string(), weather_stamp = shared.empty() ? "" : stamp_of(shared[0], {});
  Scratch scratch(request.out / "rows.tmp");
  fleet.list = [&] {
    scratch.is_ours = true;
    std::vector<Json> jobs = table.sort_into(scratch.file, [&](std::size_t rows) {
      if (session.interrupted) throw jobs::Interrupted();
      session.console.progress("sorting", 0, -1, fmt::format("{} rows", rows));
    });
    session.console.finish("sorting");
    for (Json& job : jobs) job["stamp"] = job.value("stamp", "").append(weather_stamp);
    return jobs;
  };
  fleet.work = [&](const Json& job, Device& device, AtomicFile* steps) {
    const LongTable::Part part = table.part_of(scratch.file, job);
    ProfileFiles files = each;
    files.meter.lines = Lines{.text = part.text, .is_whole_file = true};
    try {
      Json results = profile_one(files, models, request.options, device, steps);
      for (Json& note : results.at("notes")) note = part.relocate(note, name);
      return results;
    } catch (const InputError& error) {
      throw InputError("{}", part.relocate(error.what(), name));
    }
  };
  return work_through(fleet, session);
}

}  // namespace wattsplit::home
