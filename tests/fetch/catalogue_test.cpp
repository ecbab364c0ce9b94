// These tests only plan; none of them opens a connection.

#include "fetch/catalogue.h"

#include <cmath>

#include "fetch/url.h"
#include "tests/helpers.h"

namespace wattsplit {
namespace {

using testing::ElementsAre;
using testing::Field;
using testing::HasSubstr;
using testing::MatchesRegex;
using testing::StartsWith;

FetchRequest london() {
  return {.name = "weather", .latitude = 51.4645, .longitude = -0.0765, .from = "2013-03-01", .to = "2014-02-28"};
}

auto planning(const FetchRequest& request) {
  return [request] { plan_fetch(request); };
}

template <class Member, class Value>
auto planning_london_with(Member FetchRequest::* member, const Value& value) {
  FetchRequest request = london();
  request.*member = value;
  return planning(request);
}

FetchRequest la_guardia() {
  return {.name = "weather", .from = "2024-12-30", .to = "2025-01-02", .provider = "ghcnh", .station = "USW00014732"};
}

TEST(Catalogue, AStationsWeatherComesYearByYear) {
  EXPECT_THAT(plan_fetch(la_guardia()).files,
              ElementsAre(Field(&RemoteFile::url, testing::EndsWith("/2024/psv/GHCNh_USW00014732_2024.psv")),
                          Field(&RemoteFile::name, "GHCNh_USW00014732_2025.psv")));
  FetchRequest request = la_guardia();
  request.station = "../../other";
  EXPECT_THAT(planning(request), is_refused_with("--station"));
  request.provider = "open-meteo";
  EXPECT_THAT(planning(request), is_refused_with("has no stations"));
}

TEST(Catalogue, EveryEntryHasTermsAndWellFormedFiles) {
  ASSERT_EQ(list_catalogue().size(), 7);
  for (const CatalogueEntry& entry : list_catalogue()) {
    EXPECT_NE(entry.credit, "");
    EXPECT_NE(entry.licence, "");
    FetchRequest request = entry.provider.empty() ? FetchRequest{.name = entry.name} : london();
    if (entry.provider == "ghcnh") request = la_guardia();
    request.provider = entry.provider;
    std::vector<RemoteFile> files = plan_fetch(request).files;
    for (const int house : entry.houses) files.push_back(plan_fetch({.name = entry.name, .house = house}).files.at(0));
    for (const RemoteFile& file : files) {
      EXPECT_THAT(file.name, MatchesRegex("[-A-Za-z0-9_.]+"));
      EXPECT_THAT(file.url, MatchesRegex("https://[^ {}]+"));
      EXPECT_THAT(file.md5, MatchesRegex("([0-9a-f]{32})?"));
    }
  }
}

TEST(Catalogue, AHouseTakesThePlaceOfTheArchive) {
  EXPECT_THAT(plan_fetch({.name = "REFIT"}).files, ElementsAre(Field(&RemoteFile::name, "CLEAN_REFIT_081116.7z")));
  EXPECT_THAT(plan_fetch({.name = "refit", .house = 11}).files,
              ElementsAre(Field(&RemoteFile::name, "CLEAN_House11.csv")));
  EXPECT_EQ(plan_fetch({.name = "refit"}).files.at(0).md5, "a3ba34e6e8073f1aea490e62cb731d2b");
  EXPECT_EQ(plan_fetch({.name = "ukdale"}).files.at(0).bytes, 3'585'155'959);
}

TEST(Catalogue, RefusesWhatItDoesNotHave) {
  EXPECT_THAT(planning({.name = "uk-dale"}), is_refused_with("did you mean \"ukdale\""));
  EXPECT_THAT(planning({.name = "refit", .house = 7}), is_refused_with("1, 2, 3, 4, 5, 11", "not 7"));
  EXPECT_THAT(planning({.name = "ukdale", .house = 1}), is_refused_with("leave out --house"));
  EXPECT_THAT(planning({.name = "ampds2", .from = "2013-01-01"}), is_refused_with("for weather"));
  EXPECT_THAT(planning_london_with(&FetchRequest::provider, "nasapower"), is_refused_with("mean \"nasa-power\""));
}

TEST(Weather, AsksEachProviderInItsOwnFormAndInUtc) {
  FetchRequest request = london();
  const RemoteFile by_default = plan_fetch(request).files.at(0);
  EXPECT_EQ(by_default.name, "open-meteo_51.4645_-0.0765_2013-03-01_2014-02-28.csv");
  EXPECT_THAT(by_default.url,
              HasSubstr("latitude=51.4645&longitude=-0.0765&start_date=2013-03-01&end_date=2014-02-28"));
  EXPECT_THAT(by_default.url, HasSubstr("timezone=GMT"));

  request.provider = "nasa-power";
  request.latitude = -1e-7;
  request.longitude = 1e-4;
  EXPECT_THAT(plan_fetch(request).files.at(0).url,
              HasSubstr("latitude=0&longitude=0.0001&start=20130301&end=20140228&format=CSV&time-standard=UTC"));
}

TEST(Weather, RefusesImpossiblePlacesAndDays) {
  EXPECT_THAT(planning({.name = "weather"}), is_refused_with("needs all of"));
  EXPECT_THAT(planning_london_with(&FetchRequest::latitude, 90.1), is_refused_with("--latitude", "-90 to 90"));
  EXPECT_THAT(planning_london_with(&FetchRequest::latitude, std::nan("")), is_refused_with("--latitude"));
  EXPECT_THAT(planning_london_with(&FetchRequest::longitude, -181.0), is_refused_with("--longitude"));
  EXPECT_THAT(planning_london_with(&FetchRequest::from, "2013-02-30"), is_refused_with("--from", "not a date"));
  EXPECT_THAT(planning_london_with(&FetchRequest::from, "1939-12-31"), is_refused_with("starts on 1940-01-01"));
  EXPECT_THAT(planning_london_with(&FetchRequest::to, "2013-02-28"), is_refused_with("is after"));
  EXPECT_THAT(planning_london_with(&FetchRequest::to, "2099-01-01"), is_refused_with("future"));
}

TEST(Mirror, ReplacesSchemeAndHostOnly) {
  EXPECT_EQ(plan_fetch({.name = "refit", .house = 2, .mirror = "http://mirror.invalid:81/nilm/"}).files.at(0).url,
            "http://mirror.invalid:81/nilm/records/5063428/files/CLEAN_House2.csv?download=1");
  for (const RemoteFile& file : plan_fetch({.name = "ampds2", .mirror = "https://mirror.invalid"}).files) {
    EXPECT_THAT(file.url, StartsWith("https://mirror.invalid/api/"));
  }
}

TEST(Mirror, MustBeAPlainWebAddress) {
  for (const char* mirror : {"mirror.invalid", "ftp://mirror.invalid", "file:///data", "http://", "http://a b",
                             "http://mirror.invalid?x", "http://name:word@mirror.invalid"}) {
    EXPECT_THAT(planning({.name = "refit", .mirror = mirror}), is_refused_with("--mirror")) << mirror;
  }
}

TEST(Redirects, NeverLeaveHttpsOrTheWeb) {
  EXPECT_TRUE(may_follow_redirect("http://a.invalid/", "http://b.invalid/"));
  EXPECT_TRUE(may_follow_redirect("http://a.invalid/", "https://b.invalid/"));
  EXPECT_TRUE(may_follow_redirect("https://a.invalid/", "HTTPS://b.invalid/"));
  EXPECT_FALSE(may_follow_redirect("https://a.invalid/", "http://a.invalid/"));
  EXPECT_FALSE(may_follow_redirect("HTTPS://a.invalid/", "HTTP://a.invalid/"));
  EXPECT_FALSE(may_follow_redirect("http://a.invalid/", "ftp://a.invalid/"));
}

}  // namespace
}  // namespace wattsplit
