#include <algorithm>

#include "data/containers/containers.h"
#include "data/formats/formats.h"
#include "data/formats/houses.h"
#include "data/table/memory_table.h"
#include "data/table/records.h"
#include "data/table/remarks.h"
#include "data/table/text.h"
#include "support/error.h"

namespace wattsplit::inline data {
namespace {

namespace fs = std::filesystem;
using Paths = std::vector<fs::path>;

constexpr std::size_t kRoomForText = 64 << 20;
constexpr std::string_view kHdf5Signature = "\x89HDF";

/// Those whose names, in lower case, pass the test.
template <class Test>
Paths named(Paths files, Test test) {
  std::erase_if(files, [&](const fs::path& file) { return !test(lower_case(file.filename().string())); });
  return files;
}

/// Of the files that belong to numbered houses, the one of the source's house.
fs::path file_of_house(const Source& source, const Paths& files) {
  std::map<int, fs::path> by_house;
  std::set<int> houses;
  for (const fs::path& file : files) {
    const int house = number_after(fs::absolute(file).string(), "house").value_or(source.house.value_or(1));
    if (!by_house.emplace(house, file).second) {
      throw InputError("{} and {} are of the same house; name only one", by_house[house].string(), file.string());
    }
    houses.insert(house);
  }
  return by_house.at(choose_house(source, houses));
}

/// Which of the files in a folder or an archive hold the readings.
Paths tables_among(const Source& source, const Paths& files) {
  const Paths ampds = named(files, [](const std::string& name) { return name.starts_with("electricity_p."); });
  if (!ampds.empty()) return {ampds[0]};
  Paths tables = named(files, [](const std::string& name) { return name.find(".csv") != std::string::npos; });
  const Paths refit = named(tables, [&](const std::string& name) {
    return number_after(name, source.dataset == Dataset::refit ? "house" : "clean_house").has_value();
  });
  if (!refit.empty()) return {file_of_house(source, refit)};
  if (!tables.empty()) return tables;
  const Paths others = named(files, [](const std::string& name) {
    return name.ends_with(".xlsx") || name.ends_with(".xml") || name.ends_with(".json") || name.ends_with(".jsonl") ||
           name.ends_with(".psv");
  });
  return others.empty() ? files : others;
}

/// A file's table, which may have had to be rewritten as plain text.
struct Unpacked {
  Source source;
  std::string_view top;  ///< Its first lines.
  std::string format = "table";
  std::shared_ptr<const std::string> text;
  std::string title;  ///< What the container says of the table.

  /// Says whether there was a text.
  bool take(std::optional<std::string> rewritten, const char* its_format = nullptr) {
    if (!rewritten) return false;
    text = std::make_shared<const std::string>(std::move(*rewritten));
    if (its_format != nullptr) format = its_format;
    source.lines = Lines{*text};
    top = std::string_view(*text).substr(0, text->rfind('\n', kTopBytes) + 1);
    return true;
  }
};

void refuse_known_binary(const Source& source, std::string_view top) {
  if (top.starts_with("PAR1")) {
    throw InputError(
        "{}: this is Parquet, which the command does not read; use wattsplit.read() in Python, with pyarrow, or save "
        "it as CSV",
        source.file.string());
  }
  if (top.starts_with("\xD0\xCF\x11\xE0"))
    throw InputError("{}: this is an old .xls workbook, or one with a password; save it as .xlsx or as CSV",
                     source.file.string());
  if (top.starts_with("%PDF"))
    throw InputError("{}: this is a PDF; ask the provider for the readings as CSV", source.file.string());
}

void unpack_container(Unpacked& table, bool is_a_workbook) {
  const Source& source = table.source;
  refuse_known_binary(source, table.top);
  if (is_a_workbook) {
    table.take(workbook_as_csv(source, table.title), "workbook");
  } else if (is_xml(table.top)) {
    table.take(green_button_as_csv(source.file), "Green Button");
  } else if (is_json(table.top)) {
    table.take(json_as_csv(source.file, table.top), "JSON");
  }
  table.take(unsplit_table_as_csv(source, table.top));
  table.take(nem12_as_csv(source, table.top), "NEM12");
  table.take(wide_table_as_csv(source, table.top), "table with times across");
}

/// `top` is the file's first lines, and `room` the memory that it may take.
std::unique_ptr<Recording> open_file(const Source& source, std::string_view top, std::size_t room,
                                     bool is_a_workbook = false) {
  if (top.starts_with(kHdf5Signature) || source.dataset == Dataset::nilmtk) return open_nilmtk(source);
  const bool is_stream = source.lines && !source.lines->is_whole_file;
  Unpacked table{source, top};
  if (!is_stream) unpack_container(table, is_a_workbook);
  if (RecordReader first(source.file, ' ', table.top);
      !table.text && !top.empty() && is_digit(top[0]) && first.next()) {
    if (auto file = open_isd_lite(source, first.cells())) return file;
    if (auto file = open_channel_file(source, first.cells())) return file;
  }
  Layout layout = find_layout(source.file, table.top, source.time);
  if (!is_stream && table.take(stacked_tables_as_csv(table.source, table.top, layout))) {
    Layout::Rows title = std::move(layout.title);
    (layout = find_layout(source.file, table.top, source.time)).title = std::move(title);
  }
  auto file = std::make_unique<TableFile>(table.source, std::move(layout));
  file->room = room;
  file->format = table.format;
  if (table.text) file->hold(table.text);
  heed_columns(*file);
  if (!table.title.empty()) file->layout.title.push_back({table.title});
  if (adapt_dataset(*file)) return file;
  if (source.dataset || source.house) {
    throw InputError("{}: these are not the headers of {}; check the file, or leave {} and {} out", file->place,
                     source.dataset ? dataset_name(*source.dataset) : "a data set with houses",
                     source.setting("dataset"), source.setting("house"));
  }
  if (!adapt_weather(*file)) adapt_meter_export(*file, table.top);
  return file;
}

}  // namespace

std::unique_ptr<TableFile> open_headerless(Source source, std::vector<std::string> headers) {
  Layout layout{.separator = ' ', .header_line = 1, .first_data_line = 1, .headers = std::move(headers)};
  layout.units.resize(layout.headers.size());
  layout.contents.resize(layout.headers.size(), Content::numbers);
  source.decimal = DecimalMark::point;
  auto file = std::make_unique<TableFile>(std::move(source), std::move(layout));
  file->stamp_zone = "UTC";
  return file;
}

std::string_view advice_to_part(const Source& source) {
  return source.wording == Wording::keys ? "give each kind of file a source of its own"
                                         : "read each kind of file by itself";
}

Recordings open_recordings(const Source& source) {
  if (source.opened) return {source.opened};
  if (source.memory) return {open_memory_table(source)};
  if (source.lines) {
    const std::string_view text = source.lines->text;
    const bool is_long = source.lines->is_whole_file && text.size() > kTopBytes;
    return {open_file(source, is_long ? text.substr(0, text.rfind('\n', kTopBytes) + 1) : text, 0)};
  }
  const auto is_labels = [](const std::string& name) { return name.ends_with("labels.dat"); };
  if (const auto top =
          is_labels(lower_case(source.file.string())) ? std::nullopt : read_top_of_single_file(source.file, kTopBytes))
    return {open_file(source, *top, kRoomForText)};
  const Paths files = find_files(source.file);
  Recordings recordings;
  const Paths labels = named(files, is_labels);
  if (!labels.empty()) {
    const fs::path chosen = file_of_house(source, labels);
    const fs::path folder = fs::absolute(chosen).parent_path();
    recordings.push_back(open_channel_folder(source, chosen, files.size() > 1 ? files : find_files(folder)));
    return recordings;
  }
  for (const fs::path& file : files.size() > 1 ? tables_among(source, files) : files) {
    Source one = source;
    one.file = file;
    const bool is_a_workbook = is_workbook(file);
    recordings.push_back(
        open_file(one, is_a_workbook ? "" : read_top(file, kTopBytes), kRoomForText / files.size(), is_a_workbook));
    if (recordings.back()->shares_times != recordings[0]->shares_times) {
      throw InputError("{} and {} have different layouts; {}", recordings[0]->place, recordings.back()->place,
                       advice_to_part(source));
    }
  }
  return recordings;
}

}  // namespace wattsplit::inline data
