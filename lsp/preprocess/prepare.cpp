#include "lsp/preprocess/prepare.hpp"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "base/os/path.hpp"
#include "base/strings.hpp"
#include "lsp/preprocess/include_graph.hpp"
#include "lsp/preprocess/source_writer.hpp"
#include "lsp/syntax/file_types.hpp"

namespace oclsp {
namespace {

/// A part of a file that is changed for the driver.
struct Rewrite {
  Span span;
  std::string text;
  /// For an `#include` line, whose text is decided when it is written.
  const Reading::Step* step = nullptr;
};

/// In order. `#line` is removed because some drivers' logs follow it and others do not.
std::vector<Rewrite> rewritesOf(const Reading& reading, bool keepPragmaOnce) {
  std::vector<Rewrite> edits;
  for (const Directive& directive : reading.file->outline().directives) {
    if (directive.kind == DirectiveKind::Line ||
        (directive.kind == DirectiveKind::PragmaOnce && !keepPragmaOnce)) {
      edits.push_back({directive.span, ""});
    }
  }
  for (const auto& [span, text] : reading.rewrites) edits.push_back({span, text});
  for (const Reading::Step& step : reading.steps) edits.push_back({step.directive->span, "", &step});
  std::ranges::sort(edits, {}, &Rewrite::span);
  return edits;
}

/// The guards that anything but their one file defines or undefines. Whether such a file is read cannot be
/// told from whether it was included before.
std::set<std::string_view> unreliableGuards(const IncludeGraph& graph) {
  std::set<const SourceFile*> files;
  std::map<std::string_view, size_t> changes;
  for (const Reading& reading : graph.readings) {
    files.insert(reading.file.get());
    changes.try_emplace(reading.file->outline().guard);
  }
  const auto note = [&](std::string_view macro) {
    if (const auto guard = changes.find(macro); guard != changes.end()) ++guard->second;
  };
  for (const MacroOption& macro : graph.facts.unit.macros) note(macro.name);
  for (const SourceFile* file : files) {
    for (const Directive& directive : file->outline().directives) {
      if (directive.kind == DirectiveKind::Define || directive.kind == DirectiveKind::Undefine)
        note(directive.subject);
    }
  }
  std::set<std::string_view> unreliable;
  for (const auto& [guard, count] : changes) {
    if (count > 1) unreliable.insert(guard);
  }
  return unreliable;
}

/// Writes the files of a prepared unit, with the includes embedded or inlined.
class Renderer {
 public:
  Renderer(const IncludeGraph& graph, PreparedUnit& prepared, bool inlining)
      : graph_(graph), prepared_(prepared), inlining_(inlining) {}

  void render() {
    if (inlining_) {
      unreliableGuards_ = unreliableGuards(graph_);
    } else {
      chooseHeaders();
    }
    SourceWriter main;
    for (const size_t fragment : graph_.fragments) {
      // A header that is checked by itself would be warned about its `#pragma once`.
      const Reading& reading = graph_.readings[fragment];
      write(main, reading, std::nullopt, hasKernelExtension(reading.file->id().name()));
      main.endLine();
    }
    if (main.size() == 0) main.insert("\n");
    prepared_.map.files.push_back(std::move(main).finish(""));
    for (size_t index = 0; index < headers_.size(); ++index) {
      const Reading& reading = graph_.readings[headers_[index]];
      SourceWriter header;
      write(header, reading, std::nullopt, true);
      header.endLine();
      prepared_.map.files.push_back(std::move(header).finishSharing(headerName(index), *reading.file));
    }
  }

 private:
  static std::string headerName(size_t index) { return fmt::format("oclsp_{}.h", index + 1); }

  bool readsOnce(const SourceFile& file) const {
    return graph_.hasOnceMark(file) || !file.outline().guard.empty();
  }

  /// One header for each file, and a further one only where its computed includes lead elsewhere.
  void chooseHeaders() {
    std::map<std::pair<const SourceFile*, std::string>, size_t> chosen;
    const std::set<size_t> fragments(graph_.fragments.begin(), graph_.fragments.end());
    std::set<size_t> included;
    for (const Reading& reading : graph_.readings) {
      for (const Reading::Step& step : reading.steps) {
        if (step.reading) included.insert(*step.reading);
      }
    }
    for (const size_t index : included) {
      const Reading& reading = graph_.readings[index];
      const bool single =
          graph_.hasOnceMark(*reading.file) || (readsOnce(*reading.file) && !fragments.contains(index));
      const auto [entry, isNew] =
          chosen.try_emplace({reading.file.get(), single ? "" : reading.computedTargets}, headers_.size());
      if (isNew) headers_.push_back(index);
      if (reading.live && !graph_.readings[headers_[entry->second]].live) headers_[entry->second] = index;
      headerOf_[index] = entry->second;
    }
  }

  void write(SourceWriter& out, const Reading& reading, std::optional<size_t> inlinedBy,
             bool keepPragmaOnce) {
    const SourceFile& file = *reading.file;
    size_t copied = 0;
    for (Rewrite& edit : rewritesOf(reading, keepPragmaOnce)) {
      if (edit.step != nullptr && !edit.step->dropped) {
        if (inlining_ && edit.step->reading && mayInline(*edit.step, out)) {
          out.copy(file, {copied, edit.span.begin}, inlinedBy);
          copied = edit.span.end;
          writeInlined(out, *edit.step, file);
          continue;
        }
        if (edit.step->inclusion == Inclusion::Next) {
          // The search is done, and the embedded headers are all in one place.
          out.copy(file, {copied, edit.span.begin}, inlinedBy);
          copied = edit.step->directive->operand.begin;
          out.replace(file, {edit.span.begin, copied}, "#include ", inlinedBy);
        }
        const std::string name = generatedName(*edit.step);
        if (name.empty()) continue;
        edit = {edit.step->directive->operand, '"' + name + '"'};
      }
      out.copy(file, {copied, edit.span.begin}, inlinedBy);
      out.replace(file, edit.span, edit.text, inlinedBy);
      copied = edit.span.end;
    }
    out.copy(file, {copied, file.code().size()}, inlinedBy);
  }

  /// Empty if the line stays as it is, since the driver may have a header of that name. A path that leads out
  /// of the driver's own folders gets a name that does not exist.
  std::string generatedName(const Reading::Step& step) {
    Include& include = prepared_.includes[step.include];
    if (step.reading && !inlining_) {
      include.generatedName = headerName(headerOf_.at(*step.reading));
    } else if (step.reading || !include.problem.empty() || Path(include.name).isAbsolute() ||
               contains(include.name, "..")) {
      include.generatedName = fmt::format("oclsp_missing_{}.h", step.include + 1);
    }
    return include.generatedName;
  }

  /// Inlining must also write the branches that a compiler would skip, so it can meet limits that the walk
  /// did not. Such a line becomes a missing include, which is an error only if the compiler reaches it.
  bool mayInline(const Reading::Step& step, const SourceWriter& out) {
    if (addsNothing(*step.reading)) return true;
    if (!isOpen(*step.reading) && open_.size() < limits::includeDepth &&
        ++inlinedCount_ <= limits::includeCount && out.size() <= limits::programBytes) {
      return true;
    }
    Include& include = prepared_.includes[step.include];
    include.problem = fmt::format(
        "this device needs includes to be inlined, and '{}' includes itself or goes past the limits of {} "
        "includes and {}",
        include.name, limits::includeCount, readableBytes(limits::programBytes));
    return false;
  }

  bool isOpen(size_t reading) const { return std::ranges::find(open_, reading) != open_.end(); }

  bool hasReliableGuard(const SourceFile& file) const {
    return !file.outline().guard.empty() && !unreliableGuards_.contains(file.outline().guard);
  }

  /// Whether the file reads once, and is being inlined, or was inlined in a branch that is still open.
  bool addsNothing(size_t reading) const {
    const SourceFile& file = *graph_.readings[reading].file;
    return std::ranges::find(surelyRead_, &file) != surelyRead_.end() || (readsOnce(file) && isOpen(reading));
  }

  void writeInlined(SourceWriter& out, const Reading::Step& step, const SourceFile& includer) {
    const Reading& reading = graph_.readings[*step.reading];
    const SourceFile& file = *reading.file;
    if (addsNothing(*step.reading)) return;
    const size_t sureBefore = surelyRead_.size();
    if (graph_.hasOnceMark(file) || hasReliableGuard(file)) surelyRead_.push_back(&file);
    out.insert("\n");
    if (graph_.hasOnceMark(file)) {
      out.insert(fmt::format("#ifndef OCLSP_ONCE_{0}\n#define OCLSP_ONCE_{0}\n",
                             onceNumbers_.try_emplace(&file, onceNumbers_.size()).first->second));
    }
    open_.push_back(*step.reading);
    write(out, reading, step.include, false);
    open_.pop_back();
    out.endLine();
    if (graph_.hasOnceMark(file)) out.insert("#endif\n");
    if (liesInBranch(*step.directive, includer)) surelyRead_.resize(sureBefore);
  }

  bool liesInBranch(const Directive& line, const SourceFile& file) const {
    int depth = hasReliableGuard(file) ? -1 : 0;
    for (const Directive* before = file.outline().directives.data(); before != &line; ++before) {
      depth += opensConditional(before->kind) ? 1 : before->kind == DirectiveKind::EndIf ? -1 : 0;
    }
    return depth != 0;
  }

  const IncludeGraph& graph_;
  PreparedUnit& prepared_;
  bool inlining_;
  /// The reading that each embedded header is written from.
  std::vector<size_t> headers_;
  std::map<size_t, size_t> headerOf_;
  std::vector<size_t> open_;
  std::set<std::string_view> unreliableGuards_;
  std::vector<const SourceFile*> surelyRead_;
  std::map<const SourceFile*, size_t> onceNumbers_;
  size_t inlinedCount_ = 0;
};

PreparedUnitPtr render(const std::shared_ptr<const IncludeGraph>& graph, bool inlining) {
  auto prepared = std::make_shared<PreparedUnit>(graph->facts);
  prepared->graph = graph;
  prepared->isInlined = inlining;
  Renderer(*graph, *prepared, inlining).render();
  prepared->source.options = std::string(trim(joinOptions(prepared->unit.options) + graph->macroOptions));
  prepared->takeSourceFromMap();
  return prepared;
}

}  // namespace

PreparedUnitPtr prepare(const Unit& unit, SourceProvider& sources, const PrepareOptions& options) {
  return render(std::make_shared<const IncludeGraph>(followIncludes(unit, sources, options.deviceMacros)),
                options.inlineIncludes);
}

PreparedUnitPtr withEditedBody(const PreparedUnit& prepared, const SourcePtr& edited) {
  return render(std::make_shared<const IncludeGraph>(withEditedBody(*prepared.graph, edited)), false);
}

PreparedUnitPtr inlined(const PreparedUnit& prepared) {
  return prepared.isInlined ? std::make_shared<const PreparedUnit>(prepared) : render(prepared.graph, true);
}

}  // namespace oclsp
