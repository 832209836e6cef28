#include "lsp/workspace/host_files.hpp"

#include <algorithm>
#include <utility>

#include "base/limits.hpp"
#include "base/strings.hpp"
#include "lsp/syntax/file_types.hpp"
#include "lsp/workspace/host_text.hpp"

namespace oclsp {
namespace {

/// A keystroke's compile goes first.
constexpr Milliseconds reparseDelay{150};

}  // namespace

std::vector<SourceId> HostFile::regions() const {
  std::vector<SourceId> all(facts_->strings.size());
  for (size_t index = 0; index < all.size(); ++index) all[index] = regionOf(index);
  return all;
}

SourcePtr HostFile::load(const SourceId& region, const Replacements& replacements) const {
  const size_t index = region.regionNumber() - 1;
  if (index >= facts_->strings.size()) return nullptr;
  SourcePtr& source = sources_[{region, replacements}];
  if (!source)
    source = std::make_shared<const SourceFile>(region, text_, replacements,
                                                HostStringPtr(facts_, &facts_->strings[index]));
  return source;
}

std::string HostFile::nameOf(const SourceId& region) const {
  std::map<std::string, size_t> uses;
  while (names_.size() < facts_->strings.size()) {
    const SourcePtr source = load(regionOf(names_.size()));
    std::vector<std::string> kernels;
    for (const FunctionShape& function : source->outline().functions) {
      if (function.isKernel) kernels.emplace_back(source->code(function.name));
    }
    const std::string name = join(kernels, " ");
    names_.push_back(++uses[name] > 1 || name.empty() ? name + "#" + std::to_string(uses[name]) : name);
  }
  return names_.at(region.regionNumber() - 1);
}

SourceId HostFile::regionAt(size_t offset) const {
  const auto holdsIt = [&](const StringPiece& piece) {
    return piece.isLiteral() && piece.span.covers({offset, offset});
  };
  for (size_t index = 0; index < facts_->strings.size(); ++index) {
    if (std::ranges::any_of(facts_->strings[index].pieces, holdsIt)) return regionOf(index);
  }
  return {};
}

HostLanguage HostFiles::languageOf(const SourceId& source) const {
  const OpenBuffer* buffer = store_.bufferOf(source);
  const std::string languageId = buffer != nullptr ? lowercase(buffer->languageId) : "";
  const HostLanguage language = hostLanguageOf(source.name(), languageId);
  return isCOrCpp(language) && languageId.starts_with("opencl") ? HostLanguage::None : language;
}

void HostFiles::bufferChanged(const SourceId& document) {
  if (languageOf(document) == HostLanguage::None && !known_.contains(document)) return;
  KnownHost& known = known_[document];
  const OpenBuffer* buffer = store_.bufferOf(document);
  if (buffer == nullptr) {
    known.reparse.reset();
    return diskChanged(document.file());
  }
  std::optional<HostFacts> shifted =
      known.file && known.buffer ? afterEditInLiteral(known.file->facts(), *known.buffer, *buffer->text)
                                 : std::nullopt;
  known.reparse.reset();
  // A kernel's header often speaks of OpenCL, and its keystrokes must not wait to hear that it has no
  // strings.
  const bool isPlainHeader =
      known.buffer && !known.file && isIncludable(document.name()) && mayUseOpenCl(buffer->text->view());
  if (!shifted && !isPlainHeader) return parse(document);
  if (shifted) known.file = std::make_shared<const HostFile>(document, buffer->text, std::move(*shifted));
  known.buffer = buffer->text;
  known.reparse = std::make_unique<Timer>(loop_);
  known.reparse->start(reparseDelay, [this, document] { parse(document); });
}

void HostFiles::diskChanged(const Path& path) {
  if (const auto known = known_.find(path); known != known_.end()) known->second.stamp = {};
  surveys_.diskChanged(path);
}

HostFilePtr HostFiles::find(const SourceId& source) const {
  const auto known = known_.find(source.document());
  return known == known_.end() ? nullptr : known->second.file;
}

bool HostFiles::hasStrings(const SourceId& source) const {
  const HostFilePtr file = find(source);
  return file && !file->facts().strings.empty();
}

bool HostFiles::isCurrent(const SourceId& document, const KnownHost& known) const {
  if (const OpenBuffer* buffer = store_.bufferOf(document)) return known.buffer == buffer->text;
  return !known.buffer && known.stamp == stampOf(document.file()) &&
         (known.stamp != FileStamp() || !known.file);
}

bool HostFiles::isCurrent(const SourceId& source) const {
  const auto known = known_.find(source.document());
  return known == known_.end() || store_.bufferOf(source) == nullptr ||
         isCurrent(known->first, known->second);
}

bool HostFiles::isBusy() const {
  return std::ranges::any_of(store_.buffers(), [&](const auto& buffer) {
    const auto known = known_.find(buffer.first);
    return known != known_.end() &&
           (known->second.isParsing || (known->second.reparse && known->second.reparse->pending()));
  });
}

void HostFiles::whenRead(const SourceId& document, std::function<void(HostFilePtr)> done) {
  if (languageOf(document) != HostLanguage::None && !isCurrent(document, known_[document])) parse(document);
  const auto known = known_.find(document);
  if (known != known_.end() && known->second.isParsing && !isCurrent(document, known->second))
    return known->second.waiting.push_back(std::move(done));
  loop_.post([done = std::move(done), file = find(document)] { done(file); });
}

void HostFiles::parse(const SourceId& document, bool isRepeat) {
  KnownHost& known = known_[document];
  if (known.isParsing) return;
  const OpenBuffer* open = store_.bufferOf(document);
  const TextPtr buffer = open != nullptr ? open->text : nullptr;
  const FileStamp stamp = buffer ? FileStamp() : stampOf(document.file());
  HostText onDisk = buffer ? HostText() : readHostText(document.file(), limits::sourceBytes);
  const TextPtr text = buffer ? buffer : makeText(std::move(onDisk.text));
  const HostLanguage language = languageOf(document);
  const bool isRelevant = language != HostLanguage::None && mayUseOpenCl(text->view());
  const std::string problem = isRelevant ? onDisk.problem : "";
  const auto done = [this, document, buffer, stamp, text, problem](HostReply reply) {
    HostFacts& facts = reply.facts;
    if (!problem.empty()) facts.problem = problem;
    const HostFilePtr file =
        facts == HostFacts() ? nullptr : std::make_shared<const HostFile>(document, text, std::move(facts));
    parsed(document, {file, buffer, stamp});
  };
  if (!isRelevant && !known.file && known.waiting.empty() && !isRepeat) {
    known.buffer = buffer;
    known.stamp = stamp;
    return;
  }
  known.isParsing = true;
  client_.read({language, isRelevant && problem.empty() ? text : makeText("")}, done);
}

void HostFiles::parsed(const SourceId& document, KnownHost next) {
  KnownHost& known = known_[document];
  known.isParsing = false;
  if (!isCurrent(document, next)) {
    if (!known.reparse || !known.reparse->pending() || !known.waiting.empty()) parse(document, true);
    return;
  }
  const bool isSame =
      next.buffer && next.buffer == known.buffer &&
      (next.file && known.file ? next.file->facts() == known.file->facts() : next.file == known.file);
  if (!isSame) known.file = next.file;
  known.buffer = next.buffer;
  known.stamp = next.stamp;
  const auto waiting = std::exchange(known.waiting, {});
  const HostFilePtr file = known.file;
  if (next.buffer && onParsed) onParsed(document, !isSame);
  for (const auto& done : waiting) done(file);
}

Task<std::vector<SourceId>> HostFiles::below(Path folder) {
  auto surveying = surveys_.of(folder, true);
  const std::shared_ptr<const HostSurvey> survey = co_await surveying;
  std::set<SourceId> all;
  for (const auto& [path, host] : *survey) {
    if (host.usesOpenCl && !isBuildScript(path.fileName())) all.emplace(path);
  }
  for (const auto& [document, buffer] : store_.buffers()) {
    if (document.file().isWithin(folder) && (find(document) || !isCurrent(document))) all.insert(document);
  }
  co_return std::vector(all.begin(), all.end());
}

}  // namespace oclsp
