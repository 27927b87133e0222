#include "server/runtime/http_client.hpp"

#include <curl/curl.h>
#include <fmt/core.h>
#include <netdb.h>

#include <array>
#include <exception>
#include <memory>

#include "protocol/base/error.hpp"
#include "protocol/base/text.hpp"

namespace carom {
namespace {

template <auto kFree>
struct Freer {
  void operator()(auto* pointer) const { kFree(pointer); }
};
using Handle = std::unique_ptr<CURL, Freer<curl_easy_cleanup>>;

// A handle holds the connections that it has made.
Handle& kept_handle() {
  thread_local Handle handle;
  return handle;
}

class Transfer {
 public:
  Transfer(const HttpCall& call, const std::stop_token& stop) : call_(call), stop_(stop) {
    if (call.keep_alive) handle_ = std::move(kept_handle());
    if (!handle_) handle_.reset(curl_easy_init());
    if (!handle_) throw std::bad_alloc();
    for (const std::string& header : call.headers) add_header(header.c_str());
    if (call.signing) {
      set(CURLOPT_AWS_SIGV4, fmt::format("aws:amz:{}:s3", call.signing->region).c_str());
      set(CURLOPT_USERNAME, call.signing->key_id.c_str());
      set(CURLOPT_PASSWORD, call.signing->secret.c_str());
    } else {
      add_header("Expect:");  // libcurl would sign it, though it is not sent.
    }
    set(CURLOPT_URL, call.url.c_str());
    set(CURLOPT_PROTOCOLS_STR, "http,https");
    set(CURLOPT_CUSTOMREQUEST, call.method.c_str());
    set(CURLOPT_HTTPHEADER, headers_.get());
    set(CURLOPT_USERAGENT, "Carom/" CAROM_VERSION);
    if (call.method == "HEAD") set(CURLOPT_NOBODY, 1L);
    if (call.method == "POST" || call.method == "PUT") {
      set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(call.body.size()));
      set(CURLOPT_POSTFIELDS, call.body.data());
    }
    if (!call.use_proxy) set(CURLOPT_PROXY, "");
    if (!call.ca_bundle.empty()) set(CURLOPT_CAINFO, call.ca_bundle.c_str());
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_TIMEOUT, static_cast<long>(call.timeout.count()));
    set(CURLOPT_CONNECTTIMEOUT, 10L);
    set(CURLOPT_ERRORBUFFER, reason_.data());
    set(CURLOPT_BUFFERSIZE, 256L << 10);
    set(CURLOPT_OPENSOCKETFUNCTION, open_socket);
    set(CURLOPT_WRITEFUNCTION, receive);
    set(CURLOPT_XFERINFOFUNCTION, should_abort);
    set(CURLOPT_NOPROGRESS, 0L);
    for (const CURLoption data : {CURLOPT_OPENSOCKETDATA, CURLOPT_WRITEDATA, CURLOPT_XFERINFODATA}) set(data, this);
  }

  Transfer(const Transfer&) = delete;
  Transfer& operator=(const Transfer&) = delete;

  ~Transfer() {
    if (!call_.keep_alive) return;
    curl_easy_reset(handle_.get());
    kept_handle() = std::move(handle_);
  }

  HttpReply perform() {
    const CURLcode code = curl_easy_perform(handle_.get());
    if (failure_) std::rethrow_exception(failure_);
    reply_.status = status();
    if (code == CURLE_OK) {
      for (curl_header* header = nullptr; (header = curl_easy_nextheader(handle_.get(), CURLH_HEADER, -1, header));) {
        reply_.headers[lowercase(header->name)] = header->value;
      }
      return std::move(reply_);
    }
    if (stop_.stop_requested()) throw Error(ErrorCode::canceled, "the request was cut short");
    if (refused_ && !opened_) throw Error(ErrorCode::forbidden, "it leads to an address that is not allowed");
    if (code == CURLE_ABORTED_BY_CALLBACK) {
      throw Error(ErrorCode::unavailable, fmt::format("nothing came for {} seconds", call_.patience.count()));
    }
    throw Error(ErrorCode::unavailable, reason_.front() != '\0' ? reason_.data() : curl_easy_strerror(code));
  }

 private:
  using Clock = std::chrono::steady_clock;

  // A setting that did not take could be the one that keeps a request away from a proxy or an address.
  void set(CURLoption option, auto value) {
    if (const CURLcode code = curl_easy_setopt(handle_.get(), option, value); code != CURLE_OK) {
      throw Error(ErrorCode::failed, fmt::format("libcurl refuses a setting: {}", curl_easy_strerror(code)));
    }
  }

  void add_header(const char* line) { headers_.reset(curl_slist_append(headers_.release(), line)); }

  int status() const {
    long code = 0;
    curl_easy_getinfo(handle_.get(), CURLINFO_RESPONSE_CODE, &code);
    return static_cast<int>(code);
  }

  static curl_socket_t open_socket(void* data, curlsocktype, curl_sockaddr* peer) {
    Transfer& self = *static_cast<Transfer*>(data);
    std::array<char, NI_MAXHOST> address{};
    ::getnameinfo(&peer->addr, peer->addrlen, address.data(), address.size(), nullptr, 0, NI_NUMERICHOST);
    if (self.call_.may_connect && !self.call_.may_connect(address.data())) {
      self.refused_ = true;
      return CURL_SOCKET_BAD;
    }
    self.opened_ = true;
    return ::socket(peer->family, peer->socktype | SOCK_CLOEXEC, peer->protocol);
  }

  // An exception must not pass through libcurl.
  static std::size_t receive(char* bytes, std::size_t, std::size_t size, void* data) {
    constexpr std::size_t kMostKept = 32 << 20;
    Transfer& self = *static_cast<Transfer*>(data);
    try {
      if (self.call_.sink && self.status() / 100 == 2) {
        self.call_.sink({bytes, size});
      } else if (self.reply_.body.size() < kMostKept) {
        self.reply_.body.append(bytes, size);
      }
      self.last_heard_ = Clock::now();
      return size;
    } catch (...) {
      self.failure_ = std::current_exception();
      return CURL_WRITEFUNC_ERROR;
    }
  }

  // libcurl calls this at least once a second.
  static int should_abort(void* data, curl_off_t, curl_off_t, curl_off_t, curl_off_t sent) {
    Transfer& self = *static_cast<Transfer*>(data);
    if (sent != self.sent_) self.sent_ = sent, self.last_heard_ = Clock::now();
    return self.stop_.stop_requested() || Clock::now() - self.last_heard_ > self.call_.patience;
  }

  const HttpCall& call_;
  std::stop_token stop_;
  std::array<char, CURL_ERROR_SIZE> reason_{};
  std::unique_ptr<curl_slist, Freer<curl_slist_free_all>> headers_;
  Handle handle_;
  HttpReply reply_;
  std::exception_ptr failure_;
  bool refused_ = false, opened_ = false;
  curl_off_t sent_ = 0;
  Clock::time_point last_heard_ = Clock::now();
};

}  // namespace

HttpReply http_call(const HttpCall& call, const std::stop_token& stop) {
  static const CURLcode kStarted = curl_global_init(CURL_GLOBAL_DEFAULT);
  if (kStarted != CURLE_OK) throw Error(ErrorCode::failed, "libcurl cannot start");
  return Transfer(call, stop).perform();
}

}  // namespace carom
