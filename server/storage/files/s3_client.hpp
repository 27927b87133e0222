// Signed requests to a bucket of S3, or of a server that speaks its protocol. Any thread may make them.
//
//   const s3::Client client(s3::locate("s3://bucket/prefix", std::getenv));
//   HttpReply reply = client.call({.method = "HEAD", .key = "job-results/ID/result.mp4", .may_be_missing = true});
#pragma once

#include <map>

#include <pugixml.hpp>
#include "server/storage/files/s3_location.hpp"

namespace carom::s3 {

struct Request {
  std::string method = "GET";
  std::string key;  // The key has no prefix. An empty one stands for the bucket.
  std::map<std::string, std::string> query;
  std::vector<std::string> headers;
  std::string body;
  bool may_be_missing = false;  // A 404 for the key is a reply, not a failure.
  bool is_patient = false;      // The request may take long, or work would be lost if it failed.
};

// Whatever S3 refuses or fails to do throws `unavailable`: a key that has expired is mended like an outage, and should
// fail no job. What may pass by itself is tried a few times first.
class Client {
 public:
  explicit Client(Location where) : location(std::move(where)) {}

  const Location location;

  HttpReply call(const Request& request, const std::stop_token& stop = {}) const;

  // Hands over those bytes of the version that has the tag. If the link breaks, it goes on from where it was. Throws
  // `not_found` if the object has gone.
  void download(const std::string& key, const std::string& etag, std::uint64_t offset, std::uint64_t length,
                const std::function<void(std::string_view)>& sink, const std::stop_token& stop) const;

 private:
  HttpCall signed_call(const Request& request) const;
};

// A body that is not XML gives a document without elements.
inline pugi::xml_document parse_xml(std::string_view body) {
  pugi::xml_document document;
  document.load_buffer(body.data(), body.size());
  return document;
}

}  // namespace carom::s3
