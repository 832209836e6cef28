#include "lsp/check/launches/launch_warnings.hpp"

#include <algorithm>
#include <functional>

#include <fmt/core.h>

#include "base/strings.hpp"
#include "lsp/check/limits/argument_sizes.hpp"
#include "lsp/diagnostics/merge.hpp"
#include "lsp/diagnostics/silencing.hpp"

namespace oclsp {
namespace {

/// Of a `cl_mem` or a `size_t`, on the 64-bit hosts that oclsp runs on.
constexpr uint64_t handleBytes = 8;

/// Zero if it is not known.
uint64_t bytesOfHostType(std::string_view spelled) {
  const std::string type = replaceAll(replaceAll(trim(spelled), "const ", ""), "unsigned ", "u");
  if (type.ends_with('*') || isAmong(type, "cl_mem cl_sampler size_t")) return handleBytes;
  // NumPy and <stdint.h> give the bits.
  for (const char* stem : {"int", "uint", "float"}) {
    for (const uint64_t bits : {8U, 16U, 32U, 64U}) {
      const std::string sized = stem + std::to_string(bits);
      if (type == sized || type == sized + "_t") return bits / 8;
    }
  }
  // The size of the host's own `long` differs between systems, and its `float4` may be anything.
  const bool isOpenCl = type.starts_with("cl_");
  const auto numeric = numericTypeNamed(type == "unsigned" ? "uint" : type.substr(isOpenCl ? 3 : 0));
  return numeric && (isOpenCl || (numeric->width == 1 && !type.ends_with("long") && !type.ends_with("char")))
             ? numeric->bytes()
             : 0;
}

uint64_t bytesOf(const SignatureParameter& parameter) {
  if (parameter.type.empty() || parameter.type.starts_with("image"))
    return parameter.isLocal ? 0 : handleBytes;
  const auto numeric = numericTypeNamed(parameter.type);
  return numeric ? numeric->bytes() : 0;
}

class ArgumentCheck {
 public:
  /// Gives the mistake, or nothing.
  using Test = std::function<std::string(const std::vector<SignatureParameter>&)>;

  ArgumentCheck(Project& project, const HostFile& host, const std::vector<KernelSignature>& kernels,
                std::vector<Diagnostic>& warnings)
      : project_(project), host_(host), kernels_(kernels), name_(kernels.front().name), warnings_(warnings) {}

  void run(const KernelMention& mention) {
    bool countsAgree = true;
    for (const ArgumentList& list : mention.lists)
      countsAgree = !warnIfAllFail(list.at, [&](const auto& parameters) {
        return wrongCount(parameters, list.count);
      }) && countsAgree;
    for (const Span launch : mention.launches)
      countsAgree = !warnIfAllFail(launch, [&](const auto& parameters) {
        return unset(parameters, mention.indexesSet);
      }) && countsAgree;
    // With one missing, the sizes of those behind it say nothing new.
    for (const HostArgument& argument : mention.arguments) {
      if (countsAgree)
        warnIfAllFail(argument.at, [&](const auto& parameters) { return misfit(parameters, argument); });
    }
  }

 private:
  bool warnIfAllFail(Span at, const Test& test) {
    const auto fails = [&](const KernelSignature& kernel) {
      return kernel.parameters && !test(*kernel.parameters).empty();
    };
    if (!std::ranges::all_of(kernels_, fails)) return false;
    const KernelSignature& kernel = kernels_.front();
    Diagnostic warning{.kind = DiagnosticKind::Launch,
                       .severity = Severity::Warning,
                       .location = host_.locate(at),
                       .message = printable(test(*kernel.parameters)),
                       .code = "kernel-arguments"};
    if (const SourcePtr file = project_.load(kernel.source).file)
      warning.notes = {
          {Location{kernel.source, file->text(), kernel.span}, fmt::format("'{}' is defined here", name_)}};
    warnings_.push_back(std::move(warning));
    return true;
  }

  std::string wrongCount(const std::vector<SignatureParameter>& parameters, size_t given) const {
    if (given == parameters.size()) return "";
    return fmt::format("the kernel '{}' takes {}, but the host gives it {}", name_,
                       counted(parameters.size(), "argument"), given);
  }

  std::string unset(const std::vector<SignatureParameter>& parameters, const std::set<size_t>& set) const {
    for (size_t index = 0; index < parameters.size(); ++index) {
      if (set.contains(index)) continue;
      return fmt::format("the kernel '{}' takes {}, but the host never sets argument {}, '{}'", name_,
                         counted(parameters.size(), "argument"), index, parameters[index].spelling);
    }
    return "";
  }

  std::string misfit(const std::vector<SignatureParameter>& parameters, const HostArgument& argument) const {
    if (argument.index >= parameters.size()) {
      return fmt::format("the kernel '{}' takes {}, so it has none with the index {}", name_,
                         counted(parameters.size(), "argument"), argument.index);
    }
    const SignatureParameter& parameter = parameters[argument.index];
    const uint64_t wanted = bytesOf(parameter);
    const uint64_t given = bytesOfHostType(argument.type);
    if (wanted == 0 || given == 0 || wanted == given) return "";
    return fmt::format(
        "argument {} of the kernel '{}' is '{}' and takes {}, but the host gives it the {} of '{}'",
        argument.index, name_, parameter.spelling, counted(wanted, "byte"), counted(given, "byte"),
        argument.type);
  }

  Project& project_;
  const HostFile& host_;
  const std::vector<KernelSignature>& kernels_;
  const std::string& name_;
  std::vector<Diagnostic>& warnings_;
};

}  // namespace

Task<LaunchVerdict> checkLaunches(Project* project, HostFilePtr host) {
  LaunchVerdict verdict;
  const HostFacts& facts = host->facts();
  if (!facts.problem.empty()) {
    verdict.warnings.push_back(
        {.kind = DiagnosticKind::NotChecked,
         .severity = Severity::Warning,
         .location = topOf(host->document(), host->text()),
         .message = fmt::format(
             R"(not checked: this file may hold kernels or launch them, but {}. To leave it out, list it under "exclude" in oclsp.json)",
             facts.problem),
         .code = notCheckedCode});
  }
  if (facts.mentions.empty()) co_return verdict;
  auto resolving = project->kernels().resolve(host);
  const std::vector<MentionedKernels> all = co_await resolving;
  for (size_t index = 0; index < all.size(); ++index) {
    const MentionedKernels& meant = all[index];
    const Location name = host->locate(facts.mentions[index].name);
    verdict.checkedAny = verdict.checkedAny || meant.isUnknown || !meant.kernels.empty();
    if (!meant.kernels.empty() && !meant.mayMeanOthers)
      ArgumentCheck(*project, *host, meant.kernels, verdict.warnings).run(facts.mentions[index]);
    if (!meant.isUnknown) continue;
    const std::string advice =
        meant.nearest.empty() ? "" : fmt::format("; did you mean '{}'?", meant.nearest);
    verdict.warnings.push_back({.kind = DiagnosticKind::Launch,
                                .severity = Severity::Warning,
                                .location = name,
                                .message = fmt::format("no kernel is named '{}'{}", name.spelling(), advice),
                                .code = "unknown-kernel"});
  }
  dropSilenced(verdict.warnings, project->configuration().programAlone(host->document())->lints);
  // A function that is called twice gives its warnings twice.
  verdict.warnings =
      mergeDiagnostics(std::move(verdict.warnings), [](const SourceId&) { return Coverage(); });
  co_return verdict;
}

}  // namespace oclsp
