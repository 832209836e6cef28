#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "lsp/diagnostics/diagnostic.hpp"
#include "lsp/server/session.hpp"

namespace oclsp {

/// As the client gets it: what it cannot show apart is joined to the message.
protocol::Diagnostic toProtocol(const Session& session, const Diagnostic& diagnostic);

/// Sends diagnostics to each document that shows a file, and clears them wherever they no longer belong.
class Publisher {
 public:
  Publisher(const Session& session, const Documents& documents) : session_(session), documents_(documents) {}

  void publish(const std::string& path, const std::vector<Diagnostic>& diagnostics);

 private:
  const Session& session_;
  const Documents& documents_;
  /// For each path, the URIs under which the client now shows something.
  std::map<std::string, std::set<protocol::Uri>> shown_;
};

}  // namespace oclsp
