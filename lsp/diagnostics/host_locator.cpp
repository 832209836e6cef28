#include "lsp/diagnostics/host_locator.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <tuple>
#include <unordered_map>
#include <vector>

#include <fmt/core.h>

#include "base/paths.hpp"
#include "base/strings.hpp"
#include "driver/log/line_syntax.hpp"
#include "lsp/diagnostics/log_files.hpp"
#include "lsp/diagnostics/token_span.hpp"
#include "lsp/source/source_file.hpp"

namespace oclsp {
namespace {

/// A shorter line, such as a lone brace, says too little about where it is.
constexpr size_t distinctiveEchoBytes = 6;

/// Most such files are the host's, but a kernel may be kept in one.
constexpr auto likelyHostFiles = std::to_array<std::string_view>({"*.c", "*.cxx", "*.cu", "*.m", "*.mm"});

/// A line of one of the assembly's generated files. Both count from 0.
struct Site {
  size_t file = 0;
  size_t line = 0;
};

/// The lines that follow one `#line`.
struct Renumbering {
  Site first;
  size_t end = 0;
  size_t number = 0;
  /// Empty if the file keeps its name.
  std::string name;
};

/// An echo has its tabs expanded, and may spell other characters as "<U+00E9>".
std::string squeezed(std::string_view line) {
  std::string kept;
  for (size_t at = 0; at < line.size(); ++at) {
    if (line.substr(at).starts_with("<U+")) {
      at = std::min(line.find('>', at), line.size());
    } else if (line[at] > ' ' && line[at] <= '~') {
      kept += line[at];
    }
  }
  return kept;
}

/// How many names the two paths have in common at their ends.
size_t sharedNames(std::string_view logged, std::string_view path) {
  size_t count = 0;
  for (std::string_view name; endsWithName(logged, name = baseNameIn(path)); ++count) {
    logged.remove_suffix(std::min(logged.size(), name.size() + 1));
    path.remove_suffix(std::min(path.size(), name.size() + 1));
  }
  return count;
}

class HostLocator {
 public:
  explicit HostLocator(const Assembly& unit) : unit_(unit) {
    for (const SourcePtr& source : unit.map.sources) addRenumberings(*source);
  }

  Place locate(const Pointer& pointer) {
    const LogPosition& position = pointer.position;
    const std::vector<size_t> named = filesNamed(position.file);
    if (named.empty() && namesDriverText(position.file)) return foreignPlace(position);
    std::vector<Site> sites = renumberedSites(position, named);
    for (const size_t file : named) sites.push_back({file, position.line - 1});
    const Include* missing = missingInclude(position.file);
    if (sites.empty() && missing == nullptr && !pointer.included && !namesOtherFile(position.file)) {
      const Site same{0, position.line - 1};
      // A file of another name may be a copy, but only its text can show that.
      if ((namesKernelFile(position.file) || matchesAny(position.file, likelyHostFiles)) &&
          (same.line >= textOf(same).lineCount() || !confirms(same, pointer))) {
        return {{},
                fmt::format("at line {} of {}, which is not a part of {}", position.line,
                            baseNameIn(position.file), fileNameOf(unit_.unit.path))};
      }
      sites.push_back(same);
    }
    if (position.line == LogPosition::lastLine) return placeInLine(unit_, 0, position.line - 1, pointer);

    const bool isKnown = !sites.empty();
    std::erase_if(sites, [&](Site site) { return site.line >= textOf(site).lineCount(); });
    const auto confirmed = std::ranges::find_if(sites, [&](Site site) { return confirms(site, pointer); });
    if (confirmed != sites.end()) return placeAt(*confirmed, pointer);
    if (const auto moved = isKnown ? echoedSite(position, named) : std::nullopt)
      return placeAt(*moved, pointer);
    if (!sites.empty()) return placeAt(sites.front(), pointer);
    if (isKnown) return {{}, fmt::format("at line {}, which is past the end of the file", position.line)};
    return {missing != nullptr ? missing->at : std::nullopt,
            fmt::format("at line {} of {}, which was not found", position.line, baseNameIn(position.file))};
  }

 private:
  const Text& textOf(Site site) const { return *unit_.map.files[site.file].text; }
  std::string_view lineAt(Site site) const { return textOf(site).slice(textOf(site).lineSpan(site.line)); }

  void addRenumberings(const SourceFile& source) {
    const size_t before = renumberings_.size();
    for (const Directive& directive : source.outline().directives) {
      if (directive.kind != DirectiveKind::Line) continue;
      const auto at = unit_.map.toGenerated(source.path(), source.locate(directive.span).span.end);
      if (!at) continue;
      const Text& text = *unit_.map.files[at->file].text;
      const size_t line = text.positionOf(at->offset, ColumnUnit::Byte).line;
      std::string_view rest = source.code(directive.span);
      rest.remove_prefix(std::ranges::find_if(rest, isDigit) - rest.begin());
      Renumbering added{{at->file, line + 1}, text.lineCount(), takeNumber(rest).value_or(0), {}};
      if (renumberings_.size() > before) {
        renumberings_.back().end = line;
        added.name = renumberings_.back().name;
      }
      if (const auto quoted = split(trim(rest), '"'); !quoted.empty()) added.name = quoted.front();
      renumberings_.push_back(std::move(added));
    }
  }

  /// The generated files that fit the name best. Some drivers leave out the folders, so there may be several.
  std::vector<size_t> filesNamed(std::string_view logged) const {
    std::vector<size_t> best;
    size_t bestScore = 1;
    for (size_t index = 0; index < unit_.map.files.size(); ++index) {
      const GeneratedFile& file = unit_.map.files[index];
      const auto copied = std::ranges::find_if(file.segments, &Segment::copied);
      const bool hasPath = copied != file.segments.end() && copied->file != nullptr;
      const size_t score =
          index == 0 ? std::max<size_t>(sharedNames(logged, unit_.unit.path), namesMainSource(logged) ? 1 : 0)
                     : std::max(sharedNames(logged, file.name),
                                hasPath ? sharedNames(logged, copied->file->path()) : 0);
      if (score > bestScore) best.clear();
      if (score >= bestScore) best.push_back(index);
      bestScore = std::max(bestScore, score);
    }
    return best;
  }

  /// These come before the plain lines: NVIDIA and Oclgrind ignore `#line`, but their echo shows it.
  std::vector<Site> renumberedSites(const LogPosition& position, const std::vector<size_t>& named) const {
    std::vector<Site> sites;
    for (const Renumbering& run : renumberings_) {
      const bool fits = run.name.empty() ? std::ranges::count(named, run.first.file) > 0
                                         : endsWithName(position.file, run.name);
      if (fits && position.line >= run.number && run.first.line + (position.line - run.number) < run.end)
        sites.push_back({run.first.file, run.first.line + (position.line - run.number)});
    }
    return sites;
  }

  const Include* missingInclude(std::string_view logged) const {
    const auto found = std::ranges::find_if(unit_.includes, [&](const Include& include) {
      return include.target.empty() && sharedNames(logged, include.name) > 0;
    });
    return found == unit_.includes.end() ? nullptr : &*found;
  }

  bool confirms(Site site, const Pointer& pointer) const {
    const std::string_view line = lineAt(site);
    if (pointer.position.echo.empty())
      return findWord(line, quotedName(pointer.message)) != std::string_view::npos;
    // The name in an `#include` line has been rewritten.
    const std::string echo = squeezed(pointer.position.echo);
    return echo.starts_with("#include") ? contains(line, "include") : squeezed(line) == echo;
  }

  /// The nearest line that reads as the echo does. A host that puts text before the file moves all its lines.
  std::optional<Site> echoedSite(const LogPosition& position, const std::vector<size_t>& named) {
    const std::string echo = squeezed(position.echo);
    if (echo.size() < distinctiveEchoBytes) return std::nullopt;
    if (sitesByText_.empty()) {
      for (Site site; site.file < unit_.map.files.size(); ++site.file) {
        for (site.line = 0; site.line < textOf(site).lineCount(); ++site.line)
          sitesByText_[squeezed(lineAt(site))].push_back(site);
      }
    }
    const auto found = sitesByText_.find(echo);
    if (found == sitesByText_.end()) return std::nullopt;
    const size_t line = position.line - 1;
    const Site best = std::ranges::min(found->second, {}, [&](Site site) {
      return std::tuple(std::ranges::count(named, site.file) == 0, site.line + shift_ != line,
                        std::max(site.line, line) - std::min(site.line, line));
    });
    shift_ = line - best.line;
    return best;
  }

  /// The host passed on the file's own bytes: perhaps with a byte-order mark, or in an 8-bit encoding.
  size_t byteColumn(Site site, const Pointer& pointer) const {
    const size_t column = pointer.position.column;
    const std::string_view name = quotedName(pointer.message);
    if (column == 0) return 0;
    const Text& text = textOf(site);
    const size_t begin = text.lineSpan(site.line).begin;
    const auto fits = [&](size_t tried) {
      return tried <= lineAt(site).size() && !name.empty() &&
             findWord(lineAt(site), name, tried - 1) == tried - 1;
    };
    constexpr size_t markBytes = 3;
    const size_t afterMark = site.line == 0 && column > markBytes ? column - markBytes : column;
    const size_t inCharacters = text.offsetOf({site.line, column - 1}, ColumnUnit::CodePoint) - begin + 1;
    for (const size_t tried : {column, afterMark, inCharacters}) {
      if (fits(tried)) return tried;
    }
    return column;
  }

  Place placeAt(Site site, const Pointer& pointer) const {
    LogPosition position = pointer.position;
    position.column = byteColumn(site, pointer);
    return placeInLine(unit_, site.file, site.line, {position, pointer.message});
  }

  const Assembly& unit_;
  std::vector<Renumbering> renumberings_;
  std::unordered_map<std::string, std::vector<Site>> sitesByText_;
  /// How far the last line that was found by its echo had moved, modulo the range of the type.
  size_t shift_ = 0;
};

}  // namespace

Locator hostLocator(const Assembly& unit) {
  return [locator = std::make_shared<HostLocator>(unit)](const Pointer& pointer) {
    return locator->locate(pointer);
  };
}

}  // namespace oclsp
