#include "lsp/check/coverage/unknown_host_text.hpp"

#include <algorithm>
#include <string_view>
#include <utility>

#include <fmt/core.h>

#include "base/strings.hpp"
#include "lsp/preprocess/source_file.hpp"

namespace oclsp {
namespace {

struct HostTextSite {
  HostTextKind kind;
  Location location;
  /// The end of the last declaration or statement before it. What follows may depend on it.
  size_t soundUntil = 0;
};

std::vector<HostTextSite> hostTextSitesIn(const PreparedUnit& unit) {
  std::vector<HostTextSite> placed;
  for (const SourcePtr& file : unit.map.sources) {
    if (!file->wrapping() || !unit.reads(file->id())) continue;
    const bool hasPrelude = unit.unit.fragments.front().source != file->id();
    for (const UnknownHostText& site : file->wrapping()->unknownText) {
      if (site.kind == HostTextKind::BeforeStrings && hasPrelude) continue;
      const size_t end = file->code().substr(0, file->codeOffset(site.span.begin)).find_last_of(";}") + 1;
      placed.push_back(
          {site.kind, {file->id(), file->text(), site.span}, file->locate({end, end}).span.begin});
    }
  }
  return placed;
}

std::string_view explanationOf(HostTextKind kind) {
  switch (kind) {
    case HostTextKind::OutsideStrings:
      return "this is outside the file's strings, so oclsp cannot tell what the host passes here. Move "
             "kernel code into a string, and pass values with -D";
    case HostTextKind::BeforeStrings:
      return "the host puts other text before this file's strings. Give it as \"prelude\" or \"prepend\" in "
             "oclsp.json";
    case HostTextKind::HostMacro:
      return "the host expands this macro before it makes the string. Pass its value with -D instead";
    case HostTextKind::OtherBranch:
      return "the host's macros are unknown, so only the first branch of its conditional is read";
    case HostTextKind::SeparateString:
      break;
  }
  return "oclsp joins the strings of a file, but this one seems to be a program of its own. Give it its own "
         "file";
}

Diagnostic notCheckedAt(const HostTextSite& site, Severity severity) {
  return {.kind = DiagnosticKind::NotChecked,
          .severity = severity,
          .location = site.location,
          .message = fmt::format("not checked: {}", explanationOf(site.kind))};
}

bool mayCause(const HostTextSite& site, const Diagnostic& error) {
  if (!isError(error) || preventsCheck(error) || error.kind == DiagnosticKind::Limit ||
      site.kind == HostTextKind::OtherBranch)
    return false;
  const bool inSameFile = error.location.source == site.location.source;
  if (site.kind != HostTextKind::SeparateString) {
    return error.kind == DiagnosticKind::Link || !error.placed || !inSameFile ||
           error.location.span.begin >= site.soundUntil;
  }
  const auto liesBefore = [&](const Note& note) {
    return note.location && note.location->span.begin < site.location.span.begin;
  };
  return inSameFile && error.location.span.begin >= site.location.span.begin &&
         (contains(error.message, "redefinition") || contains(error.message, "conflicting types")) &&
         (error.notes.empty() || std::ranges::any_of(error.notes, liesBefore));
}

}  // namespace

bool hasUnknownHostText(const PreparedUnit& unit) {
  return std::ranges::any_of(hostTextSitesIn(unit), [](const HostTextSite& site) {
    return site.kind != HostTextKind::SeparateString;
  });
}

void replaceErrorsFromHostText(Verdict& verdict, const PreparedUnit& unit) {
  std::vector<Diagnostic>& diagnostics = verdict.diagnostics;
  if (!hasErrors(diagnostics)) return;
  for (const HostTextSite& site : hostTextSitesIn(unit)) {
    const auto isExplained = [&](const Diagnostic& error) { return mayCause(site, error); };
    const auto first = std::ranges::find_if(diagnostics, isExplained);
    if (first == diagnostics.end()) continue;
    Diagnostic replacement = notCheckedAt(site, Severity::Error);
    replacement.notes.push_back(
        {first->location, "as oclsp reads the file, the driver says: " + first->message});
    // The place in the wrapped file has its warning from the compile already.
    if (first->kind == DiagnosticKind::Link) {
      replacement.location = first->location;
      replacement.message = "not checked: the host may add what the link lacks: " + first->message;
      replacement.notes = {{site.location, "oclsp cannot tell what the host passes here"}};
    }
    std::erase_if(diagnostics, isExplained);
    diagnostics.push_back(std::move(replacement));
    verdict.unlocated.reset();
  }
}

void warnOfUnknownHostText(std::vector<Diagnostic>& diagnostics, const PreparedUnit& unit) {
  for (const HostTextSite& site : hostTextSitesIn(unit)) {
    const auto isThere = [&](const Diagnostic& other) {
      return other.location.source == site.location.source && other.location.span == site.location.span;
    };
    if (site.kind != HostTextKind::SeparateString && std::ranges::none_of(diagnostics, isThere))
      diagnostics.push_back(notCheckedAt(site, Severity::Warning));
  }
}

}  // namespace oclsp
