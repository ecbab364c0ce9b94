#include "fetch/fetch.h"

#include <algorithm>
#include <future>
#include <set>

#include "fetch/partial_file.h"
#include "tests/fetch/server.h"
#include "tests/helpers.h"

namespace wattsplit {
namespace {

using namespace std::chrono_literals;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

/// From `seq 0 19999 | md5sum`.
constexpr const char* kMd5 = "714559600de699b5120b1fc3f773ace5";

/// The numbers up to 19999, one a line, so that bytes in the wrong place show.
std::string numbered_lines() {
  std::string text;
  for (int i = 0; i < 20000; ++i) text += std::to_string(i) + '\n';
  return text;
}

Reply cut(Reply reply, std::size_t bytes) {
  reply.cut_after = bytes;
  return reply;
}

Reply stalled(Reply reply, std::size_t bytes) {
  reply.stalls = true;
  return cut(std::move(reply), bytes);
}

Reply redirect(const std::string& target) {
  return {.status = 302, .headers = {{"Location", target}}, .body = "Moved"};
}

template <class... Words>
auto fails_with(const Words&... words) {
  return testing::ThrowsMessage<FetchError>(AllOf(HasSubstr("data.csv"), HasSubstr(words)...));
}

class Fetch : public testing::Test {
 protected:
  Reply whole(const std::string& tag = "\"one\"") const { return {.headers = {{"ETag", tag}}, .body = content}; }

  Reply rest_from(std::size_t offset, const std::string& tag = "\"one\"") const {
    const std::string range = fmt::format("bytes {}-{}/{}", offset, content.size() - 1, content.size());
    return {.status = 206, .headers = {{"ETag", tag}, {"Content-Range", range}}, .body = content.substr(offset)};
  }

  void publish_nothing_about_the_file() { file = {.name = file.name, .url = file.url}; }
  FetchedFile run() const { return fetch({.files = {file}}, folder.path(), options).at(0); }
  auto running() const {
    return [this] { run(); };
  }

  std::set<std::string> names_in_folder() const {
    std::set<std::string> names;
    for (const auto& entry : std::filesystem::directory_iterator(folder.path())) names.insert(entry.path().filename());
    return names;
  }
  std::string text_of(const std::string& name) const { return read_file(folder.path() / name, 1 << 20); }

  /// Fetches, and expects the right file and nothing else after `requests` requests in all.
  void expect_success_after(std::size_t requests) const {
    run();
    EXPECT_TRUE(text_of("data.csv") == content);
    EXPECT_THAT(names_in_folder(), ElementsAre("data.csv"));
    EXPECT_THAT(server.requests(), SizeIs(requests));
  }

  TestServer server;
  ScratchFolder folder;
  std::string content = numbered_lines();
  RemoteFile file{.name = "data.csv", .url = server.address() + "/data", .bytes = std::ssize(content), .md5 = kMd5};
  std::vector<std::string> notices;
  std::atomic<bool> stop = false;
  FetchOptions options{.on_notice = [this](const std::string& notice) { notices.push_back(notice); },
                       .stop = &stop,
                       .max_failures = 3,
                       .first_back_off = 1ms,
                       .keep_free_bytes = 0};
};

// Plain downloads

TEST_F(Fetch, ReportsProgressAndShowsTheFileOnlyWhenWhole) {
  server.answer({whole()});
  std::vector<std::int64_t> counts;
  options.on_progress = [&](const FetchProgress& progress) {
    EXPECT_EQ(progress.total, file.bytes);
    EXPECT_THAT(names_in_folder(), Not(Contains("data.csv")));
    counts.push_back(progress.bytes);
  };
  expect_success_after(1);
  EXPECT_TRUE(std::ranges::is_sorted(counts));
  EXPECT_EQ(counts.front(), 0);
  EXPECT_EQ(counts.back(), file.bytes);
}

TEST_F(Fetch, TakesWeatherFromAMirrorIntoANewFolder) {
  server.answer({{.body = content, .gives_length = false}});
  const FetchPlan plan = plan_fetch({.name = "weather",
                                     .latitude = 1,
                                     .longitude = 2,
                                     .from = "2020-01-01",
                                     .to = "2020-01-02",
                                     .mirror = server.address()});
  const FetchedFile fetched = fetch(plan, folder.path() / "new/folder", options).at(0);
  EXPECT_EQ(fetched.bytes, content.size());
  EXPECT_EQ(fetched.check, FileCheck::none);
  EXPECT_FALSE(fetched.was_present);
  EXPECT_THAT(server.requests(), ElementsAre(HasSubstr("GET /v1/archive?latitude=1&longitude=2&")));
}

TEST_F(Fetch, PassesOnWhatACallbackThrows) {
  server.answer({whole()});
  options.on_progress = [](const FetchProgress&) { throw std::logic_error("from the callback"); };
  EXPECT_THROW(run(), std::logic_error);
}

// Resuming

TEST_F(Fetch, ResumesAsOftenAsNewBytesCome) {
  server.answer({cut(whole(), 100), cut(rest_from(100), 100), cut(rest_from(200), 100), cut(rest_from(300), 100),
                 rest_from(400)});
  expect_success_after(5);
  EXPECT_THAT(server.requests().back(), AllOf(HasSubstr("Range: bytes=400-\r"), HasSubstr("If-Range: \"one\"")));
}

TEST_F(Fetch, ResumesInALaterCallAfterAStop) {
  publish_nothing_about_the_file();
  server.answer({stalled(whole(), 100), rest_from(100)});
  options.on_progress = [&](const FetchProgress& progress) { stop = progress.bytes == 100; };
  EXPECT_THROW(run(), FetchStopped);
  EXPECT_THAT(names_in_folder(), ElementsAre("data.csv.partial", "data.csv.partial.version"));
  stop = false;
  options.on_progress = nullptr;
  expect_success_after(2);
}

TEST_F(Fetch, ResumesByDateWhenTheTagIsWeak) {
  Reply first = cut(whole("W/\"one\""), 100);
  first.headers["Last-Modified"] = "Mon, 01 Jan 2018 00:00:00 GMT";
  server.answer({first, rest_from(100, "W/\"one\"")});
  expect_success_after(2);
  EXPECT_THAT(server.requests().back(), HasSubstr("If-Range: Mon, 01 Jan 2018"));
}

TEST_F(Fetch, NoticesAnEarlyEndWithoutALength) {
  server.answer({{.body = content.substr(0, 100), .gives_length = false}, rest_from(100)});
  expect_success_after(2);
}

TEST_F(Fetch, StartsAgainWhenTheServerIgnoresRanges) {
  server.answer({cut(whole(), 100), whole()});
  expect_success_after(2);
  EXPECT_THAT(notices.back(), HasSubstr("starting again"));
}

TEST_F(Fetch, NeverJoinsTwoVersions) {
  publish_nothing_about_the_file();
  const Reply old_start = cut(whole(), 100);
  content[0] = 'x';
  server.answer({old_start, rest_from(100, "\"two\""), whole("\"two\"")});
  expect_success_after(3);
}

TEST_F(Fetch, NeverJoinsPiecesThatNothingCouldCheck) {
  publish_nothing_about_the_file();
  server.answer({cut({.body = content}, 100), whole()});
  expect_success_after(2);
  EXPECT_THAT(server.requests().back(), Not(HasSubstr("Range")));
}

TEST_F(Fetch, StartsAgainWhenGivenTheWrongRange) {
  publish_nothing_about_the_file();
  server.answer({cut(whole(), 100), rest_from(50), whole()});
  expect_success_after(3);
}

TEST_F(Fetch, StartsAgainWhenOldBytesSpoilTheChecksum) {
  folder.write("data.csv.partial", std::string(100, 'x'));
  server.answer({rest_from(100), whole()});
  expect_success_after(2);
}

TEST_F(Fetch, NeedsNoRequestForAPartialFileOfThePublishedSize) {
  folder.write("data.csv.partial", content);
  expect_success_after(0);
}

TEST_F(Fetch, LearnsFromTheServerWhetherAPartialFileIsWholeOrTooLong) {
  file.bytes.reset();
  const Reply past_the_end{
      .status = 416, .headers = {{"Content-Range", fmt::format("bytes */{}", content.size())}}, .body = "No"};
  server.answer({past_the_end, past_the_end, whole()});
  folder.write("data.csv.partial", content);
  expect_success_after(1);
  std::filesystem::remove(folder.path() / "data.csv");
  folder.write("data.csv.partial", content + "more");
  expect_success_after(3);
}

// Retries

TEST_F(Fetch, DoublesThePauseAndThenGivesUp) {
  server.answer({{.status = 503}});
  EXPECT_THAT(running(), fails_with("503", "3 tries", server.address()));
  EXPECT_THAT(notices, ElementsAre(HasSubstr("in 0.001 s"), HasSubstr("in 0.002 s")));
  EXPECT_THAT(names_in_folder(), IsEmpty());
}

TEST_F(Fetch, GivesUpOnAServerThatAlwaysDropsAtOnePlace) {
  server.answer({cut(whole(), 100)});
  EXPECT_THAT(running(), fails_with("gave up"));
  EXPECT_THAT(server.requests(), SizeIs(3));
}

TEST_F(Fetch, WaitsAsLongAsTheServerAsks) {
  server.answer({{.status = 429, .headers = {{"Retry-After", "1"}}, .body = "Slow down"}, whole()});
  const auto start = std::chrono::steady_clock::now();
  expect_success_after(2);
  EXPECT_GE(std::chrono::steady_clock::now() - start, 1s);
}

TEST_F(Fetch, DoesNotWaitForHours) {
  for (const char* when : {"7200", "9223372036854775807", "Thu, 01 Jan 2099 00:00:00 GMT"}) {
    server.answer({{.status = 429, .headers = {{"Retry-After", when}}}});
    EXPECT_THAT(running(), fails_with("429", "come back in")) << when;
  }
  EXPECT_THAT(server.requests(), SizeIs(3));
}

TEST_F(Fetch, StopsDuringAPause) {
  server.answer({{.status = 429, .headers = {{"Retry-After", "200"}}}});
  options.on_notice = [&](const std::string&) { stop = true; };
  EXPECT_THROW(run(), FetchStopped);
}

TEST_F(Fetch, QuotesARefusalAndDoesNotRepeatTheRequest) {
  server.answer({{.status = 400, .body = "{\"reason\":\"no such\x1b day\"}\n"}});
  EXPECT_THAT(running(), fails_with("400", "no such  day"));
  EXPECT_THAT(server.requests(), SizeIs(1));
}

TEST_F(Fetch, HangsUpOnAStallAndResumes) {
  options.stall_timeout = 500ms;
  server.answer({stalled(whole(), 100), rest_from(100)});
  expect_success_after(2);
  EXPECT_THAT(notices.front(), HasSubstr("nothing came for 0.5 s"));
}

// Redirects

TEST_F(Fetch, FollowsRedirectsWithItsRange) {
  server.answer({redirect("/second"), cut(whole(), 100), redirect(server.address() + "/third"), rest_from(100)});
  expect_success_after(4);
  EXPECT_THAT(server.requests()[2], HasSubstr("GET /data "));  // Signed addresses expire, so each attempt starts here.
  EXPECT_THAT(server.requests()[3], AllOf(HasSubstr("GET /third "), HasSubstr("Range: bytes=100-")));
}

TEST_F(Fetch, RefusesRedirectLoopsAndOtherSchemes) {
  server.answer({redirect("/data")});
  EXPECT_THAT(running(), fails_with("more than 10 redirects"));
  const ScratchFolder elsewhere;
  server.answer({redirect("file://" + elsewhere.write("local.csv", content).string())});
  EXPECT_THAT(running(), fails_with("refused a redirect"));
  EXPECT_THAT(names_in_folder(), IsEmpty());
}

// Wrong content and limits

TEST_F(Fetch, DiscardsAFileWithTheWrongChecksum) {
  content[5] = 'x';
  server.answer({whole()});
  EXPECT_THAT(running(), fails_with("checksum", kMd5));
  EXPECT_THAT(server.requests(), SizeIs(1));
  EXPECT_THAT(names_in_folder(), IsEmpty());
}

TEST_F(Fetch, RefusesTheWrongSize) {
  server.answer({{.body = "short"}, {.body = content + "more", .gives_length = false}});
  EXPECT_THAT(running(), fails_with("offers 5 bytes"));
  EXPECT_THAT(running(), fails_with("sent more than"));
  EXPECT_THAT(names_in_folder(), IsEmpty());
}

TEST_F(Fetch, RefusesWebPagesAndEmptyAnswers) {
  publish_nothing_about_the_file();
  server.answer({{.body = "\n<!DOCTYPE html><p>Please sign in"}, {}});
  EXPECT_THAT(running(), fails_with("web page"));
  EXPECT_THAT(running(), fails_with("empty"));
  EXPECT_THAT(names_in_folder(), IsEmpty());
}

TEST_F(Fetch, CapsTheSizeWhetherAnnouncedOrNot) {
  publish_nothing_about_the_file();
  options.max_bytes = 50'000;
  for (const bool gives_length : {true, false}) {
    server.answer({{.body = content, .gives_length = gives_length}});
    EXPECT_THAT(running(), fails_with("limit of 50000 bytes"));
    EXPECT_THAT(names_in_folder(), IsEmpty());
  }
}

TEST_F(Fetch, LooksForDiskSpaceBeforeAsking) {
  file.bytes = options.max_bytes = std::int64_t{1} << 60;
  EXPECT_THAT(running(), fails_with("not enough disk space"));
  EXPECT_THAT(server.requests(), IsEmpty());
}

// The folder

TEST_F(Fetch, SkipsAGoodFile) {
  folder.write("data.csv", content);
  expect_success_after(0);
  EXPECT_TRUE(run().was_present);
  EXPECT_EQ(run().check, FileCheck::checksum);
}

TEST_F(Fetch, LeavesADifferentFileAlone) {
  content[5] = 'x';
  folder.write("data.csv", content);
  EXPECT_THAT(running(), is_refused_with("already exists", "checksum"));
  EXPECT_TRUE(text_of("data.csv") == content);
}

TEST_F(Fetch, LeavesAloneAFileThatAppearsMeanwhile) {
  server.answer({whole()});
  options.on_progress = [&](const FetchProgress&) { folder.write("data.csv", "mine"); };
  EXPECT_THAT(running(), is_refused_with("already exists"));
  EXPECT_EQ(text_of("data.csv"), "mine");
}

TEST_F(Fetch, DoesNotWriteThroughLinks) {
  std::filesystem::create_symlink(folder.write("mine", "mine"), folder.path() / "data.csv.partial");
  EXPECT_THAT(running(), is_refused_with("cannot write"));
  std::filesystem::create_symlink("nowhere", folder.path() / "data.csv");
  EXPECT_THAT(running(), is_refused_with("not a plain file"));
  EXPECT_EQ(text_of("mine"), "mine");
}

TEST_F(Fetch, RefusesAFileForAFolder) {
  EXPECT_THAT([&] { fetch({.files = {file}}, folder.write("plain", ""), options); }, is_refused_with("folder"));
}

// The lock belongs to an open file, so two threads meet it exactly as two processes do.
TEST_F(Fetch, WaitsForAnotherDownloadAndTakesItsResult) {
  std::promise<void> is_waiting;
  options.on_notice = [&](const std::string&) { is_waiting.set_value(); };
  std::future<FetchedFile> second;
  PartialFile first(folder.path() / "data.csv");
  ASSERT_TRUE(first.try_lock());
  second = std::async(std::launch::async, [&] { return run(); });
  ASSERT_EQ(is_waiting.get_future().wait_for(10s), std::future_status::ready);
  first.append(content);
  ASSERT_TRUE(first.publish());
  EXPECT_TRUE(second.get().was_present);
  expect_success_after(0);
}

TEST_F(Fetch, DownloadsOnceForManyCallers) {
  server.answer({whole()});
  options.on_notice = nullptr;
  std::vector<std::future<FetchedFile>> callers(6);
  for (auto& caller : callers) caller = std::async(std::launch::async, [&] { return run(); });
  EXPECT_EQ(std::ranges::count_if(callers, [](auto& caller) { return !caller.get().was_present; }), 1);
  expect_success_after(1);
}

}  // namespace
}  // namespace wattsplit
