// Files are made in a scratch folder and sent when they are whole.
#include <fmt/core.h>

#include <cstdlib>
#include <sstream>

#include "protocol/base/error.hpp"
#include "server/runtime/crypto.hpp"
#include "server/runtime/log.hpp"
#include "server/storage/files/file_store.hpp"
#include "server/storage/files/s3_client.hpp"
#include "server/storage/files/scratch_folder.hpp"

namespace carom {
namespace {

using Query = std::map<std::string, std::string>;

std::string text_of(const pugi::xml_document& document) {
  std::ostringstream text;
  document.save(text, "", pugi::format_raw | pugi::format_no_declaration);
  return text.str();
}

class Object final : public File {
 public:
  Object(const s3::Client& client, std::string key, HttpReply head, std::stop_token stop)
      : client_(client),
        key_(std::move(key)),
        etag_(head.headers["etag"]),
        size_(std::strtoull(head.headers["content-length"].c_str(), nullptr, 10)),
        stop_(std::move(stop)) {}

  std::uint64_t size() const override { return size_; }
  void read(std::uint64_t offset, std::uint64_t length, const Sink& sink) const override {
    client_.download(key_, etag_, offset, length, sink, stop_);
  }

 private:
  const s3::Client& client_;
  std::string key_, etag_;
  std::uint64_t size_;
  std::stop_token stop_;
};

class S3FileStore final : public FileStore {
 public:
  S3FileStore(const std::string& url, const std::filesystem::path& scratch)
      : client_(s3::locate(url, std::getenv)), scratch_(scratch) {}

  std::uint64_t write(const std::string& key, const Maker& make, const std::stop_token& stop) override {
    const LocalCopy path = scratch_.new_file();
    make(*path);
    const DiskFile file(*path);
    if (file.size() > kPartBytes) {
      upload_in_parts(key, file, stop);
    } else {
      client_.call({.method = "PUT", .key = key, .body = file.contents(), .is_patient = true}, stop);
    }
    return file.size();
  }

  LocalCopy fetch(const std::string& key, const std::stop_token& stop) override {
    const std::shared_ptr<const File> object = find(key, true, stop);
    if (!object) return nullptr;
    LocalCopy path = scratch_.new_file();
    try {
      save_copy(*object, *path);
    } catch (const Error& error) {
      if (error.code() == ErrorCode::not_found) return nullptr;
      throw;
    }
    return path;
  }

  std::shared_ptr<const File> open(const std::string& key) override { return find(key, false, {}); }

  std::vector<std::string> list(const std::string& prefix) override {
    const std::string stem = client_.location.prefix + prefix + '/';
    std::vector<std::string> names;
    list_keys({{"prefix", stem}, {"delimiter", "/"}}, [&](const std::string& key) {
      if (key.size() > stem.size()) names.push_back(key.substr(stem.size(), key.find('/', stem.size()) - stem.size()));
    });
    return names;
  }

  std::vector<std::string> keys(const std::string& prefix) override {
    const std::string stem = client_.location.prefix + prefix;
    std::vector<std::string> found;
    list_keys({{"prefix", stem}}, [&](const std::string& key) {
      const bool is_within = key == stem || key.starts_with(stem + '/');
      if (is_within && !key.ends_with('/')) found.push_back(key.substr(client_.location.prefix.size()));
    });
    return found;
  }

  void remove(const std::string& prefix) override {
    constexpr std::size_t kBatch = 1000;
    const std::vector<std::string> found = keys(prefix);
    for (std::size_t first = 0; first < found.size(); first += kBatch) {
      pugi::xml_document request;
      pugi::xml_node batch = request.append_child("Delete");
      batch.append_child("Quiet").text() = true;
      for (std::size_t i = first; i < std::min(first + kBatch, found.size()); ++i) {
        batch.append_child("Object").append_child("Key").text() = (client_.location.prefix + found[i]).c_str();
      }
      const std::string body = text_of(request);
      client_.call({.method = "POST",
                    .query = {{"delete", ""}},
                    .headers = {"Content-MD5: " + to_base64(md5(body))},
                    .body = body,
                    .is_patient = true});
    }
    try_to_tidy([&] { abort_uploads_under(prefix); });
  }

  std::int64_t free_bytes() override { return scratch_.free_bytes(); }

  // A read costs a tenth of a listing, and unlike HEAD it says what is wrong.
  void check(const std::stop_token& stop) override {
    scratch_.check();
    client_.call({.key = "nothing", .may_be_missing = true}, stop);
  }

  std::string name() const override { return client_.location.name; }

 private:
  static constexpr std::uint64_t kPartBytes = 8 << 20, kMostParts = 10'000;

  std::shared_ptr<const File> find(const std::string& key, bool is_patient, const std::stop_token& stop) {
    HttpReply head =
        client_.call({.method = "HEAD", .key = key, .may_be_missing = true, .is_patient = is_patient}, stop);
    return head.ok() ? std::make_shared<const Object>(client_, key, std::move(head), stop) : nullptr;
  }

  // Calls `read` with each key, and with each common prefix if the query has a delimiter.
  void list_keys(Query query, const std::function<void(const std::string&)>& read) {
    query["list-type"] = "2";
    do {
      const pugi::xml_document reply = s3::parse_xml(client_.call({.query = query}).body);
      const pugi::xml_node page = reply.child("ListBucketResult");
      // Any other server's 200 would pass for an empty bucket.
      if (!page) throw Error(ErrorCode::unavailable, fmt::format("cannot use {}: its answer is not S3's", name()));
      for (const pugi::xml_node object : page.children("Contents")) read(object.child_value("Key"));
      for (const pugi::xml_node folder : page.children("CommonPrefixes")) read(folder.child_value("Prefix"));
      const bool has_more = page.child("IsTruncated").text().as_bool();
      query["continuation-token"] = has_more ? page.child_value("NextContinuationToken") : "";
    } while (!query["continuation-token"].empty());
  }

  void upload_in_parts(const std::string& key, const File& file, const std::stop_token& stop) {
    const HttpReply begun =
        client_.call({.method = "POST", .key = key, .query = {{"uploads", ""}}, .is_patient = true}, stop);
    const std::string upload = s3::parse_xml(begun.body).document_element().child_value("UploadId");
    try {
      const HttpReply joined = client_.call({.method = "POST",
                                             .key = key,
                                             .query = {{"uploadId", upload}},
                                             .body = send_parts(key, upload, file, stop),
                                             .may_be_missing = true,
                                             .is_patient = true},
                                            stop);
      if (s3::parse_xml(joined.body).child("CompleteMultipartUploadResult")) return;
      // If only the answer to an earlier try was lost, the upload is gone and the object is there.
      if (const auto object = find(key, true, stop); !object || object->size() != file.size()) {
        throw Error(ErrorCode::unavailable, fmt::format("cannot use {}: it has lost the upload of {}", name(), key));
      }
    } catch (...) {
      try_to_tidy([&] { abort_upload(key, upload); });
      throw;
    }
  }

  // Returns the body of the request that joins the parts.
  std::string send_parts(const std::string& key, const std::string& upload, const File& file,
                         const std::stop_token& stop) {
    const std::uint64_t size = file.size(), step = std::max(kPartBytes, size / kMostParts + 1);
    pugi::xml_document request;
    pugi::xml_node parts = request.append_child("CompleteMultipartUpload");
    for (std::uint64_t offset = 0, number = 1; offset < size; offset += step, ++number) {
      s3::Request part{.method = "PUT",
                       .key = key,
                       .query = {{"partNumber", std::to_string(number)}, {"uploadId", upload}},
                       .is_patient = true};
      file.read(offset, std::min(step, size - offset), [&](std::string_view piece) { part.body += piece; });
      pugi::xml_node sent = parts.append_child("Part");
      sent.append_child("PartNumber").text() = number;
      sent.append_child("ETag").text() = client_.call(part, stop).headers["etag"].c_str();
    }
    return text_of(request);
  }

  // The uploads of a killed process are in no listing of objects, and are charged for.
  void abort_uploads_under(const std::string& prefix) {
    const std::string& root = client_.location.prefix;
    const HttpReply reply = client_.call({.query = {{"prefix", root + prefix + '/'}, {"uploads", ""}}});
    const pugi::xml_document uploads = s3::parse_xml(reply.body);
    for (const pugi::xml_node upload : uploads.document_element().children("Upload")) {
      const std::string key = upload.child_value("Key");
      if (key.starts_with(root + prefix + '/')) abort_upload(key.substr(root.size()), upload.child_value("UploadId"));
    }
  }

  static void try_to_tidy(const std::function<void()>& step) {
    try {
      step();
    } catch (const Error& error) {
      log_warning(fmt::format("parts of an upload may be left behind: {}", error.what()));
    }
  }

  void abort_upload(const std::string& key, const std::string& upload) {
    client_.call({.method = "DELETE", .key = key, .query = {{"uploadId", upload}}, .may_be_missing = true});
  }

  const s3::Client client_;
  ScratchFolder scratch_;
};

}  // namespace

std::unique_ptr<FileStore> make_s3_file_store(const std::string& url, const std::filesystem::path& scratch) {
  return std::make_unique<S3FileStore>(url, scratch);
}

}  // namespace carom
