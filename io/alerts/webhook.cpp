// Alerts as POST requests, each with the lines that have come since the last.
#include <cstdlib>

#include <curl/curl.h>
#include <fmt/format.h>

#include "io/alerts/sink.hpp"

namespace freshet {
namespace {

template <auto kFree>
struct Freeing {
  void operator()(auto* owned) const { kFree(owned); }
};

class Webhook final : public Sink {
 public:
  explicit Webhook(std::string const& address) {
    if (!curl_) throw Error("libcurl cannot start");
    for (char const* const header : {"Content-Type: application/x-ndjson", "Expect:"})
      headers_.reset(curl_slist_append(headers_.release(), header));
    set(CURLOPT_URL, address.c_str());
    set(CURLOPT_HTTPHEADER, headers_.get());
    set(CURLOPT_USERAGENT, "Freshet");
    for (char const* const variable : {"SSL_CERT_FILE", "CURL_CA_BUNDLE"}) {  // as the curl command does
      if (char const* const certificates = std::getenv(variable)) set(CURLOPT_CAINFO, certificates);
    }
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_NOPROGRESS, 0L);
    set(
        CURLOPT_WRITEFUNCTION,
        +[](char* /*answer*/, std::size_t /*one*/, std::size_t bytes, void* /*none*/) { return bytes; });
    set(
        CURLOPT_XFERINFOFUNCTION, +[](void* stop, curl_off_t, curl_off_t, curl_off_t, curl_off_t) {
          return *static_cast<std::atomic<bool> const*>(stop) ? 1 : 0;
        });
  }

  std::size_t send(std::string_view lines, std::atomic<bool> const& stop) override {
    constexpr long kTooLarge = 413;
    std::size_t const first = lines.find('\n') + 1;
    lines = lines.substr(0, std::max(first, lines.substr(0, most_bytes_).rfind('\n') + 1));
    long const status = post(lines, stop);
    if (status / 100 == 2) return lines.size();
    if (status == kTooLarge && lines.size() > first) return most_bytes_ = lines.size() / 2, send(lines, stop);
    std::string const cause = fmt::format("it answers with HTTP status {}", status);
    if (!may_pass(status))
      throw Error(status / 100 == 3 ? cause + "; give the address that it redirects to" : cause);
    curl_off_t seconds = 0;
    curl_easy_getinfo(curl_.get(), CURLINFO_RETRY_AFTER, &seconds);
    throw Unavailable(cause, static_cast<double>(seconds));
  }

 private:
  static bool may_pass(long status) {
    return status == 408 || status == 425 || status == 429 ||
           (status >= 500 && status != 501 && status != 505);
  }

  void set(CURLoption option, auto value) { curl_easy_setopt(curl_.get(), option, value); }

  // The library's longer messages may quote the address. A server that is too slow gets less, and more time.
  long post(std::string_view body, std::atomic<bool> const& stop) {
    constexpr long kLongestTimeout = 20;
    set(CURLOPT_POSTFIELDS, body.data());
    set(CURLOPT_POSTFIELDSIZE, static_cast<long>(body.size()));
    set(CURLOPT_XFERINFODATA, &stop);
    set(CURLOPT_TIMEOUT, timeout_);
    CURLcode const code = curl_easy_perform(curl_.get());
    if (code == CURLE_OPERATION_TIMEDOUT) {
      if (timeout_ == kLongestTimeout) most_bytes_ = body.size() / 2;
      throw Unavailable(fmt::format("it has not answered within {} s",
                                    std::exchange(timeout_, std::min(2 * timeout_, kLongestTimeout))));
    }
    if (code == CURLE_PEER_FAILED_VERIFICATION || code == CURLE_SSL_CACERT_BADFILE ||
        code == CURLE_UNSUPPORTED_PROTOCOL || code == CURLE_URL_MALFORMAT)
      throw Error(curl_easy_strerror(code));
    if (code != CURLE_OK) throw Unavailable(curl_easy_strerror(code));
    most_bytes_ = std::min(kMostBytes, most_bytes_ + most_bytes_ / 16 + 1);
    long status = 0;
    curl_easy_getinfo(curl_.get(), CURLINFO_RESPONSE_CODE, &status);
    return status;
  }

  static constexpr std::size_t kMostBytes = 64 << 10;

  std::unique_ptr<curl_slist, Freeing<curl_slist_free_all>> headers_;
  std::unique_ptr<CURL, Freeing<curl_easy_cleanup>> curl_{curl_easy_init()};
  std::size_t most_bytes_ = kMostBytes;
  long timeout_ = 5;  // seconds
};

}  // namespace

std::string name_of_webhook(std::string const& address) {
  std::unique_ptr<CURLU, Freeing<curl_url_cleanup>> const url(curl_url());
  if (CURLUcode const code = curl_url_set(url.get(), CURLUPART_URL, address.c_str(), 0))
    throw UsageError(fmt::format("an address of --alerts is wrong: {}", curl_url_strerror(code)));
  auto const part = [&](CURLUPart which, std::string const& before) {
    char* text = nullptr;
    curl_url_get(url.get(), which, &text, 0);
    std::unique_ptr<char, Freeing<curl_free>> const owner(text);
    return text == nullptr ? "" : before + text;
  };
  return part(CURLUPART_SCHEME, "") + part(CURLUPART_HOST, "://") + part(CURLUPART_PORT, ":");
}

std::unique_ptr<Sink> open_webhook(std::string const& address) { return std::make_unique<Webhook>(address); }

}  // namespace freshet
