#include "lsp/diagnostics/merge.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <map>
#include <set>
#include <span>
#include <string_view>
#include <tuple>
#include <utility>

#include <fmt/core.h>

#include "base/collect.hpp"
#include "base/limits.hpp"
#include "base/strings.hpp"
#include "driver/log/line_syntax.hpp"
#include "driver/log/symbol_names.hpp"
#include "lsp/diagnostics/token_span.hpp"

namespace oclsp {
namespace {

constexpr std::string_view suggestion = "; did you mean ";

constexpr auto undeclaredWordings = std::to_array<std::string_view>({
    "use of undeclared identifier *",
    "implicit declaration of function *",
    "call to undeclared function *",
    "identifier * is undefined*",
    "function * declared implicitly*",
});

/// Versions of Clang differ in how fully they spell a type.
std::string withoutTypeDetails(std::string_view message) {
  std::string plain;
  for (size_t open = 0; (open = std::min(message.find(" (aka '"), message.find(" (vector of "))) != npos;) {
    const size_t close = message.find(message[open + 2] == 'a' ? "')" : ")", open);
    if (close == npos) break;
    plain += message.substr(0, open);
    message.remove_prefix(message.find(')', close) + 1);
  }
  plain += message;
  for (const std::string_view implied : {"__private", "__generic", " "})
    plain = replaceAll(plain, implied, "");
  return plain;
}

/// Equal for different vendors' wordings of one mistake.
std::string meaningOf(const Diagnostic& diagnostic) {
  if (diagnostic.kind == DiagnosticKind::InHeader) return "\nin a header";
  if (diagnostic.kind == DiagnosticKind::Lint) return "\n" + diagnostic.code;
  const std::string_view message = diagnostic.message;
  if (matchesAny(message, undeclaredWordings)) return "\nundeclared " + std::string(quotedName(message));
  const SymbolFault fault = diagnostic.symbol.empty() ? SymbolFault::None : symbolIn(message).fault;
  if (fault != SymbolFault::None) return fmt::format("\n{} {}", static_cast<int>(fault), diagnostic.symbol);
  return withoutTypeDetails(message.substr(0, message.find(suggestion)));
}

bool hasDevice(std::span<const DevicePtr> devices, const DevicePtr& wanted) {
  return std::ranges::any_of(devices, [&](const DevicePtr& device) {
    return device->address == wanted->address && device->name == wanted->name;
  });
}

void absorb(Diagnostic& kept, Diagnostic other) {
  for (const DevicePtr& device : other.devices) {
    if (!hasDevice(kept.devices, device)) kept.devices.push_back(device);
  }
  for (std::string& variant : other.variants) {
    addOnce(kept.variants, std::move(variant));
  }
  std::ranges::move(other.programs, std::back_inserter(kept.programs));
  const bool saysMore = contains(other.message, suggestion) && !contains(kept.message, suggestion);
  if (saysMore) kept.message = std::move(other.message);
  if (!other.notes.empty() && (saysMore || kept.notes.empty())) std::swap(kept.notes, other.notes);
  // What to do about it may differ from one device to the next.
  for (Note& note : other.notes) {
    const auto isAbout = [&](const DevicePtr& device) { return contains(note.message, device->label()); };
    if (std::ranges::any_of(kept.devices, isAbout) &&
        std::ranges::count(kept.notes, note.message, &Note::message) == 0)
      kept.notes.push_back(std::move(note));
  }
  // A cure for one variant may harm another.
  if (!other.cure) kept.cure.reset();
  if (kept.code.empty()) kept.code = std::move(other.code);
  kept.fatal = kept.fatal || other.fatal;
}

std::string scopeOf(const Diagnostic& diagnostic, const Coverage& coverage) {
  std::vector<std::string> parts;
  const auto givesIt = [&](const DevicePtr& device) { return hasDevice(diagnostic.devices, device); };
  if (!diagnostic.devices.empty() && !std::ranges::all_of(coverage.devices, givesIt)) {
    parts.push_back("only on " + join(collect(diagnostic.devices, &Device::label), ", "));
  }
  const auto isNamed = [](const std::string& variant) { return !variant.empty(); };
  if (!diagnostic.variants.empty() && std::ranges::any_of(coverage.variants, isNamed)) {
    std::vector<std::string> names = diagnostic.variants;
    std::ranges::replace(names, std::string(), std::string("default"));
    // In the editor they come in the order in which their checks began, which picking a variant changes.
    std::ranges::sort(names);
    parts.push_back((names.size() == 1 ? "variant " : "variants ") + join(names, ", "));
  }
  return join(parts, "; ");
}

void sortByPosition(std::vector<Diagnostic>& diagnostics) {
  std::ranges::stable_sort(diagnostics, {}, [](const Diagnostic& each) { return each.location.span.begin; });
}

/// Takes and leaves one file's diagnostics in order of position.
void cap(std::vector<Diagnostic>& diagnostics) {
  if (diagnostics.size() <= limits::diagnosticsPerFile) return;
  const Location end = diagnostics.back().location;
  std::ranges::stable_sort(diagnostics, {}, &Diagnostic::severity);
  const size_t kept = limits::diagnosticsPerFile - 1;
  Diagnostic notice{
      .severity = diagnostics[kept].severity,
      .location = end,
      .message = fmt::format("{} more problems are not shown: the limit is {} diagnostics for each "
                             "file. Mend the first ones to see the rest.",
                             diagnostics.size() - kept, limits::diagnosticsPerFile),
      .devices = diagnostics[kept].devices};
  diagnostics.resize(kept);
  sortByPosition(diagnostics);
  diagnostics.push_back(std::move(notice));
}

/// A driver may give a warning that libclang gives too, in other words or as an error.
void dropRepeatedLints(std::vector<Diagnostic>& diagnostics) {
  std::set<std::pair<SourceId, size_t>> compiled;
  const auto lineOf = [](const Diagnostic& each) {
    return std::pair(each.location.source, each.location.line());
  };
  for (const Diagnostic& each : diagnostics) {
    if (each.kind == DiagnosticKind::Compile && each.placed && each.location.text)
      compiled.insert(lineOf(each));
  }
  std::erase_if(diagnostics, [&](const Diagnostic& each) {
    return each.kind == DiagnosticKind::Lint && each.code.starts_with("-W") &&
           compiled.contains(lineOf(each));
  });
}

struct FileDiagnostics {
  std::vector<Diagnostic> all;
  std::map<std::tuple<Span, Severity, std::string>, size_t> indexByMeaning;
};

}  // namespace

void dropUnplacedRepeats(std::vector<Diagnostic>& diagnostics) {
  std::set<std::string> placed;
  for (const Diagnostic& each : diagnostics) {
    if (each.placed && each.severity == Severity::Warning) placed.insert(each.message);
  }
  std::erase_if(diagnostics, [&](const Diagnostic& each) {
    return !each.placed && each.severity == Severity::Warning && placed.contains(each.message);
  });
}

std::vector<Diagnostic> mergeDiagnostics(
    std::vector<Diagnostic> diagnostics,
    const std::function<Coverage(const SourceId& document)>& coverageOf) {
  dropUnplacedRepeats(diagnostics);
  dropRepeatedLints(diagnostics);
  std::map<SourceId, FileDiagnostics> files;
  for (Diagnostic& diagnostic : diagnostics) {
    FileDiagnostics& file = files[diagnostic.location.source.document()];
    const auto [entry, isNew] = file.indexByMeaning.try_emplace(
        {diagnostic.location.span, diagnostic.severity, meaningOf(diagnostic)}, file.all.size());
    if (isNew) {
      file.all.push_back(std::move(diagnostic));
    } else {
      absorb(file.all[entry->second], std::move(diagnostic));
    }
  }
  std::vector<Diagnostic> merged;
  for (auto& [document, file] : files) {
    const Coverage coverage = coverageOf(document);
    for (Diagnostic& diagnostic : file.all) {
      diagnostic.scope = scopeOf(diagnostic, coverage);
      if (diagnostic.kind == DiagnosticKind::NotChecked) diagnostic.code = notCheckedCode;
      std::vector<SourceId>& programs = diagnostic.programs;
      std::ranges::sort(programs);
      programs.erase(std::unique(programs.begin(), programs.end()), programs.end());
    }
    sortByPosition(file.all);
    cap(file.all);
    std::ranges::move(file.all, std::back_inserter(merged));
  }
  return merged;
}

}  // namespace oclsp
