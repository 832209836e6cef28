#include "lsp/check/coverage/kernel_coverage.hpp"

#include <algorithm>
#include <optional>
#include <span>
#include <string_view>
#include <utility>

#include <fmt/core.h>

#include "base/strings.hpp"
#include "lsp/check/coverage/host_string_gaps.hpp"
#include "lsp/check/coverage/other_vendor.hpp"
#include "lsp/check/coverage/template_fields.hpp"
#include "lsp/check/inference/inference_gap.hpp"
#include "lsp/preprocess/reading_order.hpp"

namespace oclsp {
namespace {

/// Says which conditions must hold, and how to make them.
std::string conditionsAndCure(const SkipReason& skip) {
  std::vector<std::string> conditions;
  bool hostDecides = false;
  for (auto guard = skip.guards.rbegin(); guard != skip.guards.rend(); ++guard) {
    conditions.push_back(guard->expression);
    hostDecides = hostDecides || std::ranges::any_of(guard->macros(), [](const std::string& macro) {
                    return !macro.starts_with("__") && !lowercase(macro).starts_with("cl_");
                  });
  }
  const std::string needs = conditions.empty() ? "" : ", which needs " + join(conditions, " && ");
  if (skip.disabled) return needs + ". Remove that condition to have it checked";
  return needs + (hostDecides || conditions.empty()
                      ? R"(. Set the macros with -D, or with "defines" or a further variant in oclsp.json)"
                      : ". Choose a device, or build options, for which that holds");
}

/// Why no file of a unit was checked.
struct UnitObstacle {
  OmissionCause cause;
  Location at;
  std::string message;
  std::vector<Note> notes;
};

std::optional<UnitObstacle> takeObstacle(const Builder& builder, const PreparedUnit& unit,
                                         std::vector<Diagnostic>& compiled, std::vector<Diagnostic>& linked) {
  if (const auto failure = std::ranges::find_if(compiled, preventsCheck); failure != compiled.end())
    return UnitObstacle{OmissionCause::Failure, failure->location, failure->message};
  if (std::optional<Location> field = takeTemplateErrors(compiled, unit)) {
    return UnitObstacle{
        field->source.isRegion() ? OmissionCause::HostString : OmissionCause::HostText, *field,
        fmt::format(
            R"(not checked: only the host knows what takes the place of '{}'. Give that under "replace" )"
            "in oclsp.json, or run the host under `oclsp record`",
            field->spelling())};
  }
  std::optional<VendorNeed> need = takeVendorErrors(compiled, unit, *builder.device);
  if (!need) need = takeVendorErrors(linked, unit, *builder.device);
  if (!need) return std::nullopt;
  return UnitObstacle{
      OmissionCause::OtherVendor,
      need->error.location,
      fmt::format(
          R"(not checked: the program needs {}, which the device lacks. Choose a device that has it, )"
          R"(or list the file under "exclude" in oclsp.json)",
          need->what),
      {{need->error.location, fmt::format("{} says: {}", builder.device->label(), need->error.message)}}};
}

class CoverageWriter {
 public:
  CoverageWriter(const Builder& builder, const PreparedUnit& unit, const std::vector<KernelSite>& kernels,
                 const std::vector<Diagnostic>& diagnostics)
      : builder_(builder), unit_(unit), kernels_(kernels), diagnostics_(diagnostics), guards_(unit) {
    for (const KernelSite& kernel : kernels) {
      if (kernel.reached)
        (isIncluded(kernel) ? includedNames_ : reachedNames_).insert(kernel.definition.name);
    }
    std::map<std::pair<size_t, std::string_view>, size_t> uses;
    for (const KernelSite& kernel : kernels) {
      const KernelDefinition& definition = kernel.definition;
      const std::string_view word = unit.map.sources[definition.source]->code(definition.span);
      const size_t use = uses[{definition.source, word}]++;
      keys_.push_back(word == definition.name || use == 0 ? std::string(word)
                                                          : fmt::format("{} {}", word, use));
      // The strings of one host may each have a kernel of this name.
      const SourceFile& file = *unit.map.sources[definition.source];
      if (file.id().isRegion())
        keys_.back() += fmt::format(" at {}", file.locate(definition.span).span.begin);
    }
    for (const Fragment& fragment : unit.unit.fragments) read_.insert(fragment.source);
    for (const Include& include : unit.includes) {
      if (include.live) read_.insert(include.target);
    }
    const auto stop = std::ranges::find_if(diagnostics, &Diagnostic::fatal);
    if (stop == diagnostics.end()) return;
    stop_ = &*stop;
    order_.emplace(unit);
  }

  UnitCoverage write(const std::optional<UnitObstacle>& obstacle,
                     const std::optional<HostStringGap>& gap) && {
    if (gap && !obstacle) omit(OmissionCause::HostString, gap->at, gap->message).warning.notes = gap->notes;
    for (size_t source = 0; source < unit_.map.sources.size(); ++source) {
      const SourceFile& file = *unit_.map.sources[source];
      const auto own = std::ranges::equal_range(
          kernels_, source, {}, [](const KernelSite& each) { return each.definition.source; });
      if (!read_.contains(file.id()) && std::ranges::none_of(own, &KernelSite::reached)) {
        addSkippedFile(source, own);
      } else if (obstacle) {
        addObstacle(*obstacle, file, own);
      } else {
        addReadFile(file, own);
      }
    }
    return std::move(coverage_);
  }

 private:
  using Kernels = std::span<const KernelSite>;

  /// Whether it stands at the `#include` of a template.
  bool isIncluded(const KernelSite& kernel) const {
    const KernelDefinition& definition = kernel.definition;
    return std::ranges::binary_search(unit_.map.sources[definition.source]->outline().directives,
                                      definition.span.begin, {},
                                      [](const Directive& each) { return each.operand.begin; });
  }

  /// That an `#include` is reached says nothing about the conditions within its file.
  bool isCovered(const KernelSite& kernel) const {
    return reachedNames_.contains(kernel.definition.name) ||
           (isIncluded(kernel) && includedNames_.contains(kernel.definition.name));
  }

  /// Identifies the kernel across builds. A name that macros make may differ, so the macro's use is the key.
  const std::string& keyOf(const KernelSite& kernel) const { return keys_[&kernel - kernels_.data()]; }

  Omission& omit(OmissionCause cause, Location at, std::string_view message) {
    Diagnostic warning{.kind = DiagnosticKind::NotChecked,
                       .severity = Severity::Warning,
                       .location = std::move(at),
                       .message = printable(message),
                       .programs = {unit_.unit.source.document()}};
    builder_.attribute({&warning, 1});
    return coverage_.omissions.emplace_back(Omission{cause, std::move(warning)});
  }

  void addSkippedFile(size_t source, Kernels kernels) {
    const SourceFile& file = *unit_.map.sources[source];
    auto include = std::ranges::find(unit_.includes, file.id(), &Include::target);
    if (include == unit_.includes.end()) return;
    while (include->parent && !unit_.includes[*include->parent].live)
      include = unit_.includes.begin() + static_cast<std::ptrdiff_t>(*include->parent);
    Omission& omission = omit(
        OmissionCause::Condition, topOf(file.id(), file.text()),
        "not checked: an #if skips the #include of this file" + conditionsAndCure(guards_.ofFile(source)));
    omission.warning.notes = {{include->at, fmt::format("{} skips this #include", builder_.device->label())}};
    omission.wholeFile = true;
    for (const KernelSite& kernel : kernels) {
      if (!kernel.skip.disabled && !isCovered(kernel)) omission.kernels.push_back(keyOf(kernel));
    }
  }

  /// One warning stands for all the kernels of the file.
  void addObstacle(const UnitObstacle& obstacle, const SourceFile& file, Kernels kernels) {
    const bool isHere = obstacle.at.source == file.id();
    const auto first =
        std::ranges::find_if(kernels, [](const KernelSite& each) { return !each.skip.disabled; });
    Omission& omission = omit(obstacle.cause,
                              isHere                   ? obstacle.at
                              : first != kernels.end() ? file.locate(first->definition.span)
                                                       : topOf(file.id(), file.text()),
                              obstacle.message);
    omission.warning.notes = obstacle.notes;
    if (!isHere && obstacle.notes.empty()) omission.warning.notes = {{obstacle.at, "the cause is here"}};
    omission.wholeFile = true;
    for (const KernelSite& kernel : kernels) {
      if (!kernel.skip.disabled) omission.kernels.push_back(keyOf(kernel));
    }
  }

  void addReadFile(const SourceFile& file, Kernels kernels) {
    std::vector<std::string>& compiled = coverage_.compiled[file.id().document()];
    // A file with an error of its own does not look clean, wherever the compiler stopped.
    const bool mayBeCutOff = stop_ != nullptr && !kernels.empty() &&
                             std::ranges::none_of(diagnostics_, [&](const Diagnostic& each) {
                               return isError(each) && each.location.source == file.id();
                             });
    std::optional<size_t> cutOff;
    for (const KernelSite& kernel : kernels) {
      if (kernel.skip.disabled) continue;
      const Location at = file.locate(kernel.definition.span);
      if (!isCovered(kernel)) {
        omit(OmissionCause::Condition, at,
             fmt::format("not checked: an #if skips the kernel '{}'{}", kernel.definition.name,
                         conditionsAndCure(kernel.skip)))
            .kernels = {keyOf(kernel)};
      } else if (mayBeCutOff && order_->first(stop_->location) < order_->first(at)) {
        if (!cutOff) cutOff = omitAfterStop(at);
        coverage_.omissions[*cutOff].kernels.push_back(keyOf(kernel));
      } else {
        compiled.push_back(keyOf(kernel));
      }
    }
  }

  /// Returns the index of the omission.
  size_t omitAfterStop(const Location& at) {
    omit(OmissionCause::EarlierError, at,
         fmt::format(
             "not checked: the compiler stopped before this kernel, at an error in {}. Mend that first",
             stop_->location.source.name()))
        .warning.notes = {{stop_->location, "it stopped here"}};
    return coverage_.omissions.size() - 1;
  }

  const Builder& builder_;
  const PreparedUnit& unit_;
  const std::vector<KernelSite>& kernels_;
  const std::vector<Diagnostic>& diagnostics_;
  UnitGuards guards_;
  std::set<std::string_view> reachedNames_;
  std::set<std::string_view> includedNames_;
  std::vector<std::string> keys_;
  std::set<SourceId> read_;
  const Diagnostic* stop_ = nullptr;
  /// Set along with `stop_`.
  std::optional<ReadingOrder> order_;
  UnitCoverage coverage_;
};

}  // namespace

UnitCoverage coverageOf(const Builder& builder, const PreparedUnit& unit,
                        const std::vector<KernelSite>& kernels, std::vector<Diagnostic>& compiled,
                        std::vector<Diagnostic>& linked) {
  std::optional<UnitObstacle> obstacle = takeObstacle(builder, unit, compiled, linked);
  const std::optional<Diagnostic> lack = takeDoubtfulErrors(builder, unit, compiled, linked);
  if (!obstacle && lack) obstacle = {OmissionCause::HostText, lack->location, lack->message, lack->notes};
  const std::optional<HostStringGap> gap = takeHostStringErrors(builder, unit, compiled, linked);
  if (!obstacle && gap && gap->isTotal)
    obstacle = {OmissionCause::HostString, gap->at, gap->message, gap->notes};
  return CoverageWriter(builder, unit, kernels, compiled).write(obstacle, gap);
}

void FileCoverage::add(const std::vector<std::string>& compiled) {
  read_ = true;
  compiled_.insert(compiled.begin(), compiled.end());
}

std::vector<const Omission*> FileCoverage::omissions(bool wanted) const {
  std::vector<const Omission*> open;
  std::ranges::copy_if(omissions_, std::back_inserter(open), [&](const Omission* omission) {
    const bool isAboutString =
        omission->cause == OmissionCause::HostString && omission->warning.location.source.isRegion();
    return isAboutString || (omission->wholeFile && wanted && !read_) ||
           std::ranges::any_of(omission->kernels,
                               [&](const std::string& name) { return !compiled_.contains(name); });
  });
  return open;
}

size_t FileCoverage::uncheckedKernels() const {
  std::set<std::string_view> names;
  for (const Omission* omission : omissions_) {
    for (const std::string& name : omission->kernels) {
      if (!compiled_.contains(name)) names.insert(name);
    }
  }
  return names.size();
}

}  // namespace oclsp
