#include "lsp/server/source_requests.hpp"

#include "lsp/workspace/project.hpp"

namespace oclsp {
namespace {

void failAsOutdated(const protocol::AnyReply& reply) {
  reply.fail(protocol::ErrorCode::ContentModified, "The file has changed.");
}

}  // namespace

SourcePtr SourceRequests::fileOf(const SourceId& source) const {
  if (checks_.programsFor(source).empty() && project_.programsFor(source).empty()) return nullptr;
  return project_.load(source).file;
}

void SourceRequests::withFile(const protocol::Uri& uri, const protocol::AnyReply& reply,
                              std::function<void(const SourcePtr&)> use) {
  const SourceId source = client_.sourceOf(uri);
  if (const SourcePtr file = fileOf(source)) return use(file);
  withIndex(source, reply, [this, source, use = std::move(use)] { use(fileOf(source)); });
}

void SourceRequests::withIndex(const SourceId& source, const protocol::AnyReply& reply,
                               std::function<void()> use) {
  if (project_.indexed()) return use();
  const TextPtr text = project_.textOf(source);
  reply.keep(analysis_.awaitIndex([this, source, text, reply, use = std::move(use)](bool) {
    sameText(text, project_.textOf(source)) ? use() : failAsOutdated(reply);
  }));
}

void SourceRequests::withSymbols(const SourcePtr& file, const protocol::AnyReply& reply,
                                 std::function<void(const analysis::FileSymbols*)> use) {
  reply.keep(analysis_.fileSymbols(file->id(), [file, reply, use = std::move(use)](const auto& symbols) {
    const TextPtr text = symbols ? symbols->prepared().textOf(file->id()) : nullptr;
    !text || sameText(text, file->text()) ? use(symbols.get()) : failAsOutdated(reply);
  }));
}

}  // namespace oclsp
