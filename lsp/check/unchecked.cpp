#include "lsp/check/unchecked.hpp"

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <utility>

#include <fmt/core.h>

#include "base/strings.hpp"
#include "lsp/source/source_file.hpp"
#include "lsp/source/wrappers.hpp"

namespace oclsp {
namespace {

struct PlacedDoubt {
  Doubt::Kind kind;
  Location location;
  /// The end of the last declaration or statement before it. What follows may depend on it.
  size_t soundUntil = 0;
};

std::vector<PlacedDoubt> doubtsIn(const Assembly& unit) {
  std::vector<PlacedDoubt> placed;
  for (const SourcePtr& file : unit.map.sources) {
    if (file->codeText() == file->text() || !unit.reads(file->path())) continue;
    const bool hasPrelude = unit.unit.fragments.front().path != file->path();
    for (const Doubt& doubt : doubtsAbout(file->text()->view())) {
      if (doubt.kind == Doubt::Kind::BeforeStrings && hasPrelude) continue;
      const size_t end = file->code().substr(0, file->codeOffset(doubt.span.begin)).find_last_of(";}") + 1;
      placed.push_back(
          {doubt.kind, {file->path(), file->text(), doubt.span}, file->locate({end, end}).span.begin});
    }
  }
  return placed;
}

std::string_view explanationOf(Doubt::Kind kind) {
  switch (kind) {
    case Doubt::Kind::OutsideStrings:
      return "this is outside the file's strings, so oclsp cannot tell what the host passes here. Move "
             "kernel "
             "code into a string, and pass values with -D";
    case Doubt::Kind::BeforeStrings:
      return "the host puts other text before this file's strings. Give it as \"prelude\" or \"prepend\" in "
             "oclsp.json";
    case Doubt::Kind::HostMacro:
      return "the host expands this macro before it makes the string. Pass its value with -D instead";
    case Doubt::Kind::OtherBranch:
      return "the host's macros are unknown, so only the first branch of its conditional is read";
    case Doubt::Kind::SeparateString:
      break;
  }
  return "oclsp joins the strings of a file, but this one seems to be a program of its own. Give it its own "
         "file";
}

Diagnostic notCheckedAt(const PlacedDoubt& doubt, Severity severity) {
  return {.kind = DiagnosticKind::NotChecked,
          .severity = severity,
          .location = doubt.location,
          .message = fmt::format("not checked: {}", explanationOf(doubt.kind))};
}

bool mayCause(const PlacedDoubt& doubt, const Diagnostic& error) {
  if (!isError(error) || preventsCheck(error) || error.kind == DiagnosticKind::Limit ||
      doubt.kind == Doubt::Kind::OtherBranch)
    return false;
  const bool inSameFile = error.location.path == doubt.location.path;
  if (doubt.kind != Doubt::Kind::SeparateString) {
    return error.kind == DiagnosticKind::Link || !error.placed || !inSameFile ||
           error.location.span.begin >= doubt.soundUntil;
  }
  const auto liesBefore = [&](const Note& note) {
    return note.location && note.location->span.begin < doubt.location.span.begin;
  };
  return inSameFile && error.location.span.begin >= doubt.location.span.begin &&
         (contains(error.message, "redefinition") || contains(error.message, "conflicting types")) &&
         (error.notes.empty() || std::ranges::any_of(error.notes, liesBefore));
}

}  // namespace

bool hasDoubts(const Assembly& unit) {
  return std::ranges::any_of(
      doubtsIn(unit), [](const PlacedDoubt& doubt) { return doubt.kind != Doubt::Kind::SeparateString; });
}

void excuseDoubtfulErrors(Verdict& verdict, const Assembly& unit) {
  std::vector<Diagnostic>& diagnostics = verdict.diagnostics;
  if (!hasErrors(diagnostics)) return;
  for (const PlacedDoubt& doubt : doubtsIn(unit)) {
    const auto isDoubtful = [&](const Diagnostic& error) { return mayCause(doubt, error); };
    const auto first = std::ranges::find_if(diagnostics, isDoubtful);
    if (first == diagnostics.end()) continue;
    Diagnostic excuse = notCheckedAt(doubt, Severity::Error);
    excuse.notes.push_back({first->location, "as oclsp reads the file, the driver says: " + first->message});
    // The doubt has its warning from the compile already.
    if (first->kind == DiagnosticKind::Link) {
      excuse.location = first->location;
      excuse.message = "not checked: the host may add what the link lacks: " + first->message;
      excuse.notes = {{doubt.location, "oclsp cannot tell what the host passes here"}};
    }
    std::erase_if(diagnostics, isDoubtful);
    diagnostics.push_back(std::move(excuse));
    verdict.mystery.reset();
  }
}

void warnOfDoubts(std::vector<Diagnostic>& diagnostics, const Assembly& unit) {
  for (const PlacedDoubt& doubt : doubtsIn(unit)) {
    const auto isThere = [&](const Diagnostic& other) {
      return other.location.path == doubt.location.path && other.location.span == doubt.location.span;
    };
    if (doubt.kind != Doubt::Kind::SeparateString && std::ranges::none_of(diagnostics, isThere))
      diagnostics.push_back(notCheckedAt(doubt, Severity::Warning));
  }
}

}  // namespace oclsp
