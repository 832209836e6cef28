#include "lsp/server/source_requests.hpp"

#include <algorithm>

#include "lsp/workspace/project.hpp"

namespace oclsp {
namespace {

void failAsOutdated(const protocol::AnyReply& reply) {
  reply.fail(protocol::ErrorCode::ContentModified, "The file has changed.");
}

}  // namespace

SourcePtr SourceRequests::fileOf(const SourceId& source) const {
  std::vector<ProgramPtr> programs = checks_.programsFor(source);
  if (programs.empty()) programs = project_.programsFor(source);
  const auto isOwnString = [&](const ProgramPtr& program) {
    const SourceId& unit = program->units.front().source;
    return unit.isRegion() && unit.document() == source;
  };
  return std::ranges::all_of(programs, isOwnString) ? nullptr : project_.load(source).file;
}

void SourceRequests::withHost(const SourceId& document, const protocol::AnyReply& reply,
                              std::function<void(const HostFilePtr&)> use) {
  if (!mayBeHost(document) || project_.configuration().excludes(document)) return use(nullptr);
  if (client_.hasOpen(document) && project_.hosts().isCurrent(document))
    return use(project_.hosts().find(document));
  const auto wanted = std::make_shared<bool>();
  project_.hosts().whenRead(
      document, [this, document, text = project_.textOf(document), reply, alive = std::weak_ptr(wanted),
                 use = std::move(use)](const HostFilePtr& host) {
        if (!alive.expired()) sameText(text, project_.textOf(document)) ? use(host) : failAsOutdated(reply);
      });
  reply.keep(wanted);
}

void SourceRequests::withCursor(const protocol::Uri& uri, protocol::Position position, OnLaunch onLaunch,
                                const protocol::AnyReply& reply,
                                std::function<void(const ide::Cursor&)> use) {
  const auto inHost = [=, this](const HostFilePtr& host) {
    const size_t offset = host ? client_.offsetOf(*host->text(), position) : 0;
    const SourceId region = host ? host->regionAt(offset) : SourceId();
    if (!region.empty()) return use({host->load(region), offset});
    const auto holdsIt = [&](const KernelMention& mention) { return mention.name.covers({offset, offset}); };
    if (!host || onLaunch == OnLaunch::Nothing || std::ranges::none_of(host->facts().mentions, holdsIt))
      return use({});
    const size_t index =
        std::ranges::find_if(host->facts().mentions, holdsIt) - host->facts().mentions.begin();
    reply.keep(
        project_.kernels().resolve(host).start(loop_, [=, this](const std::vector<MentionedKernels>& all) {
          if (all[index].kernels.empty()) return use({});
          const KernelSignature& kernel = all[index].kernels.front();
          use({project_.load(kernel.source).file, kernel.span.begin,
               host->locate(host->facts().mentions[index].name)});
        }));
  };
  withFile(uri, reply, [=, this](const SourcePtr& file) {
    file ? use({file, client_.offsetOf(*file->text(), position)})
         : withHost(client_.sourceOf(uri), reply, inHost);
  });
}

void SourceRequests::withFile(const protocol::Uri& uri, const protocol::AnyReply& reply,
                              std::function<void(const SourcePtr&)> use) {
  const SourceId source = client_.sourceOf(uri);
  withHost(source, reply, [=, this](const HostFilePtr&) {
    const SourcePtr file = fileOf(source);
    if (file || (mayBeHost(source) && !isCOrCpp(project_.hosts().languageOf(source)))) return use(file);
    withIndex(source, reply, [this, source, use] { use(fileOf(source)); });
  });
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
