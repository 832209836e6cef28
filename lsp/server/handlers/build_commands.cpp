// The commands with which an editor picks a variant, and shows what the driver got and said.
#include <algorithm>

#include "base/collect.hpp"
#include "base/strings.hpp"
#include "lsp/ide/devices/build_texts.hpp"
#include "lsp/server/handlers/handlers.hpp"

namespace oclsp {
namespace {

using protocol::RawJson;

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

SourceId onlySourceIn(const Client& client, const RawJson& arguments) {
  const auto uris = protocol::fromJson<std::vector<protocol::Uri>>(arguments);
  if (uris.size() != 1) throw protocol::BadJson("expected one argument, the URI of a file");
  return client.sourceOf(uris.front());
}

std::vector<std::string> variantsOf(Project& project, const std::vector<SourceId>& sources) {
  std::vector<std::string> names;
  for (const SourceId& source : sources) {
    for (const ProgramPtr& program : project.programsFor(source)) {
      const std::string& name = program->variant;
      if (!name.empty()) addOnce(names, name);
    }
  }
  return names;
}

}  // namespace

void serveBuildCommands(Client& client, Project& project, LiveChecks& checks,
                        const std::function<void()>& picked) {
  const auto pick = [&checks, picked](const std::string& variant, const CommandReply& reply) {
    checks.pickVariant(variant);
    picked();
    reply({});
  };
  client.addCommand("oclsp.listVariants", [&](const RawJson& arguments, const CommandReply& reply) {
    VariantList list{variantsOf(project, {onlySourceIn(client, arguments)})};
    if (std::ranges::count(list.variants, checks.variant()) > 0)
      list.selected = protocol::toJson(checks.variant());
    reply(protocol::toJson(list));
  });
  client.addCommand("oclsp.selectVariant", [&project, pick](const RawJson& arguments,
                                                            const CommandReply& reply) {
    const auto given = protocol::fromJson<std::vector<std::optional<std::string>>>(arguments);
    const std::string name = given.empty() ? "" : given.front().value_or("");
    const std::vector<std::string> known = variantsOf(project, project.openBuffers());
    if (name.empty() || std::ranges::count(known, name) > 0) return pick(name, reply);
    const std::string choices = known.empty() ? "Name the entries of \"programs\" in oclsp.json to make some."
                                              : "The choices are: " + join(known, ", ") + ".";
    reply.fail(protocol::ErrorCode::RequestFailed, "No open file has a variant '" + name + "'. " + choices);
  });
  // A variant that the editor remembers may be of a file that is not open now.
  client.addCommand("oclsp.restoreVariant", [pick](const RawJson& arguments, const CommandReply& reply) {
    const auto names = protocol::fromJson<std::vector<std::string>>(arguments);
    if (names.size() != 1) throw protocol::BadJson("expected one argument, the name of a variant");
    pick(names.front(), reply);
  });
  client.addCommand("oclsp.showBuildLog", [&](const RawJson& arguments, const CommandReply& reply) {
    reply(protocol::toJson(TextResult{buildLogText(checks.buildsOf(onlySourceIn(client, arguments)))}));
  });
  client.addCommand("oclsp.showDriverSource", [&](const RawJson& arguments, const CommandReply& reply) {
    reply(protocol::toJson(TextResult{driverSourceText(checks.buildsOf(onlySourceIn(client, arguments)))}));
  });
}

}  // namespace oclsp
