#pragma once

#include <compare>
#include <functional>
#include <string>
#include <string_view>

#include "base/fields.hpp"
#include "base/os/path.hpp"

namespace oclsp {

/// Names a piece of the user's OpenCL C: a whole document, or one region of it, such as a string in host
/// code. A document is a file, or an editor's buffer that has no file. An empty id stands for generated text.
class SourceId {
 public:
  SourceId() = default;
  /// The whole file. Its path must be canonical.
  SourceId(Path file) : file_(std::move(file)) {}
  static SourceId ofBuffer(std::string uri) {
    SourceId id;
    id.uri_ = std::move(uri);
    return id;
  }

  /// Regions count from 1, and 0 is the whole document.
  SourceId region(size_t number) const {
    SourceId id = *this;
    id.region_ = number;
    return id;
  }
  SourceId document() const { return region(0); }
  size_t regionNumber() const { return region_; }
  bool isRegion() const { return region_ != 0; }

  bool empty() const { return file_.empty() && uri_.empty(); }
  bool isFile() const { return !file_.empty(); }
  /// Empty unless it lies in a file.
  const Path& file() const { return file_; }
  /// The document's path, or else its URI.
  const std::string& spelling() const { return isFile() ? file_.str() : uri_; }
  /// The last part of that.
  std::string_view name() const { return fileNameOf(spelling()); }
  std::string displayFrom(const Path& folder) const { return isFile() ? file_.displayFrom(folder) : uri_; }

  /// Files sort by their paths and before buffers, and a document comes right before its regions.
  auto operator<=>(const SourceId&) const = default;
  OCLSP_SERIALIZED(uri_, file_, region_)

 private:
  std::string uri_;
  Path file_;
  size_t region_ = 0;
};

}  // namespace oclsp

template <>
struct std::hash<oclsp::SourceId> {
  size_t operator()(const oclsp::SourceId& id) const noexcept {
    return std::hash<std::string>()(id.spelling());
  }
};
