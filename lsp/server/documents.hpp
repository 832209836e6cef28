// What the client has open, and the names by which it knows files.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "lsp/syntax/source_id.hpp"
#include "protocol/uri.hpp"

namespace oclsp {

struct Document {
  protocol::Uri uri;
  SourceId source;
  std::string languageId;
  std::optional<int64_t> version;
  TextPtr text;
};

struct OpenFolder {
  protocol::Uri uri;
  /// Canonical.
  Path path;
};

/// Through symbolic links, one file can be open as several documents.
class Documents {
 public:
  /// The document may be open already.
  Document& open(const protocol::Uri& uri);
  void close(const protocol::Uri& uri);
  /// Null unless it is open. How the URI is escaped does not matter.
  Document* find(const protocol::Uri& uri);
  std::vector<const Document*> showing(const SourceId& source) const;

  /// Both ignore a folder that is not on this machine's disk.
  void addFolder(const protocol::Uri& uri);
  void removeFolder(const protocol::Uri& uri);
  const std::vector<OpenFolder>& folders() const { return folders_; }

  /// The open documents whose symbolic links have come to lead to another path. Opening one again mends that.
  std::vector<Document> relinkedDocuments() const;
  /// Follows the links of the folders and of closed files again. Returns whether a folder's path has changed.
  bool followLinks();

  SourceId sourceOf(const protocol::Uri& uri) const;
  /// As the file was last opened, or else below the folder that holds it as the client spells that.
  protocol::Uri uriOf(const SourceId& source) const;

 private:
  /// By the path as the client spells it, with links not followed.
  std::map<SourceId, Document> open_;
  std::map<SourceId, protocol::Uri> lastSpelling_;
  std::vector<OpenFolder> folders_;
};

}  // namespace oclsp
