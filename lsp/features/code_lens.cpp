// Shows above each kernel what it costs on each device.
#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lsp/insight/kernel_cards.hpp"
#include "lsp/live/live_checks.hpp"
#include "lsp/server/session.hpp"
#include "protocol/markup.hpp"

namespace oclsp {
namespace {

using protocol::RawJson;

constexpr const char* showKernelCommand = "oclsp.showKernel";

struct CodeLens {
  protocol::Range range;
  protocol::Command command;
  OCLSP_JSON(range, command)
};

struct KernelDescription {
  std::string text;
  OCLSP_JSON(text)
};

struct CodeLensRequest {
  static constexpr std::string_view method = "textDocument/codeLens";
  using Params = protocol::TextDocumentParams;
  using Result = std::vector<CodeLens>;
};

struct CodeLensRefreshRequest {
  static constexpr std::string_view method = "workspace/codeLens/refresh";
  using Params = protocol::Nothing;
  using Result = protocol::Nothing;
};

std::vector<CodeLens> lensesIn(const Session& session, const protocol::Uri& uri) {
  std::vector<CodeLens> lenses;
  for (const KernelReport& kernel : session.checks().kernelsIn(session.pathOf(uri))) {
    const std::vector arguments{protocol::toJson(uri), protocol::toJson(kernel.facts.name)};
    lenses.push_back(
        {session.locationOf(kernel.location).range, {kernelSummary(kernel), showKernelCommand, arguments}});
  }
  return lenses;
}

/// Fails the request, and gives nothing, unless the arguments name a kernel that has figures.
std::optional<std::string> figuresFor(const Session& session, const RawJson& arguments,
                                      const protocol::AnyReply& reply) {
  const auto given = protocol::fromJson<std::vector<std::string>>(arguments);
  if (given.size() != 2) {
    reply.fail(protocol::ErrorCode::InvalidParams, "Give the URI of a file and the name of a kernel.");
    return std::nullopt;
  }
  const std::string path = session.pathOf(protocol::Uri(given[0]));
  const std::string& name = given[1];
  const std::vector<KernelReport> kernels = session.checks().kernelsIn(path);
  if (std::ranges::none_of(kernels,
                           [&name](const KernelReport& kernel) { return kernel.facts.name == name; })) {
    reply.fail(protocol::ErrorCode::RequestFailed,
               "There are no figures for a kernel '" + name + "'. Save the file to measure its kernels.");
    return std::nullopt;
  }
  const std::string cards = describeKernel(name, kernels, session.checks().devicesFor(path), LinkTime::Save);
  return "Kernel " + name + " on " + protocol::plainTextOf(cards);
}

/// For an editor that has no better place for the figures than a message.
void showKernel(const Session& session, const RawJson& arguments, const protocol::Reply<RawJson>& reply) {
  if (const auto figures = figuresFor(session, arguments, reply)) {
    session.showMessage(protocol::MessageType::Info, *figures);
    reply({});
  }
}

void replyWithFigures(const Session& session, const RawJson& arguments,
                      const protocol::Reply<RawJson>& reply) {
  if (const auto figures = figuresFor(session, arguments, reply))
    reply(protocol::toJson(KernelDescription{*figures}));
}

void installCodeLens(Session& session) {
  session.advertise("codeLensProvider", R"({"resolveProvider":false})");
  session.router().on<CodeLensRequest>(
      [&session](const auto& params, auto reply) { reply(lensesIn(session, params.textDocument.uri)); });
  session.addCommand(showKernelCommand, std::bind_front(showKernel, std::cref(session)));
  session.addCommand("oclsp.describeKernel", std::bind_front(replyWithFigures, std::cref(session)));
  if (session.clientSupports("workspace.codeLens.refreshSupport")) {
    session.onKernelsChanged([&session] { session.router().request<CodeLensRefreshRequest>({}); });
  }
}

const Registered<Feature> codeLensFeature({installCodeLens});

}  // namespace
}  // namespace oclsp
