// Shows the parameters of the call that is being typed.
#include <algorithm>
#include <variant>

#include "base/strings.hpp"
#include "lsp/ide/completion/completion.hpp"
#include "lsp/server/handlers/handlers.hpp"

namespace oclsp {
namespace {

struct ParameterInformation {
  /// Its text, or where it begins and ends in the signature.
  std::variant<std::string, std::vector<size_t>> label;
  OCLSP_JSON(label)
};

/// An index, or null for none.
using ActiveParameter = std::optional<protocol::RawJson>;

struct SignatureInformation {
  std::string label;
  std::optional<protocol::MarkupContent> documentation;
  std::vector<ParameterInformation> parameters;
  ActiveParameter activeParameter;
  OCLSP_JSON(label, documentation, parameters, activeParameter)
};

struct SignatureHelp {
  std::vector<SignatureInformation> signatures;
  size_t activeSignature = 0;
  ActiveParameter activeParameter;
  OCLSP_JSON(signatures, activeSignature, activeParameter)
};

using SignatureHelpRequest =
    protocol::Request<"textDocument/signatureHelp", protocol::TextDocumentPositionParams,
                      std::optional<SignatureHelp>>;

bool signatureSupports(const Client& client, const std::string& capability) {
  return client.supports("textDocument.signatureHelp.signatureInformation." + capability);
}

std::vector<ParameterInformation> parametersIn(const Client& client, const std::string& label,
                                               const std::vector<std::string>& parameters) {
  const bool takesOffsets = signatureSupports(client, "parameterInformation.labelOffsetSupport");
  const Text text(label);
  const auto column = [&](size_t offset) { return text.positionOf(offset, client.columnUnit()).column; };
  std::vector<ParameterInformation> described;
  size_t from = label.find('(');
  for (const std::string& parameter : parameters) {
    const size_t begin = label.find(parameter, from);
    if (!takesOffsets || begin == std::string::npos) {
      described.push_back({printable(parameter)});
      continue;
    }
    from = begin + parameter.size();
    described.push_back({std::vector{column(begin), column(from)}});
  }
  return described;
}

/// The active signature is the first that has room for the argument.
std::optional<SignatureHelp> helpFor(const Client& client, const ide::CallSignatures& call) {
  if (call.signatures.empty()) return std::nullopt;
  SignatureHelp help;
  std::optional<size_t> active;
  for (const auto& [label, parameters, documentation] : call.signatures) {
    const bool isVariadic = !parameters.empty() && parameters.back().ends_with("...");
    const bool hasRoom = isVariadic || call.argument < parameters.size();
    if (hasRoom && !active) active = help.signatures.size();
    SignatureInformation& signature = help.signatures.emplace_back(SignatureInformation{printable(label)});
    signature.parameters = parametersIn(client, signature.label, parameters);
    // A client that cannot highlight no parameter would highlight the first, and the last is nearer to the
    // truth.
    if (!hasRoom && signatureSupports(client, "noActiveParameterSupport")) {
      signature.activeParameter = protocol::toJson(protocol::Nothing{});
    } else if (!parameters.empty()) {
      signature.activeParameter = protocol::toJson(std::min(call.argument, parameters.size() - 1));
    }
    if (!documentation.empty())
      signature.documentation =
          client.markup("textDocument.signatureHelp.signatureInformation.documentationFormat", documentation);
  }
  help.activeSignature = active.value_or(0);
  help.activeParameter = help.signatures[help.activeSignature].activeParameter;
  if (!signatureSupports(client, "activeParameterSupport")) {
    for (SignatureInformation& signature : help.signatures) signature.activeParameter.reset();
  }
  return help;
}

}  // namespace

void serveSignatureHelp(Client& client, SourceRequests& requests, analysis::Analysis& analysis) {
  client.advertise("signatureHelpProvider",
                   R"json({"triggerCharacters":["(",","],"retriggerCharacters":[")"]})json");
  requests.onCursor<SignatureHelpRequest>([&](const ide::Cursor& cursor, const auto&, const auto& reply) {
    findSignatures(analysis, cursor,
                   responder<ide::CallSignatures>(reply, std::bind_front(helpFor, std::cref(client))));
  });
}

}  // namespace oclsp
