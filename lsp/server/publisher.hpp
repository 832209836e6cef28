#pragma once

#include <map>
#include <set>
#include <vector>

#include "lsp/check/live/live_checks.hpp"
#include "lsp/server/client.hpp"

namespace oclsp {

/// What the client cannot show apart, such as notes, is joined to the message. `inUse` are the file's
/// devices.
protocol::Diagnostic toProtocol(const Client& client, const Diagnostic& diagnostic,
                                std::vector<DevicePtr> inUse);

/// Sends diagnostics to each document that shows a file, and clears them wherever they no longer belong.
class Publisher {
 public:
  Publisher(const Client& client, const Documents& documents, Project& project, const LiveChecks& checks)
      : client_(client), documents_(documents), project_(project), checks_(checks) {}

  void publish(const SourceId& source, const std::vector<Diagnostic>& diagnostics);

 private:
  const Client& client_;
  const Documents& documents_;
  Project& project_;
  const LiveChecks& checks_;
  /// For each document, the URIs under which the client now shows something.
  std::map<SourceId, std::set<protocol::Uri>> shown_;
};

}  // namespace oclsp
