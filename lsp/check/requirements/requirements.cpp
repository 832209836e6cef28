#include "lsp/check/requirements/requirements.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <string>

#include <fmt/core.h>

#include "base/strings.hpp"
#include "lsp/builtins/catalog.hpp"
#include "lsp/check/requirements/needs.hpp"
#include "lsp/check/requirements/support.hpp"
#include "lsp/syntax/lexer.hpp"

namespace oclsp {
namespace {

class Advisor {
 public:
  Advisor(const PreparedUnit& prepared, const Device& device, std::span<const DevicePtr> allDevices)
      : prepared_(prepared),
        device_(device),
        allDevices_(allDevices),
        requested_(requestedVersion(prepared.unit)),
        version_(requested_.value_or(defaultVersion(device))) {}

  /// Empty if no extension or version is to blame.
  std::string adviceFor(const Diagnostic& diagnostic) {
    if (isRefusedVersion(diagnostic)) return aboutRefusedVersion();
    if (diagnostic.kind != DiagnosticKind::Compile && diagnostic.kind != DiagnosticKind::Link) return {};
    const auto need = needBehind(diagnostic);
    if (!need) return {};
    if (const auto* met = metAlternative(need->requirement, device_, version_))
      return aboutPragma(*need, *met);

    const std::string needs = need->subject + " needs " + replaceAll(need->requirement.describe(), "`", "");
    if (const auto version = versionMeeting(need->requirement, device_, version_)) {
      return fmt::format(
          "{}, and {} builds this as OpenCL C {}. Add {} to the options, in oclsp.json and in "
          "the host program.",
          needs, device_.label(), versionName(version_), versionOption(*version));
    }
    return fmt::format("{}, which {} lacks. {}", needs, device_.label(), otherDevices(need->requirement));
  }

 private:
  bool isRefusedVersion(const Diagnostic& diagnostic) const {
    return requested_ && !claimsVersion(device_, *requested_) && diagnostic.severity == Severity::Error &&
           contains(diagnostic.message, "-cl-std") && !contains(diagnostic.message, "++");
  }

  std::string aboutRefusedVersion() const {
    return fmt::format("{} offers OpenCL C {}, but not {}. Choose one of these with -cl-std. {}",
                       device_.label(), claimedVersions(device_), versionName(version_),
                       otherDevices({{{.firstVersion = version_, .lastVersion = version_}}}));
  }

  std::string aboutPragma(const LanguageNeed& need, const builtins::Requirement::Alternative& met) {
    for (const std::string_view name : met.capabilities) {
      const builtins::Builtin* extension = builtins::find(name);
      if (extension == nullptr || !extension->takesPragma || isEnabled(name)) continue;
      return fmt::format(
          "{0} needs {1}, which {2} has. Enable it with '#pragma OPENCL EXTENSION {1} : enable'.",
          need.subject, name, device_.label());
    }
    return {};
  }

  bool isEnabled(std::string_view extension) {
    const auto enables = [](const Location& use) {
      Lexer after(use.text->view(), use.span.end);
      return after.next().is(":") && after.next().is("enable");
    };
    const auto [known, isNew] = enabled_.try_emplace(extension);
    if (isNew) known->second = std::ranges::any_of(prepared_.occurrences(extension), enables);
    return known->second;
  }

  std::string otherDevices(const builtins::Requirement& requirement) const {
    std::vector<std::string> choices;
    for (const DevicePtr& other : allDevices_) {
      if (other->address == device_.address) continue;
      const bool takesRequested = requested_ && claimsVersion(*other, *requested_);
      const int current = takesRequested ? *requested_ : defaultVersion(*other);
      const auto version = versionMeeting(requirement, *other, current);
      if (!version) continue;
      const bool asItIs = *version == current && (takesRequested || !requested_);
      choices.push_back(other->label() + (asItIs ? "" : " with " + versionOption(*version)));
    }
    if (choices.empty())
      return "No other device that was found has it. A target of `oclsp devices --offline` may.";
    return "It is available on " + join(choices, "; ") + ".";
  }

  const PreparedUnit& prepared_;
  const Device& device_;
  std::span<const DevicePtr> allDevices_;
  std::optional<int> requested_;
  int version_;
  /// Finding out reads the whole unit, so it is done once for each extension.
  std::map<std::string_view, bool> enabled_;
};

}  // namespace

void explainRequirements(std::vector<Diagnostic>& diagnostics, const PreparedUnit& prepared,
                         const Device& device, std::span<const DevicePtr> allDevices) {
  Advisor advisor(prepared, device, allDevices);
  for (Diagnostic& diagnostic : diagnostics) {
    const std::string advice = advisor.adviceFor(diagnostic);
    if (!advice.empty()) diagnostic.notes.push_back({std::nullopt, printable(advice)});
  }
}

}  // namespace oclsp
