#include "lsp/language/scope_cache.hpp"

#include <algorithm>
#include <utility>

#include "lsp/project/project.hpp"
#include "lsp/source/abridge.hpp"

namespace oclsp::language {
namespace {

constexpr size_t scopesKept = 4;

SourcePtr sourceAt(const Assembly& assembly, const std::string& path) {
  const auto found = std::ranges::find(assembly.map.sources, path, &SourceFile::path);
  return found != assembly.map.sources.end() && assembly.problem.empty() ? *found : nullptr;
}

}  // namespace

std::optional<ScopeView> ScopeCache::known(const Assembly& assembly, const Target& target,
                                           const SourcePtr& file, size_t offset) {
  const auto found =
      std::ranges::find_if(kept_, [&](const Kept& kept) { return kept.isFor(assembly, target); });
  if (found == kept_.end()) return std::nullopt;
  kept_.splice(kept_.begin(), kept_, found);
  latestPath_ = file->path();
  return ScopeView::of(found->scope, assembly.map.sources, file, file->codeOffset(offset));
}

std::optional<ScopeView> ScopeCache::knownSince(const Subject& subject, const std::string& path,
                                                size_t offset) {
  if (!subject.assembly || !reader_.holdsBeyond(subject, path)) return std::nullopt;
  const SourcePtr file = reader_.project().load(path, subject.assembly->unit.replacements).file;
  return file ? known(*subject.assembly, *subject.target, file, offset) : std::nullopt;
}

std::optional<ScopeView> ScopeCache::known(const Subject& subject, const std::string& path, size_t offset) {
  const SourcePtr file = sourceAt(*subject.assembly, path);
  return file ? known(*subject.assembly, *subject.target, file, offset) : std::nullopt;
}

Task<std::optional<ScopeView>> ScopeCache::viewFrom(Subject subject, std::string path, size_t offset) {
  if (std::optional<ScopeView> view = known(subject, path, offset)) co_return view;
  auto surveying = exactViewFrom(subject, path, offset);
  co_return co_await surveying;
}

Task<std::optional<ScopeView>> ScopeCache::exactViewFrom(Subject subject, std::string path, size_t offset) {
  const SourcePtr file = sourceAt(*subject.assembly, path);
  while (file) {
    if (std::optional<ScopeView> view = known(subject, path, offset); view && view->isExact()) co_return view;
    if (!flight_) begin(subject);
    const bool isOwn = flight_->assembly == subject.assembly;
    auto waiting = landing();
    const FileScopePtr scope = co_await waiting;
    if (!isOwn) continue;
    if (scope) co_return ScopeView::of(scope, subject.assembly->map.sources, file, file->codeOffset(offset));
    break;
  }
  co_return std::nullopt;
}

void ScopeCache::prepare(const Subject& subject) {
  const auto fits = [&](const Kept& kept) { return kept.isFor(*subject.assembly, *subject.target); };
  if (!flight_ && std::ranges::none_of(kept_, fits)) begin(subject);
}

void ScopeCache::forget() {
  ++forgettings_;
  kept_.clear();
  latestPath_.clear();
}

void ScopeCache::begin(const Subject& subject) {
  Assembly abridged =
      withoutBodies(*subject.assembly, [](const SourceFile&, const FunctionShape&) { return true; }, "");
  Inquiry inquiry = subject.inquiryAbout(abridged, Lane::FileScope);
  const auto landed = [this, subject, began = forgettings_](const SurveyPtr& survey) {
    const FileScopePtr scope = survey ? std::make_shared<const FileScope>(survey) : nullptr;
    if (scope && began == forgettings_) {
      kept_.remove_if([&](const Kept& kept) { return kept.isFor(*subject.assembly, *subject.target); });
      kept_.push_front({subject.target, scope});
      if (kept_.size() > scopesKept) kept_.pop_back();
    }
    const auto waiting = std::move(flight_->waiting);
    flight_.reset();
    for (const auto& waiter : waiting) waiter(scope);
  };
  flight_ = {subject.assembly,
             reader_.survey(subject, std::move(abridged), std::move(inquiry))
                 .start(reader_.loop(), landed, [](const std::string&) { return nullptr; })};
}

Callback<FileScopePtr> ScopeCache::landing() {
  return Callback<FileScopePtr>([this](std::function<void(FileScopePtr)> done) {
    flight_->waiting.push_back(std::move(done));
    return Ticket();
  });
}

}  // namespace oclsp::language
