// Formats a file, or some of its lines, with the user's clang-format.
#include <utility>

#include "lsp/ide/format/clang_format.hpp"
#include "lsp/server/handlers/handlers.hpp"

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

void answerWithEdits(const Client& client, Project& project, const SourceFile& file,
                     const ide::Formatted& formatted, const FormattingReply& reply) {
  // Editors hide the reason of a failed request in their logs.
  if (!formatted.problem.empty()) client.showMessage(Severity::Warning, formatted.problem);
  if (!sameText(project.textOf(file.id()), file.text())) {
    return reply.fail(protocol::ErrorCode::ContentModified, "The file changed while it was being formatted.");
  }
  reply(collect(formatted.edits, [&](const ide::Edit& edit) {
    return protocol::TextEdit{client.rangeOf(*file.text(), edit.span), edit.text};
  }));
}

}  // namespace

void serveFormatting(Client& client, SourceRequests& requests, EventLoop& loop, Project& project) {
  const auto format = [&](const SourcePtr& file, const FormattingRequest::Params& params,
                          const FormattingReply& reply) {
    ide::FormatJob job = ide::formatJobFor(project, file->id());
    if (!job.file) return reply({});
    if (params.range) job.part = client.spanOf(*file->text(), *params.range);
    if (params.options) {
      job.tabSize = params.options->tabSize.value_or(job.tabSize);
      job.insertSpaces = params.options->insertSpaces.value_or(job.insertSpaces);
    }
    reply.keep(ide::format(loop, std::move(job), [&, file, reply](const ide::Formatted& formatted) {
      answerWithEdits(client, project, *file, formatted, reply);
    }));
  };
  // A file that includes this one may make a string of its text, and only the index knows of that file.
  const auto handle = [&requests, format](const SourcePtr& file, const auto& params, const auto& reply) {
    requests.withIndex(file->id(), reply, [=] { format(file, params, reply); });
  };
  client.advertise("documentFormattingProvider");
  client.advertise("documentRangeFormattingProvider");
  requests.onFile<FormattingRequest>(handle);
  requests.onFile<RangeFormattingRequest>(handle);
}

}  // namespace oclsp
