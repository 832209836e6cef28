// Formats a file, or some of its lines, with the user's clang-format.
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "lsp/assist/clang_format.hpp"
#include "lsp/features/source_requests.hpp"
#include "lsp/project/project.hpp"
#include "lsp/server/session.hpp"

namespace oclsp {
namespace {

struct FormattingOptions {
  std::optional<unsigned> tabSize;
  std::optional<bool> insertSpaces;
  OCLSP_JSON(tabSize, insertSpaces)
};

struct FormattingRequest {
  static constexpr std::string_view method = "textDocument/formatting";
  struct Params {
    protocol::TextDocumentIdentifier textDocument;
    std::optional<protocol::Range> range;
    std::optional<FormattingOptions> options;
    OCLSP_JSON(textDocument, range, options)
  };
  using Result = std::vector<protocol::TextEdit>;
};

struct RangeFormattingRequest : FormattingRequest {
  static constexpr std::string_view method = "textDocument/rangeFormatting";
};

using FormattingReply = protocol::Reply<FormattingRequest::Result>;

void answer(Session& session, const SourceFile& file, assist::Formatted formatted,
            const FormattingReply& reply) {
  // Editors hide the reason of a failed request in their logs.
  if (!formatted.problem.empty()) session.showMessage(protocol::MessageType::Warning, formatted.problem);
  if (!sameText(session.project().textOf(file.path()), file.text())) {
    return reply.fail(protocol::ErrorCode::ContentModified, "The file changed while it was being formatted.");
  }
  std::vector<protocol::TextEdit> edits;
  edits.reserve(formatted.edits.size());
  for (assist::Edit& edit : formatted.edits) {
    edits.push_back({session.rangeOf(*file.text(), edit.span), std::move(edit.text)});
  }
  reply(edits);
}

void format(Session& session, const FormattingRequest::Params& params, const FormattingReply& reply) {
  const auto source = session.sourceOf(params.textDocument.uri);
  assist::FormatJob job =
      source ? assist::formatJobFor(session.project(), source->path) : assist::FormatJob();
  const SourcePtr file = job.file;
  if (!file) return reply({});
  if (params.range) job.part = session.spanOf(*file->text(), *params.range);
  if (params.options) {
    job.tabSize = params.options->tabSize.value_or(job.tabSize);
    job.insertSpaces = params.options->insertSpaces.value_or(job.insertSpaces);
  }
  reply.keep(
      assist::format(session.loop(), std::move(job), [&session, file, reply](assist::Formatted formatted) {
        answer(session, *file, std::move(formatted), reply);
      }));
}

void installFormatting(Session& session) {
  const auto handle = [&session](const auto& params, const FormattingReply& reply) {
    format(session, params, reply);
  };
  session.advertise("documentFormattingProvider");
  session.advertise("documentRangeFormattingProvider");
  onSourceRequest<FormattingRequest>(session, handle);
  onSourceRequest<RangeFormattingRequest>(session, handle);
}

const Registered<Feature> formattingFeature({installFormatting});

}  // namespace
}  // namespace oclsp
