#pragma once

#include <functional>
#include <map>
#include <string>

#include "lsp/server/client.hpp"
#include "lsp/workspace/settings/configuration.hpp"
#include "protocol/lifecycle.hpp"

namespace oclsp {

/// Gathers the section "oclsp" from the client and hands it to the configuration. Key by key, what the client
/// answers for a folder beats what it answers for none, then what it pushed, then `initializationOptions`.
class EditorSettings {
 public:
  /// `ready` follows each `refresh`, and says whether the configuration is different now.
  EditorSettings(EventLoop& loop, const Client& client, const Documents& documents,
                 Configuration& configuration, const protocol::InitializeRequest::Params& params,
                 std::function<void(bool changed)> ready);

  /// Takes the `settings` of `workspace/didChangeConfiguration`.
  void setPushed(const protocol::RawJson& settings);
  /// Asks the client, if it can be asked.
  void refresh();
  /// Hands over what is known now, and returns whether anything has changed.
  bool apply();
  /// Whether an answer is on its way. A client that takes too long is not waited for.
  bool awaited() const { return patience_.pending(); }

 private:
  using Section = std::map<std::string, protocol::RawJson>;

  Section sectionIn(protocol::JsonView section) const;

  const Client& client_;
  const Documents& documents_;
  Configuration& configuration_;
  std::function<void(bool)> ready_;
  Timer patience_;
  unsigned requests_ = 0;

  /// The client's settings may come from the project, so only `initial_` can name commands.
  bool untrusted_ = false;
  Section initial_;
  Section pushed_;
  /// These two are by folder. The empty one stands for all other files.
  std::map<Path, Section> pulled_;
  std::map<Path, std::string> applied_;
};

}  // namespace oclsp
