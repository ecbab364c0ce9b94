#include "fetch/http.h"

#include <curl/curl.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <exception>
#include <memory>
#include <utility>

#include "data/table/text.h"
#include "fetch/failure.h"
#include "fetch/url.h"

namespace wattsplit::inline downloads {
namespace {

using Clock = std::chrono::steady_clock;

constexpr int kMaxRedirects = 10;
constexpr std::size_t kMaxExplanationBytes = 1 << 20;
constexpr std::size_t kShownExplanationBytes = 300;

constexpr long kOk = 200;
constexpr long kPartialContent = 206;
constexpr long kRangeNotSatisfiable = 416;

/// Time-outs, rate limits and the server's own faults, apart from those that say "not implemented".
bool is_transient_status(long status) {
  return status == 408 || status == 429 || (status >= 500 && status != 501 && status != 505);
}

/// Faults of the network. A bad certificate or address will be as bad next time.
bool is_transient_code(CURLcode code) {
  constexpr std::array kCodes{CURLE_COULDNT_RESOLVE_HOST, CURLE_COULDNT_RESOLVE_PROXY,
                              CURLE_COULDNT_CONNECT,      CURLE_SSL_CONNECT_ERROR,
                              CURLE_OPERATION_TIMEDOUT,   CURLE_SEND_ERROR,
                              CURLE_RECV_ERROR,           CURLE_GOT_NOTHING,
                              CURLE_PARTIAL_FILE,         CURLE_HTTP2,
                              CURLE_HTTP2_STREAM};
  return std::ranges::find(kCodes, code) != kCodes.end();
}

/// The number that directly follows `mark`, as in "bytes 100-199/200" or "bytes */200".
std::optional<std::int64_t> number_after(std::string_view text, char mark) {
  const std::size_t at = text.find(mark);
  std::int64_t number = 0;
  if (at == std::string_view::npos) return std::nullopt;
  const std::errc error = std::from_chars(text.data() + at + 1, text.data() + text.size(), number).ec;
  return error == std::errc() && number >= 0 ? std::optional(number) : std::nullopt;
}

/// A server's words go to a terminal, so they must not carry control codes.
std::string printable(std::string text) {
  std::ranges::replace_if(text, [](char c) { return c < ' ' || c > '~'; }, ' ');
  return std::string(trimmed(text));
}

/// One request and its answer.
class Exchange {
 public:
  Exchange(const HttpRequest& request, const FetchOptions& options, const std::function<void(const HttpHead&)>& on_head,
           const std::function<void(std::string_view)>& on_body)
      : request_(request), options_(options), on_head_(on_head), on_body_(on_body) {
    if (!curl_) throw FetchError("libcurl did not start");
    set(CURLOPT_URL, request.url.c_str());
    set(CURLOPT_PROTOCOLS_STR, "http,https");
    set(CURLOPT_USERAGENT, WATTSPLIT_USER_AGENT);
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_ERRORBUFFER, error_text_.data());
    set(CURLOPT_WRITEFUNCTION, &Exchange::write_callback);
    set(CURLOPT_WRITEDATA, this);
    set(CURLOPT_XFERINFOFUNCTION, &Exchange::tick_callback);
    set(CURLOPT_XFERINFODATA, this);
    set(CURLOPT_NOPROGRESS, 0L);
    if (request.offset > 0) {
      // CURLOPT_RESUME_FROM would treat the whole file as an error; we want to take it.
      set(CURLOPT_RANGE, fmt::format("{}-", request.offset).c_str());
      if (!request.version.empty())
        headers_.reset(curl_slist_append(nullptr, ("If-Range: " + request.version).c_str()));
      set(CURLOPT_HTTPHEADER, headers_.get());
    }
  }

  /// Returns the address to go on to, if the answer is a redirect.
  std::optional<std::string> run() {
    const CURLcode code = curl_easy_perform(curl_.get());
    if (thrown_) std::rethrow_exception(thrown_);
    if (code != CURLE_OK && (status() < kOk || carries_file())) fail(code);
    if (carries_file() || (status() == kRangeNotSatisfiable && request_.offset > 0)) {
      announce_head();  // An answer without a body has not done so yet.
      return std::nullopt;
    }
    if (const char* target = info<char*>(CURLINFO_REDIRECT_URL)) return target;
    if (status() / 100 == 3 && is_transient_code(code)) fail(code);  // The redirect itself was cut off.
    fail_with_status();
  }

 private:
  template <class Value>
  void set(CURLoption option, Value value) {
    const CURLcode code = curl_easy_setopt(curl_.get(), option, value);
    if (code != CURLE_OK) fail(code);
  }

  template <class Value>
  Value info(CURLINFO key) const {
    Value value{};
    curl_easy_getinfo(curl_.get(), key, &value);
    return value;
  }

  std::string header(const char* name) const {
    curl_header* found = nullptr;
    return curl_easy_header(curl_.get(), name, 0, CURLH_HEADER, -1, &found) == CURLHE_OK ? found->value : "";
  }

  long status() const { return info<long>(CURLINFO_RESPONSE_CODE); }
  bool carries_file() const { return status() == kOk || status() == kPartialContent; }

  void announce_head() {
    if (std::exchange(announced_, true)) return;
    HttpHead head{.version = header("ETag")};
    // A weak tag promises the same meaning, not the same bytes.
    if (!head.version.starts_with('"')) head.version = header("Last-Modified");
    if (status() == kOk) {
      head.offset = 0;
      if (const auto length = info<curl_off_t>(CURLINFO_CONTENT_LENGTH_DOWNLOAD_T); length >= 0) head.total = length;
    } else {
      const std::string range = header("Content-Range");
      head.total = number_after(range, '/');
      head.offset = status() == kPartialContent ? number_after(range, ' ') : head.total;
    }
    on_head_(head);
  }

  /// False once enough has been read.
  bool receive(std::string_view block) {
    last_heard_ = Clock::now();
    if (carries_file()) {
      announce_head();
      on_body_(block);
      return true;
    }
    // Any other body is at most an explanation, and could be endless.
    explanation_ += block;
    return explanation_.size() < kMaxExplanationBytes;
  }

  /// libcurl calls this at least once a second, even while connecting.
  bool tick() const {
    throw_if_stopped(options_);
    if (Clock::now() - last_heard_ > options_.stall_timeout) {
      throw TransientError(fmt::format("nothing came for {:g} s", options_.stall_timeout.count() / 1e3));
    }
    return true;
  }

  /// Exceptions must not unwind through C, so they wait in `thrown_` until libcurl has returned.
  template <class Step>
  bool goes_on(const Step& step) noexcept {
    try {
      return !thrown_ && step();
    } catch (...) {
      thrown_ = std::current_exception();
      return false;
    }
  }

  static std::size_t write_callback(char* data, std::size_t /*one*/, std::size_t size, void* self) {
    auto& exchange = *static_cast<Exchange*>(self);
    return exchange.goes_on([&] { return exchange.receive({data, size}); }) ? size : 0;
  }

  static int tick_callback(void* self, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
    auto& exchange = *static_cast<Exchange*>(self);
    return exchange.goes_on([&] { return exchange.tick(); }) ? 0 : 1;
  }

  [[noreturn]] void fail(CURLcode code) const {
    const std::string message = printable(error_text_[0] != 0 ? error_text_.data() : curl_easy_strerror(code));
    if (is_transient_code(code)) throw TransientError(message);
    throw FetchError(message);
  }

  [[noreturn]] void fail_with_status() const {
    std::string message = fmt::format("the server answered {}", status());
    // The weather services say what is wrong with a question in JSON. A web page would only be noise.
    const std::string explanation = printable(explanation_.substr(0, kShownExplanationBytes));
    if (!explanation.empty() && !explanation.starts_with('<')) message += ": " + explanation;
    if (!is_transient_status(status())) throw FetchError(message);
    throw TransientError(message, std::chrono::seconds(info<curl_off_t>(CURLINFO_RETRY_AFTER)));
  }

  const HttpRequest& request_;
  const FetchOptions& options_;
  const std::function<void(const HttpHead&)>& on_head_;
  const std::function<void(std::string_view)>& on_body_;

  // The handle points to these two, so it is declared after them and destroyed first.
  std::array<char, CURL_ERROR_SIZE> error_text_{};
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers_{nullptr, curl_slist_free_all};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> curl_{curl_easy_init(), curl_easy_cleanup};

  Clock::time_point last_heard_ = Clock::now();
  bool announced_ = false;
  std::string explanation_;
  std::exception_ptr thrown_;
};

}  // namespace

void http_get(HttpRequest request, const FetchOptions& options, const std::function<void(const HttpHead&)>& on_head,
              const std::function<void(std::string_view)>& on_body) {
  // libcurl can follow redirects itself, but with one list of schemes for all hops, so http, https, http would pass.
  for (int redirects = 0; redirects <= kMaxRedirects; ++redirects) {
    const std::optional<std::string> target = Exchange(request, options, on_head, on_body).run();
    if (!target) return;
    if (!may_follow_redirect(request.url, *target)) {
      throw FetchError(
          fmt::format("refused a redirect to {}: only http and https are followed, and never from https to http",
                      in_quotes(*target)));
    }
    request.url = *target;
  }
  throw FetchError(fmt::format("more than {} redirects", kMaxRedirects));
}

}  // namespace wattsplit::inline downloads
