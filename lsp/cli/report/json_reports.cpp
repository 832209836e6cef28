// The two formats for programs to read: our own JSON, and SARIF 2.1.0.
#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include <nlohmann/json.hpp>

#include "base/collect.hpp"
#include "base/os/installation.hpp"
#include "base/strings.hpp"
#include "lsp/check/limits/limit_checks.hpp"
#include "lsp/cli/report/formats.hpp"
#include "lsp/workspace/inference/inferred_build.hpp"
#include "lsp/workspace/settings/lint_codes.hpp"
#include "protocol/uri.hpp"

namespace oclsp {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* sourceRoot = "SRCROOT";

/// Only ASCII is written, so that no character of a log can steer a terminal.
std::string dump(const Json& json) {
  return json.dump(2, ' ', true, Json::error_handler_t::replace) + "\n";
}

std::vector<std::string> deviceNames(const Diagnostic& diagnostic) {
  return collect(diagnostic.devices, &Device::name);
}

std::vector<std::string> variantNames(const Diagnostic& diagnostic) {
  std::vector<std::string> names = diagnostic.variants;
  std::erase(names, "");
  return names;
}

Json toJson(const Diagnostic& diagnostic, const Path& folder) {
  Json notes = Json::array();
  for (const Note& note : diagnostic.notes) {
    const Location& at = note.location ? *note.location : diagnostic.location;
    const ShownRange range = shownRange(at);
    notes.push_back({{"file", at.source.displayFrom(folder)},
                     {"line", range.line},
                     {"column", range.column},
                     {"message", note.message}});
  }
  const ShownRange range = shownRange(diagnostic.location);
  const Severity severity = diagnostic.severity;
  return {{"file", diagnostic.location.source.displayFrom(folder)},
          {"line", range.line},
          {"column", range.column},
          {"endLine", range.endLine},
          {"endColumn", range.endColumn},
          {"severity", severity == Severity::Error     ? "error"
                       : severity == Severity::Warning ? "warning"
                                                       : "information"},
          {"message", fullMessage(diagnostic)},
          {"code", diagnostic.code},
          {"devices", deviceNames(diagnostic)},
          {"variants", variantNames(diagnostic)},
          {"notes", std::move(notes)}};
}

Json toJson(const FileReport& file, const Path& folder) {
  using enum FileState;
  Json json{{"file", file.source.displayFrom(folder)},
            {"state", file.state == Checked  ? "checked"
                      : file.state == Partly ? "partly"
                                             : "not checked"}};
  if (file.state != Checked) json["reason"] = file.reason;
  return json;
}

/// As a host would pass them.
std::vector<std::string> optionsOf(const Unit& unit, const Path& folder) {
  std::vector<std::string> options = collect(unit.options, &DriverOption::text);
  for (const MacroOption& macro : unit.macros)
    options.push_back(macro.value ? "-D" + macro.name + "=" + *macro.value : "-U" + macro.name);
  for (const Path& path : unit.includeDirs) options.push_back("-I" + path.displayFrom(folder));
  for (const std::string& name : unit.forcedIncludes)
    options.push_back("-include " + Path(name).displayFrom(folder));
  return options;
}

const char* originName(ProgramOrigin origin) {
  return origin == ProgramOrigin::Settings    ? "settings"
         : origin == ProgramOrigin::Recording ? "recording"
         : origin == ProgramOrigin::Host      ? "host"
                                              : "default";
}

/// One item for each unit.
Json programsJson(const Report& report, const Path& folder) {
  Json array = Json::array();
  for (const ProgramPtr& program : report.programs) {
    Json evidence = Json::array();
    std::vector<std::string> assumed;
    if (const auto string = report.strings.find(program); string != report.strings.end()) {
      const Location& at = string->second.evidence;
      evidence.push_back({{"file", at.source.displayFrom(folder)}, {"line", at.line()}});
      assumed = string->second.assumed;
    }
    if (program->inferred) {
      for (const Location& at : program->inferred->reasons())
        evidence.push_back({{"file", at.source.displayFrom(folder)}, {"line", at.line()}});
      assumed = program->inferred->assumedMacros();
    }
    for (const Unit& unit : program->units) {
      array.push_back({{"file", unit.source.displayFrom(folder)},
                       {"variant", program->variant},
                       {"from", originName(program->origin)},
                       {"evidence", evidence},
                       {"options", optionsOf(unit, folder)},
                       {"assumed", assumed}});
    }
  }
  return array;
}

Json toJson(const KernelReport& kernel, const Path& folder) {
  const KernelFacts& facts = kernel.facts;
  Json json{{"name", facts.name},
            {"file", kernel.location.source.displayFrom(folder)},
            {"line", shownRange(kernel.location).line},
            {"device", kernel.device ? kernel.device->name : ""},
            {"localBytes", facts.localBytes},
            {"privateBytes", facts.privateBytes}};
  const bool isOffline = kernel.device && kernel.device->isOffline();
  if (facts.maxWorkGroupSize > 0 || !isOffline) json["maxWorkGroupSize"] = facts.maxWorkGroupSize;
  json["preferredWorkGroupSizeMultiple"] = facts.preferredMultiple;
  if (facts.registers) json["registers"] = *facts.registers;
  if (facts.scalarRegisters) json["scalarRegisters"] = *facts.scalarRegisters;
  if (facts.spillBytes) json["spillBytes"] = *facts.spillBytes;
  if (facts.spilledRegisters) json["spilledRegisters"] = *facts.spilledRegisters;
  if (facts.spilledScalarRegisters) json["spilledScalarRegisters"] = *facts.spilledScalarRegisters;
  if (facts.scratchBytes) json["scratchBytes"] = *facts.scratchBytes;
  if (facts.simdWidth) json["simdWidth"] = *facts.simdWidth;
  if (const std::optional<Occupancy>& occupancy = facts.occupancy) {
    json["occupancy"] = {{"held", occupancy->held}, {"most", occupancy->most}, {"unit", occupancy->unit}};
    if (!occupancy->limit.empty()) json["occupancy"]["limitedBy"] = occupancy->limit;
  }
  if (isOffline) json["offlineCompiler"] = kernel.device->text("CL_DRIVER_VERSION");
  if (!kernel.variant.empty()) json["variant"] = kernel.variant;
  return json;
}

template <typename Item>
Json toJson(const std::vector<Item>& items, const Path& folder) {
  Json array = Json::array();
  for (const Item& item : items) array.push_back(toJson(item, folder));
  return array;
}

/// In a SARIF message, braces enclose a placeholder and "[text](target)" is a link.
Json sarifMessage(std::string_view message) {
  std::string text = replaceAll(replaceAll(message, "{", "{{"), "}", "}}");
  if (contains(text, "]("))
    text = replaceAll(replaceAll(replaceAll(text, "\\", "\\\\"), "[", "\\["), "]", "\\]");
  return {{"text", std::move(text)}};
}

std::string folderUri(const Path& folder) {
  return protocol::Uri::fromPath(folder / "").spelling();
}

Json sarifLocation(const Location& location, const Path& folder) {
  const std::string uri = protocol::Uri::fromPath(location.source.file()).spelling();
  const std::string base = folderUri(folder);
  // A colon in the first name of a relative reference would make that name a scheme.
  Json artifact = uri.starts_with(base) ? Json{{"uri", replaceAll(uri.substr(base.size()), ":", "%3A")},
                                               {"uriBaseId", sourceRoot}}
                                        : Json{{"uri", uri}};
  const ShownRange range = shownRange(location);
  Json region{{"startLine", range.line},
              {"startColumn", range.column},
              {"endLine", range.endLine},
              {"endColumn", range.endColumn}};
  return {{"physicalLocation", {{"artifactLocation", std::move(artifact)}, {"region", std::move(region)}}}};
}

struct Rule {
  std::string id;
  const char* description;
};

Rule ruleOf(const Diagnostic& diagnostic) {
  const auto lint = std::ranges::find(lintCodes, diagnostic.code, &LintCode::code);
  if (diagnostic.kind == DiagnosticKind::Lint)
    return {diagnostic.code, lint != lintCodes.end() ? lint->description : "Clang gives this warning."};
  if (diagnostic.kind == DiagnosticKind::Run) return {diagnostic.code, "This went wrong while the host ran."};
  if (diagnostic.code == spillCode) return {diagnostic.code, "A kernel needs more registers than there are."};
  if (!diagnostic.code.empty() && diagnostic.kind != DiagnosticKind::NotChecked &&
      diagnostic.kind != DiagnosticKind::Launch)
    return {diagnostic.code, diagnostic.code.starts_with('-')
                                 ? "The device's compiler gives this warning."
                                 : "oclsp gives this warning about how the host builds the file."};
  switch (diagnostic.kind) {
    case DiagnosticKind::Link:
      return {"link", "The device's linker objects to the program."};
    case DiagnosticKind::Limit:
      return {"limit", "A kernel needs more than the device can give."};
    case DiagnosticKind::Launch:
      return {diagnostic.code, "The host's code does not fit the kernel."};
    case DiagnosticKind::Settings:
      return {"settings", "The settings or the build options have a mistake."};
    case DiagnosticKind::NotChecked:
      return {notCheckedCode, "A file or a kernel was not checked."};
    case DiagnosticKind::Compile:
    case DiagnosticKind::InHeader:
    case DiagnosticKind::Lint:
    case DiagnosticKind::Run:
      break;
  }
  return {"compile", "The device's compiler objects to the source."};
}

const char* sarifLevel(Severity severity) {
  return severity == Severity::Error ? "error" : severity == Severity::Warning ? "warning" : "note";
}

Json sarifResult(const Diagnostic& diagnostic, const Path& folder) {
  const std::string programs = programsPhrase(diagnostic, folder);
  Json result{
      {"ruleId", ruleOf(diagnostic).id},
      {"level", sarifLevel(diagnostic.severity)},
      {"message", sarifMessage(fullMessage(diagnostic) + (programs.empty() ? "" : " (" + programs + ")"))},
      {"locations", Json::array({sarifLocation(diagnostic.location, folder)})}};
  for (size_t index = 0; index < diagnostic.notes.size(); ++index) {
    const Note& note = diagnostic.notes[index];
    const Location& at = note.location ? *note.location : diagnostic.location;
    Json related = sarifLocation(at.source.empty() ? diagnostic.location : at, folder);
    related["id"] = index;
    related["message"] = sarifMessage(note.message);
    result["relatedLocations"].push_back(std::move(related));
  }
  result["properties"] = {{"devices", deviceNames(diagnostic)},
                          {"variants", variantNames(diagnostic)},
                          {"programs", programNames(diagnostic, folder)}};
  return result;
}

/// GitHub rejects a result that has no location, so such a problem becomes a notification. So does each
/// reason why the check is incomplete.
Json sarifInvocation(const Report& report, const Path& folder) {
  Json notifications = Json::array();
  for (const std::string& failure : report.failures)
    notifications.push_back({{"level", "error"}, {"message", sarifMessage(failure)}});
  for (const Diagnostic& diagnostic : report.diagnostics) {
    const bool hasPlace = !diagnostic.location.source.empty();
    const bool isReason =
        diagnostic.kind == DiagnosticKind::NotChecked ||
        (diagnostic.kind == DiagnosticKind::Settings && diagnostic.severity == Severity::Error);
    if (hasPlace && (report.complete || !isReason)) continue;
    Json notification{{"level", sarifLevel(diagnostic.severity)},
                      {"message", sarifMessage(fullMessage(diagnostic))}};
    if (hasPlace) notification["locations"].push_back(sarifLocation(diagnostic.location, folder));
    notifications.push_back(std::move(notification));
  }
  Json invocation{{"executionSuccessful", report.complete}};
  if (!notifications.empty()) invocation["toolExecutionNotifications"] = std::move(notifications);
  return invocation;
}

}  // namespace

std::string renderJson(const Report& report, const Path& folder) {
  Json json{{"diagnostics", toJson(report.diagnostics, folder)},
            {"kernels", toJson(report.kernels, folder)},
            {"complete", report.complete}};
  if (report.files) {
    for (size_t index = 0; index < report.diagnostics.size(); ++index)
      json["diagnostics"][index]["programs"] = programNames(report.diagnostics[index], folder);
    json["files"] = toJson(*report.files, folder);
    json["programs"] = programsJson(report, folder);
  }
  return dump(json);
}

std::string renderSarif(const Report& report, const Path& folder) {
  Json rules = Json::array();
  Json results = Json::array();
  for (const Diagnostic& diagnostic : report.diagnostics) {
    if (diagnostic.location.source.empty()) continue;
    const Rule rule = ruleOf(diagnostic);
    Json described{{"id", rule.id}, {"shortDescription", sarifMessage(rule.description)}};
    if (std::find(rules.begin(), rules.end(), described) == rules.end())
      rules.push_back(std::move(described));
    results.push_back(sarifResult(diagnostic, folder));
  }
  Json run;
  run["tool"]["driver"] = {{"name", "oclsp"}, {"version", version()}, {"rules", std::move(rules)}};
  run["invocations"][0] = sarifInvocation(report, folder);
  run["originalUriBaseIds"][sourceRoot]["uri"] = folderUri(folder);
  run["columnKind"] = "unicodeCodePoints";
  run["newlineSequences"] = Json::array({"\r\n", "\n", "\r"});
  run["results"] = std::move(results);
  if (!report.kernels.empty()) run["properties"]["kernels"] = toJson(report.kernels, folder);
  return dump({{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
               {"version", "2.1.0"},
               {"runs", Json::array({std::move(run)})}});
}

}  // namespace oclsp
