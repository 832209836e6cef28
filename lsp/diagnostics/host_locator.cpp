#include "lsp/diagnostics/host_locator.hpp"

#include <algorithm>
#include <array>
#include <memory>
#include <tuple>
#include <unordered_map>
#include <vector>

#include <fmt/core.h>

#include "base/strings.hpp"
#include "driver/log/line_syntax.hpp"
#include "lsp/diagnostics/log_files.hpp"
#include "lsp/diagnostics/token_span.hpp"
#include "lsp/preprocess/source_file.hpp"

namespace oclsp {
namespace {

/// A shorter line, such as a lone brace, says too little about where it is.
constexpr size_t distinctiveEchoBytes = 6;

/// Most such files are the host's, but a kernel may be kept in one.
constexpr auto likelyHostFiles = std::to_array<std::string_view>({"*.c", "*.cxx", "*.cu", "*.m", "*.mm"});

/// A line of one of the unit's generated files. Both count from 0.
struct GeneratedLine {
  size_t file = 0;
  size_t line = 0;
};

/// The lines that follow one `#line`.
struct Renumbering {
  GeneratedLine first;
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
  explicit HostLocator(const PreparedUnit& unit) : unit_(unit), lines_(unit) {
    for (const SourcePtr& source : unit.map.sources) addRenumberings(*source);
  }

  LogPlace locate(const LoggedPoint& point) {
    const LogPosition& position = point.position;
    const std::vector<size_t> named = filesNamed(position.file);
    if (named.empty() && namesDriverText(position.file)) return foreignPlace(position);
    std::vector<GeneratedLine> sites = renumberedSites(position, named);
    for (const size_t file : named) sites.push_back({file, position.line - 1});
    const Include* missing = missingInclude(position.file);
    if (sites.empty() && missing == nullptr && !point.included && !namesOtherFile(position.file)) {
      const GeneratedLine same{0, position.line - 1};
      // A file of another name may be a copy, but only its text can show that.
      if ((namesKernelFile(position.file) || matchesAny(position.file, likelyHostFiles)) &&
          (same.line >= textOf(same).lineCount() || !confirms(same, point))) {
        return {{},
                fmt::format("at line {} of {}, which is not a part of {}", position.line,
                            baseNameIn(position.file), unit_.unit.source.name())};
      }
      sites.push_back(same);
    }
    if (position.line == LogPosition::lastLine) return lines_.place(0, position.line - 1, point);

    const bool isKnown = !sites.empty();
    std::erase_if(sites, [&](GeneratedLine site) { return site.line >= textOf(site).lineCount(); });
    const auto confirmed =
        std::ranges::find_if(sites, [&](GeneratedLine site) { return confirms(site, point); });
    if (confirmed != sites.end()) return placeAt(*confirmed, point);
    if (const auto moved = isKnown ? echoedSite(position, named) : std::nullopt)
      return placeAt(*moved, point);
    if (!sites.empty()) return placeAt(sites.front(), point);
    if (isKnown) return {{}, fmt::format("at line {}, which is past the end of the file", position.line)};
    return {missing != nullptr ? missing->at : std::nullopt,
            fmt::format("at line {} of {}, which was not found", position.line, baseNameIn(position.file))};
  }

 private:
  const Text& textOf(GeneratedLine site) const { return *unit_.map.files[site.file].text; }
  std::string_view lineAt(GeneratedLine site) const {
    return textOf(site).slice(textOf(site).lineSpan(site.line));
  }

  void addRenumberings(const SourceFile& source) {
    const size_t before = renumberings_.size();
    for (const Directive& directive : source.outline().directives) {
      if (directive.kind != DirectiveKind::Line) continue;
      const auto at = unit_.map.toGenerated(source.id(), source.locate(directive.span).span.end);
      if (!at) continue;
      const Text& text = *unit_.map.files[at->file].text;
      const size_t line = text.lineOf(at->offset);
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
      const size_t score = index == 0
                               ? std::max<size_t>(sharedNames(logged, unit_.unit.source.spelling()),
                                                  namesMainSource(logged) ? 1 : 0)
                               : std::max(sharedNames(logged, file.name),
                                          hasPath ? sharedNames(logged, copied->file->id().spelling()) : 0);
      if (score > bestScore) best.clear();
      if (score >= bestScore) best.push_back(index);
      bestScore = std::max(bestScore, score);
    }
    return best;
  }

  /// These come before the plain lines: NVIDIA and Oclgrind ignore `#line`, but their echo shows it.
  std::vector<GeneratedLine> renumberedSites(const LogPosition& position,
                                             const std::vector<size_t>& named) const {
    std::vector<GeneratedLine> sites;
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

  bool confirms(GeneratedLine site, const LoggedPoint& point) const {
    const std::string_view line = lineAt(site);
    if (point.position.echo.empty())
      return findWord(line, quotedName(point.message)) != std::string_view::npos;
    // The name in an `#include` line has been rewritten.
    const std::string echo = squeezed(point.position.echo);
    return echo.starts_with("#include") ? contains(line, "include") : squeezed(line) == echo;
  }

  /// The nearest line that reads as the echo does. A host that puts text before the file moves all its lines.
  std::optional<GeneratedLine> echoedSite(const LogPosition& position, const std::vector<size_t>& named) {
    const std::string echo = squeezed(position.echo);
    if (echo.size() < distinctiveEchoBytes) return std::nullopt;
    if (sitesByText_.empty()) {
      for (GeneratedLine site; site.file < unit_.map.files.size(); ++site.file) {
        for (site.line = 0; site.line < textOf(site).lineCount(); ++site.line)
          sitesByText_[squeezed(lineAt(site))].push_back(site);
      }
    }
    const auto found = sitesByText_.find(echo);
    if (found == sitesByText_.end()) return std::nullopt;
    const size_t line = position.line - 1;
    const GeneratedLine best = std::ranges::min(found->second, {}, [&](GeneratedLine site) {
      return std::tuple(std::ranges::count(named, site.file) == 0, site.line + shift_ != line,
                        std::max(site.line, line) - std::min(site.line, line));
    });
    shift_ = line - best.line;
    return best;
  }

  /// The log counts the bytes that the host read, in which each U+FFFD of the text was one stray byte.
  size_t columnInText(GeneratedLine site, const LoggedPoint& point) const {
    constexpr std::string_view stray = "\uFFFD";
    constexpr size_t byteOrderMarkSize = 3;
    const std::string_view line = lineAt(site);
    size_t offset = point.position.column - 1;
    size_t slack = site.line == 0 ? byteOrderMarkSize : 0;
    for (size_t at = 0; (at = line.substr(0, offset + 2).find(stray, at)) != npos; ++at, ++slack)
      offset += stray.size() - 1;
    // The driver may also have got a byte-order mark, or two bytes for a stray one from a host that converts
    // its files. Only the name that the message quotes can show that.
    const std::string_view name = quotedName(point.message);
    for (size_t back = 0; !name.empty() && back <= std::min(slack, offset); ++back) {
      const size_t tried = offset - back;
      if (tried < line.size() && line.substr(tried).starts_with(name) && findWord(line, name, tried) == tried)
        return tried + 1;
    }
    return offset + 1;
  }

  LogPlace placeAt(GeneratedLine site, const LoggedPoint& point) {
    LogPosition position = point.position;
    if (position.column > 0) position.column = columnInText(site, point);
    return lines_.place(site.file, site.line, {position, point.message});
  }

  const PreparedUnit& unit_;
  LinePlacer lines_;
  std::vector<Renumbering> renumberings_;
  std::unordered_map<std::string, std::vector<GeneratedLine>> sitesByText_;
  /// How far the last line that was found by its echo had moved, modulo the range of the type.
  size_t shift_ = 0;
};

}  // namespace

Locator hostLocator(const PreparedUnit& unit) {
  return [locator = std::make_shared<HostLocator>(unit)](const LoggedPoint& point) {
    return locator->locate(point);
  };
}

}  // namespace oclsp
