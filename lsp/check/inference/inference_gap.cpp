#include "lsp/check/inference/inference_gap.hpp"

#include <algorithm>
#include <iterator>

#include <fmt/core.h>

#include "base/strings.hpp"
#include "lsp/check/inference/doubts.hpp"
#include "lsp/diagnostics/messages.hpp"

namespace oclsp {
namespace {

constexpr size_t mostNamesShown = 6;

class GapWriter {
 public:
  GapWriter(const Builder& builder, const PreparedUnit& unit)
      : builder_(builder), unit_(unit), build_(*builder.program->inferred) {}

  void add(const Diagnostic& error, const Doubt& doubt) {
    if (doubt.kind == DoubtKind::Follows) return;
    if (!first_ ||
        (first_->location.source != unit_.unit.source && error.location.source == unit_.unit.source))
      first_ = error;
    const std::string macro =
        doubt.switchings.empty() ? doubt.name : bareMacroName(doubt.switchings.front().front().name);
    const std::optional<HostMacro> host = build_.evidence->macro(macro);
    const std::optional<Location> at = host ? host->at : doubt.source.origin;
    const std::string what = doubt.kind == DoubtKind::Clash ? "the order of its sources" : quoted(macro);
    if (!at || std::ranges::count(names_, what) > 0) return;
    names_.push_back(what);
    if (notes_.size() < mostNamesShown)
      notes_.push_back({at, fmt::format("the host supplies {} here", what)});
  }

  std::optional<Diagnostic> finish() && {
    if (!first_ || notes_.empty()) return std::nullopt;
    const std::string place = notes_.front().location->fileAndLine();
    notes_.push_back({first_->location, fmt::format("as oclsp builds the file, {} says: {}",
                                                    builder_.device->label(), first_->message)});
    const bool isHere = first_->placed && first_->location.source == unit_.unit.source;
    return Diagnostic{
        .location = isHere ? first_->location : unit_.top(),
        .message = fmt::format(
            "not checked: the host must supply {} (see {}), and oclsp has found no stand-in. Run the "
            "host under `oclsp record`, or give this file an entry in oclsp.json",
            shortList(names_, mostNamesShown), place),
        .notes = std::move(notes_)};
  }

 private:
  /// A macro that stands in for a template's field goes by the field's spelling.
  std::string quoted(const std::string& macro) const {
    for (const auto& [field, standIn] : build_.evidence->fields) {
      if (standIn == macro) return "'" + field + "'";
    }
    return "'" + macro + "'";
  }

  const Builder& builder_;
  const PreparedUnit& unit_;
  const InferredBuild& build_;
  std::optional<Diagnostic> first_;
  std::vector<std::string> names_;
  std::vector<Note> notes_;
};

}  // namespace

std::optional<Diagnostic> takeDoubtfulErrors(const Builder& builder, const PreparedUnit& unit,
                                             std::vector<Diagnostic>& compiled,
                                             std::vector<Diagnostic>& linked) {
  const InferredBuildPtr& build = builder.program->inferred;
  if (!build || !unit.problem.empty() || (compiled.empty() && linked.empty())) return std::nullopt;
  std::vector<Diagnostic> all = compiled;
  all.insert(all.end(), linked.begin(), linked.end());
  const std::vector<std::optional<Doubt>> doubts =
      DoubtFinder(builder, unit, *build, build->assumedMacros()).doubtsAbout(all);

  GapWriter gap(builder, unit);
  const size_t compiledCount = compiled.size();
  compiled.clear();
  linked.clear();
  for (size_t index = 0; index < all.size(); ++index) {
    const std::optional<Doubt>& doubt = doubts[index];
    // The file compiles if all that its link lacks is in a source that the host adds.
    const bool isHarmless =
        doubt && all[index].kind == DiagnosticKind::Link && doubt->kind == DoubtKind::Join;
    if (doubt && isError(all[index]) && !isHarmless) gap.add(all[index], *doubt);
    if (!doubt && !build->evidence->unread.empty() && isAboutUnknownName(all[index]))
      all[index].notes.push_back(
          {std::nullopt, printable("a host may supply this, but " + build->evidence->unread)});
    if (!doubt) (index < compiledCount ? compiled : linked).push_back(std::move(all[index]));
  }
  return std::move(gap).finish();
}

}  // namespace oclsp
