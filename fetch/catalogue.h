#pragma once

// What can be downloaded, from where, and on which terms. Nothing here touches the network or the disk.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace wattsplit::inline downloads {

/// A data set, or one provider's weather.
struct CatalogueEntry {
  std::string name;
  std::string provider;  ///< Only weather has one. The first in the catalogue is the default.
  std::string description;
  std::string credit;
  std::string licence;
  std::vector<int> houses;  ///< Those that are also published as files of their own.
};

std::vector<CatalogueEntry> list_catalogue();

/// What the user asked for. An empty member was not given.
struct FetchRequest {
  std::string name;
  std::optional<int> house;

  // For weather only.
  std::optional<double> latitude;   ///< Degrees north.
  std::optional<double> longitude;  ///< Degrees east.
  std::string from;                 ///< The first UTC day, like "2014-03-24".
  std::string to;                   ///< The last UTC day.
  std::string provider;

  /// Takes the place of each address's scheme and host. It may end in a path, which goes before the publisher's.
  std::string mirror;
  std::string station;  ///< In place of the coordinates, for a provider of stations' weather.
};

struct RemoteFile {
  std::string name;  ///< Its name in the folder: the publisher's, where there is one.
  std::string url;
  std::optional<std::int64_t> bytes;  ///< Where published.
  std::string md5;                    ///< In lower-case hex, where published.
};

struct FetchPlan {
  CatalogueEntry entry;  ///< Show its credit and licence to the user.
  std::vector<RemoteFile> files;
};

/// Throws InputError on an unknown name, provider or house, on bad coordinates, dates or mirror, and on a member that
/// does not apply to the name.
FetchPlan plan_fetch(const FetchRequest& request);

}  // namespace wattsplit::inline downloads
