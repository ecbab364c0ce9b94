// UK-DALE and REDD: a folder for each house, with labels.dat ("5 refrigerator") and a channel_5.dat of "unix watts".

#include <algorithm>

#include "data/formats/formats.h"
#include "data/formats/houses.h"
#include "data/table/numbers.h"
#include "data/table/records.h"
#include "data/table/text.h"
#include "support/error.h"

namespace wattsplit::inline data {
namespace {

namespace fs = std::filesystem;

constexpr Seconds kLongestDropout = 2 * kMinute;
constexpr std::size_t kMaxChannels = 1000;

/// UK-DALE's mains.dat, from a sound card at 1 s, has three values a row. Every other file has one.
std::unique_ptr<TableFile> open_dat(const Source& source, bool is_sound_card) {
  auto file = is_sound_card ? open_headerless(source, {"time", "mains_active", "mains_apparent", "mains_voltage"})
                            : open_headerless(source, {"time", "power"});
  file->format = "UK-DALE or REDD channel";
  for (Channel& channel : file->channels) {
    if (is_electric(channel.measure)) channel.unit = Unit::w;
    channel.max_gap = kLongestDropout;
  }
  return file;
}

class ChannelFolder : public Recording {
 public:
  ChannelFolder(Source source, const fs::path& labels, const std::vector<fs::path>& files)
      : source_(std::move(source)) {
    place = labels.string();
    const std::vector<int> numbers = read_labels(labels);
    name_by_labels(channels, numbers);
    const bool is_redd = source_.dataset ? source_.dataset == Dataset::redd : channels[0].label == "mains";
    format = is_redd ? "REDD" : "UK-DALE";
    local_zone = is_redd ? "America/New_York" : "Europe/London";

    const auto beside_labels = [&](const std::string& name) {
      const fs::path wanted = fs::absolute(labels).parent_path() / name;
      const auto found = std::ranges::find(files, wanted, [](const fs::path& file) { return fs::absolute(file); });
      return found == files.end() ? fs::path() : *found;
    };
    // Current clamps, which cannot see the phase, measured the mains and four circuits of UK-DALE's house 1.
    const bool has_clamps = !is_redd && number_after(fs::absolute(labels).string(), "house") == 1;
    for (std::size_t i = 0; i < numbers.size(); ++i) {
      const bool clamped = has_clamps && std::set{2, 3, 8, 25}.contains(numbers[i]);
      if (clamped || usual_name(channels[i].label) == "mains") channels[i].measure = Measure::apparent;
      files_.push_back(beside_labels(fmt::format("channel_{}.dat", numbers[i])));
    }
    if (const fs::path mains = beside_labels("mains.dat"); !mains.empty()) {
      const auto sound_card = open_dat(source_, true);
      channels.insert(channels.end(), sound_card->channels.begin() + 1, sound_card->channels.end());
      files_.resize(channels.size(), mains);
    }
  }

  void read(std::span<const Wanted> wanted, const Zone& default_zone, RowBatches& batches,
            ReadLog& log) const override {
    std::vector<std::string> absent;
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      Source source = source_;
      source.file = files_[*find(wanted[i].header)];
      if (source.file.empty()) {
        absent.push_back(wanted[i].header);
        continue;
      }
      const bool is_sound_card = source.file.filename() == "mains.dat";
      const auto file = open_dat(source, is_sound_card);
      const Wanted column{is_sound_card ? wanted[i].header : "power", wanted[i].missing};
      file->first_column = i;
      file->read({&column, 1}, default_zone, batches, log);
    }
    if (absent.empty()) return;
    log.notes.push_back(fmt::format("{}: {} label(s) have no channel_N.dat beside it, the first being {}", place,
                                    absent.size(), in_quotes(absent[0])));
  }

 private:
  /// Adds a channel for each label, and gives their numbers.
  std::vector<int> read_labels(const fs::path& labels) {
    std::vector<int> numbers;
    for (RecordReader rows(labels, ' '); rows.next();) {
      const std::optional<int> number = whole_number(rows.cell(0));
      if (!number || rows.cell(1).empty() || numbers.size() == kMaxChannels) {
        throw InputError("{}: expected a channel's number and name, like \"5 fridge\"", rows.place());
      }
      numbers.push_back(*number);
      channels.push_back({.label = std::string(rows.cell(1)), .unit = Unit::w, .max_gap = kLongestDropout});
    }
    if (numbers.empty()) throw InputError("{}: it lists no channels", labels.string());
    return numbers;
  }

  Source source_;
  std::vector<fs::path> files_;  ///< For each channel; empty if it is absent.
};

}  // namespace

std::unique_ptr<TableFile> open_channel_file(const Source& source, const std::vector<std::string_view>& row) {
  const auto is_plain = [](std::string_view cell) { return cell.find(',') == cell.npos && is_number(cell); };
  if ((row.size() != 2 && row.size() != 4) || !std::ranges::all_of(row, is_plain) || row[0].size() < 9) return nullptr;
  return open_dat(source, row.size() == 4);
}

std::unique_ptr<Recording> open_channel_folder(const Source& source, const fs::path& labels,
                                               const std::vector<fs::path>& files) {
  return std::make_unique<ChannelFolder>(source, labels, files);
}

}  // namespace wattsplit::inline data
