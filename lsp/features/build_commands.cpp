// The commands with which an editor picks a variant, and shows what the driver got and said.
#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/strings.hpp"
#include "lsp/insight/build_texts.hpp"
#include "lsp/live/live_checks.hpp"
#include "lsp/server/session.hpp"

namespace oclsp {
namespace {

using protocol::RawJson;
using Reply = protocol::Reply<RawJson>;

struct VariantList {
  std::vector<std::string> variants;
  /// A name, or null.
  RawJson selected;
  OCLSP_JSON(variants, selected)
};

struct TextResult {
  std::string text;
  OCLSP_JSON(text)
};

class BuildCommands {
 public:
  explicit BuildCommands(Session& session) : session_(session) {}

  void listVariants(const RawJson& arguments, const Reply& reply) {
    VariantList list{variantsOf({pathIn(arguments)})};
    const std::string& picked = session_.checks().variant();
    if (std::ranges::count(list.variants, picked) > 0) list.selected = protocol::toJson(picked);
    reply(protocol::toJson(list));
  }

  void selectVariant(const RawJson& arguments, const Reply& reply) {
    const auto given = protocol::fromJson<std::vector<std::optional<std::string>>>(arguments);
    const std::string name = given.empty() ? "" : given.front().value_or("");
    const std::vector<std::string> known = variantsOf(session_.project().openBuffers());
    if (!name.empty() && std::ranges::count(known, name) == 0) {
      const std::string choices = known.empty()
                                      ? "Name the entries of \"programs\" in oclsp.json to make some."
                                      : "The choices are: " + join(known, ", ") + ".";
      return reply.fail(protocol::ErrorCode::RequestFailed,
                        "No open file has a variant '" + name + "'. " + choices);
    }
    pick(name, reply);
  }

  /// A pick from an earlier session may be of a file that is not open now.
  void restoreVariant(const RawJson& arguments, const Reply& reply) {
    const auto names = protocol::fromJson<std::vector<std::string>>(arguments);
    if (names.size() != 1) throw protocol::BadJson("expected one argument, the name of a variant");
    pick(names.front(), reply);
  }

  void showBuildLog(const RawJson& arguments, const Reply& reply) {
    reply(protocol::toJson(TextResult{buildLogText(session_.checks().buildsOf(pathIn(arguments)))}));
  }

  void showDriverSource(const RawJson& arguments, const Reply& reply) {
    reply(protocol::toJson(TextResult{driverSourceText(session_.checks().buildsOf(pathIn(arguments)))}));
  }

 private:
  void pick(const std::string& variant, const Reply& reply) {
    session_.checks().pickVariant(variant);
    session_.workspaceChanged();
    reply({});
  }

  std::string pathIn(const RawJson& arguments) const {
    const auto uris = protocol::fromJson<std::vector<protocol::Uri>>(arguments);
    if (uris.size() != 1) throw protocol::BadJson("expected one argument, the URI of a file");
    return session_.pathOf(uris.front());
  }

  std::vector<std::string> variantsOf(const std::vector<std::string>& paths) const {
    std::vector<std::string> names;
    for (const std::string& path : paths) {
      for (const ProgramPtr& program : session_.project().programsFor(path)) {
        const std::string& name = program->variant;
        if (!name.empty() && std::ranges::count(names, name) == 0) names.push_back(name);
      }
    }
    return names;
  }

  Session& session_;
};

void installBuildCommands(Session& session) {
  auto* commands = &session.service<BuildCommands>();
  session.addCommand("oclsp.listVariants", std::bind_front(&BuildCommands::listVariants, commands));
  session.addCommand("oclsp.selectVariant", std::bind_front(&BuildCommands::selectVariant, commands));
  session.addCommand("oclsp.restoreVariant", std::bind_front(&BuildCommands::restoreVariant, commands));
  session.addCommand("oclsp.showBuildLog", std::bind_front(&BuildCommands::showBuildLog, commands));
  session.addCommand("oclsp.showDriverSource", std::bind_front(&BuildCommands::showDriverSource, commands));
}

const Registered<Feature> buildCommandsFeature({installBuildCommands});

}  // namespace
}  // namespace oclsp
