// Shows the parameters of the call that is being typed.
#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/strings.hpp"
#include "lsp/assist/surroundings.hpp"
#include "lsp/builtins/catalog.hpp"
#include "lsp/features/session_analysis.hpp"
#include "lsp/features/source_requests.hpp"
#include "lsp/language/doc_comment.hpp"
#include "lsp/project/project.hpp"
#include "lsp/server/session.hpp"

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

struct SignatureHelpRequest {
  static constexpr std::string_view method = "textDocument/signatureHelp";
  using Params = protocol::TextDocumentPositionParams;
  using Result = std::optional<SignatureHelp>;
};

using HelpReply = protocol::Reply<SignatureHelpRequest::Result>;

class HelpWriter {
 public:
  HelpWriter(const Session& session, size_t argument) : session_(session), argument_(argument) {}

  void add(const std::string& label, const std::vector<std::string>& parameters,
           const std::string& markdown) {
    const bool isVariadic = !parameters.empty() && parameters.back().ends_with("...");
    const bool hasRoom = isVariadic || argument_ < parameters.size();
    if (hasRoom && !active_) active_ = signatures_.size();
    SignatureInformation signature{.label = printable(label)};
    signature.parameters = describe(signature.label, parameters);
    // A client that cannot show none falls back on the first, and the last is nearer to the truth.
    if (!hasRoom && supports("noActiveParameterSupport")) {
      signature.activeParameter = protocol::toJson(protocol::Nothing{});
    } else if (!parameters.empty()) {
      signature.activeParameter = protocol::toJson(std::min(argument_, parameters.size() - 1));
    }
    if (!markdown.empty()) {
      signature.documentation =
          session_.markup("textDocument.signatureHelp.signatureInformation.documentationFormat", markdown);
    }
    signatures_.push_back(std::move(signature));
  }

  /// The active signature is the first that has room for the argument.
  std::optional<SignatureHelp> help() const {
    if (signatures_.empty()) return std::nullopt;
    const size_t active = active_.value_or(0);
    SignatureHelp help{signatures_, active, signatures_[active].activeParameter};
    if (!supports("activeParameterSupport")) {
      for (SignatureInformation& signature : help.signatures) signature.activeParameter.reset();
    }
    return help;
  }

 private:
  bool supports(const std::string& capability) const {
    return session_.clientSupports("textDocument.signatureHelp.signatureInformation." + capability);
  }

  std::vector<ParameterInformation> describe(const std::string& label,
                                             const std::vector<std::string>& parameters) const {
    const bool takesOffsets = supports("parameterInformation.labelOffsetSupport");
    const Text text(label);
    const auto column = [&](size_t offset) { return text.positionOf(offset, session_.columnUnit()).column; };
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

  const Session& session_;
  size_t argument_;
  std::vector<SignatureInformation> signatures_;
  std::optional<size_t> active_;
};

/// The user's own functions and macros hide a built-in of the same name.
std::optional<SignatureHelp> helpFor(const Session& session, const assist::Call& call,
                                     const std::vector<language::Signature>& own) {
  HelpWriter writer(session, call.argument);
  for (const language::Signature& signature : own) {
    writer.add(signature.label, signature.parameters, language::commentAsMarkdown(signature.documentation));
  }
  const builtins::Builtin* builtin =
      call.isAttribute ? builtins::findAttribute(call.name) : builtins::find(call.name);
  if (own.empty() && builtin != nullptr) {
    const std::string explanation = builtins::explanation(*builtin);
    for (const builtins::Signature& signature : builtin->signatures) {
      writer.add(signature.label, signature.parameters, explanation);
    }
  }
  return writer.help();
}

/// What an alias such as `#define root native_sqrt` stands for on this device. Empty for any other name.
std::string aliasedBy(const language::NameAt& name) {
  const std::string expansion = name.expansion.value_or("");
  return std::ranges::all_of(expansion, isIdentifierChar) ? expansion : "";
}

void helpWithAlias(Session& session, const std::string& path, assist::Call call, const HelpReply& reply) {
  reply.keep(
      analysisOf(session).nameAt(path, call.offset, [&session, path, call, reply](const auto& name) mutable {
        call.name = aliasedBy(name);
        if (call.name.empty()) return reply(std::nullopt);
        reply.keep(analysisOf(session).signatures(
            path, call.offset, call.name,
            [&session, call, reply](const auto& own) { reply(helpFor(session, call, own)); }));
      }));
}

void help(Session& session, const protocol::TextDocumentPositionParams& params, const HelpReply& reply) {
  const auto cursor = session.cursorAt(params);
  const SourcePtr file = cursor ? session.project().load(cursor->path).file : nullptr;
  const auto call = file ? assist::surroundingsAt(*file, cursor->offset).call : std::nullopt;
  if (!call) return reply(std::nullopt);
  if (call->isAttribute) return reply(helpFor(session, *call, {}));
  reply.keep(
      analysisOf(session).signatures(cursor->path, cursor->offset, call->name,
                                     [&session, path = cursor->path, call = *call, reply](const auto& own) {
                                       const std::optional<SignatureHelp> found = helpFor(session, call, own);
                                       found ? reply(found) : helpWithAlias(session, path, call, reply);
                                     }));
}

void installSignatureHelp(Session& session) {
  session.advertise("signatureHelpProvider",
                    R"json({"triggerCharacters":["(",","],"retriggerCharacters":[")"]})json");
  onSourceRequest<SignatureHelpRequest>(
      session, [&session](const auto& params, const auto& reply) { help(session, params, reply); });
}

const Registered<Feature> signatureHelpFeature({installSignatureHelp});

}  // namespace
}  // namespace oclsp
