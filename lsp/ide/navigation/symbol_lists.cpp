#include "lsp/ide/navigation/symbol_lists.hpp"

#include <algorithm>
#include <optional>
#include <span>
#include <tuple>

#include "base/strings.hpp"
#include "lsp/syntax/file_types.hpp"

namespace oclsp::ide {
namespace {

using analysis::Declaration;

constexpr size_t deepestTree = 16;
constexpr size_t mostMatches = 256;
/// How much text is read before other requests get their turn.
constexpr size_t bytesPerStep = 256 * size_t{1024};

/// Takes from the front of `rest` the declarations that lie within `parent`, or all if that is null.
std::vector<SymbolTree> takeMembers(std::span<const Declaration>& rest, const Declaration* parent,
                                    size_t depth) {
  std::vector<SymbolTree> members;
  while (!rest.empty() && (parent == nullptr || parent->extent.covers(rest.front().extent))) {
    const Declaration& member = rest.front();
    rest = rest.subspan(1);
    // `typedef struct P {...} P` is one entry.
    const bool isTag = member.mayHaveMembers() && member.kind != analysis::SymbolKind::Field;
    if (parent != nullptr && parent->name == member.name && isTag) continue;
    members.push_back({member});
    if (member.mayHaveMembers() && depth < deepestTree)
      members.back().members = takeMembers(rest, &member, depth + 1);
  }
  return members;
}

/// Smaller is better: the name itself, its beginning, a part of it, or its letters in order.
std::optional<int> rankOf(std::string_view name, std::string_view query) {
  if (const size_t at = name.find(query); at != npos) return name == query ? 0 : at == 0 ? 1 : 2;
  for (const char letter : name) {
    if (query.starts_with(letter)) query.remove_prefix(1);
  }
  return query.empty() ? std::optional(3) : std::nullopt;
}

}  // namespace

std::vector<SymbolTree> nested(const std::vector<Declaration>& declarations) {
  std::span<const Declaration> rest(declarations);
  return takeMembers(rest, nullptr, 0);
}

Ticket WorkspaceSymbols::find(const std::string& query, std::function<void(SymbolMatches)> done) {
  const auto answer = std::make_shared<std::function<void()>>(
      [this, query = lowercase(trim(query)), done = std::move(done)] { done(matching(query)); });
  waiting_.push_back(answer);
  project_.whenIndexed([this, wanted = std::weak_ptr(answer)] {
    if (!wanted.expired()) begin();
  });
  return answer;
}

void WorkspaceSymbols::begin() {
  pending_ = headers_;
  for (SourceId& source : project_.openClFiles()) pending_.insert(std::move(source));
  open_.clear();
  for (const SourceId& source : project_.openBuffers()) {
    open_.insert(source);
    if (!project_.programsFor(source).empty()) pending_.insert(source);
  }
  std::erase_if(files_, [this](const auto& entry) { return !pending_.contains(entry.first); });
  advance();
}

void WorkspaceSymbols::advance() {
  for (size_t read = 0; !pending_.empty(); read += update(pending_.extract(pending_.begin()).value())) {
    if (read > bytesPerStep) return nextStep_.start({}, [this] { advance(); });
  }
  for (const auto& waiter : std::exchange(waiting_, {})) {
    if (const auto answer = waiter.lock()) (*answer)();
  }
}

size_t WorkspaceSymbols::update(const SourceId& source) {
  const ListedFile now{stampOf(source.file()), open_.contains(source) ? project_.textOf(source) : nullptr};
  const auto [entry, isNew] = files_.try_emplace(source);
  ListedFile& known = entry->second;
  if (!isNew && known.stamp == now.stamp && known.buffer == now.buffer) return 0;
  known = now;
  const SourcePtr file = project_.load(source).file;
  if (!file) return 0;
  for (const Declaration& each : analysis::declarationsIn(*file)) {
    known.symbols.push_back({each.name, each.kind, file->text()->positionOf(each.span.begin, unit_),
                             file->text()->positionOf(each.span.end, unit_)});
  }
  if (hasOpenClExtension(source.name())) addHeadersOf(*file);
  return file->code().size();
}

void WorkspaceSymbols::addHeadersOf(const SourceFile& file) {
  // Most files of a folder have the same includes, and preparing one of them is enough.
  const size_t followed = includes_.size();
  for (const Directive& directive : file.outline().directives) {
    if (directive.kind == DirectiveKind::Include)
      includes_.emplace(file.id().file().parent(), file.code(directive.operand));
  }
  if (includes_.size() == followed) return;
  const std::vector<ProgramPtr> programs = project_.configuration().programsOrAlone(file.id());
  for (const Unit& unit : programs.front()->units) {
    const PreparedUnitPtr prepared = project_.prepare(unit);
    for (const SourcePtr& part : prepared->map.sources) {
      const SourceId& header = part->id();
      if (!header.empty() && !hasOpenClExtension(header.name()) && headers_.insert(header).second)
        pending_.insert(header);
    }
  }
}

WorkspaceSymbols::SymbolMatches WorkspaceSymbols::matching(const std::string& query) const {
  std::vector<std::tuple<std::pair<int, size_t>, const SourceId*, const WorkspaceSymbol*>> ranked;
  for (const auto& [source, file] : files_) {
    for (const WorkspaceSymbol& symbol : file.symbols) {
      if (const auto rank = rankOf(lowercase(symbol.name), query))
        ranked.emplace_back(std::pair(*rank, symbol.name.size()), &source, &symbol);
    }
  }
  std::ranges::stable_sort(ranked, {}, [](const auto& match) { return std::get<0>(match); });
  ranked.resize(std::min(ranked.size(), mostMatches));
  SymbolMatches matches;
  for (const auto& [rank, source, symbol] : ranked) matches.emplace_back(*source, *symbol);
  return matches;
}

}  // namespace oclsp::ide
