// Shows above each kernel what it costs on each device, and above a file how its build was inferred.
#include <algorithm>

#include "lsp/ide/devices/kernel_cards.hpp"
#include "lsp/ide/inferred_builds.hpp"
#include "lsp/server/handlers/handlers.hpp"
#include "protocol/markup.hpp"

namespace oclsp {
namespace {

using protocol::RawJson;

constexpr const char* showKernelCommand = "oclsp.showKernel";
constexpr const char* showInferenceCommand = "oclsp.showInference";

struct CodeLens {
  protocol::Range range;
  protocol::Command command;
  OCLSP_JSON(range, command)
};

struct KernelDescription {
  std::string text;
  OCLSP_JSON(text)
};

using CodeLensRequest =
    protocol::Request<"textDocument/codeLens", protocol::TextDocumentParams, std::vector<CodeLens>>;
using CodeLensRefreshRequest =
    protocol::Request<"workspace/codeLens/refresh", protocol::Nothing, protocol::Nothing>;

std::vector<CodeLens> lensesIn(const Client& client, const LiveChecks& checks, const protocol::Uri& uri) {
  std::vector<CodeLens> lenses;
  for (const KernelReport& kernel : checks.kernelsIn(client.sourceOf(uri))) {
    const std::vector arguments{protocol::toJson(uri), protocol::toJson(kernel.facts.name)};
    lenses.push_back(
        {client.rangeOf(kernel.location), {kernelSummary(kernel), showKernelCommand, arguments}});
  }
  if (const auto inferred = ide::inferredAmong(checks.programsFor(client.sourceOf(uri))); !inferred.empty())
    lenses.push_back(
        {{}, {ide::inferenceSummary(inferred), showInferenceCommand, std::vector{protocol::toJson(uri)}}});
  return lenses;
}

void showInference(const Client& client, const LiveChecks& checks, const RawJson& arguments,
                   const CommandReply& reply) {
  const auto uris = protocol::fromJson<std::vector<protocol::Uri>>(arguments);
  const auto inferred = uris.size() == 1
                            ? ide::inferredAmong(checks.programsFor(client.sourceOf(uris.front())))
                            : std::vector<ProgramPtr>();
  if (inferred.empty())
    return reply.fail(protocol::ErrorCode::RequestFailed,
                      "Give the URI of an open file whose build was learned from its host.");
  const std::string text =
      protocol::plainTextOf(ide::describeInference(inferred, [](const SourceId&) { return ""; }));
  client.showMessage(Severity::Information, text);
  const std::vector<Location> reasons = inferred.back()->inferred->reasons();
  if (!reasons.empty())
    client.showDocument(client.uriOf(reasons.front().source), client.rangeOf(reasons.front()));
  reply(protocol::toJson(KernelDescription{text}));
}

/// Fails the request, and gives nothing, unless the arguments name a kernel that has figures.
std::optional<std::string> figuresFor(const Client& client, const LiveChecks& checks,
                                      const RawJson& arguments, const protocol::AnyReply& reply) {
  const auto given = protocol::fromJson<std::vector<std::string>>(arguments);
  if (given.size() != 2) {
    reply.fail(protocol::ErrorCode::InvalidParams, "Give the URI of a file and the name of a kernel.");
    return std::nullopt;
  }
  const SourceId source = client.sourceOf(protocol::Uri(given[0]));
  const std::string& name = given[1];
  const std::vector<KernelReport> kernels = checks.kernelsIn(source);
  if (std::ranges::none_of(kernels,
                           [&name](const KernelReport& kernel) { return kernel.facts.name == name; })) {
    reply.fail(protocol::ErrorCode::RequestFailed,
               "There are no figures for a kernel '" + name + "'. Save the file to measure its kernels.");
    return std::nullopt;
  }
  const std::string cards = describeKernel(name, kernels, checks.devicesFor(source), LinkTime::Save);
  return "Kernel " + name + " on " + protocol::plainTextOf(cards);
}

}  // namespace

void serveCodeLens(Client& client, const LiveChecks& checks) {
  client.advertise("codeLensProvider", R"({"resolveProvider":false})");
  client.router().on<CodeLensRequest>([&](const auto& params, const auto& reply) {
    reply(lensesIn(client, checks, params.textDocument.uri));
  });
  // This is for an editor that has no better place for the figures than a message.
  client.addCommand(showKernelCommand, [&](const RawJson& arguments, const CommandReply& reply) {
    if (const auto figures = figuresFor(client, checks, arguments, reply)) {
      client.showMessage(Severity::Information, *figures);
      reply({});
    }
  });
  client.addCommand(showInferenceCommand,
                    std::bind_front(showInference, std::cref(client), std::cref(checks)));
  client.addCommand("oclsp.describeKernel", [&](const RawJson& arguments, const CommandReply& reply) {
    if (const auto figures = figuresFor(client, checks, arguments, reply))
      reply(protocol::toJson(KernelDescription{*figures}));
  });
}

void refreshCodeLenses(const Client& client) {
  if (client.supports("workspace.codeLens.refreshSupport"))
    client.router().request<CodeLensRefreshRequest>({});
}

}  // namespace oclsp
