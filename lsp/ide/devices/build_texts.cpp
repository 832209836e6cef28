#include "lsp/ide/devices/build_texts.hpp"

#include <algorithm>
#include <string_view>
#include <vector>

#include <fmt/core.h>

#include "base/strings.hpp"

namespace oclsp {
namespace {

constexpr const char* noBuild = "This file has not been built yet. Open it, and try again in a moment.\n";

std::string section(std::string_view heading, std::string_view body) {
  const char* lineEnd = body.empty() || body.ends_with('\n') ? "" : "\n";
  return fmt::format("// {}\n{}{}", replaceAll(printable(heading), "\n", " "), body, lineEnd);
}

std::string headingOf(const BuildRecord& build) {
  const PreparedUnit& prepared = *build.prepared;
  const std::string variant = build.variant.empty() ? "" : ", variant " + build.variant;
  const std::string& options = prepared.source.options;
  return section(fmt::format("==== {} on {}{}", prepared.unit.source.name(), build.device->label(), variant),
                 "") +
         section("Options: " + (options.empty() ? "none" : options), "");
}

std::string logsOf(const BuildRecord& build) {
  const std::string compileLog = printable(build.compileLog);
  std::string text =
      section(trim(compileLog).empty() ? "---- The compile log is empty" : "---- Compile log", compileLog);
  if (!trim(build.linkLog).empty()) text += section("---- Link log", printable(build.linkLog));
  return text;
}

std::string sourcesOf(const BuildRecord& build) {
  const PreparedUnit& prepared = *build.prepared;
  if (!prepared.source.main) return section(prepared.problem, "");
  std::string text = section("---- Main source", prepared.source.main->view());
  for (const EmbeddedHeader& header : prepared.source.headers) {
    const auto include = std::ranges::find(prepared.includes, header.name, &Include::generatedName);
    const std::string origin = include == prepared.includes.end() ? "" : ", for " + include->name;
    text += section("---- Header " + header.name + origin, header.text->view());
  }
  return text;
}

std::string forEach(std::span<const BuildRecord> builds, std::string (*bodyOf)(const BuildRecord&)) {
  std::vector<std::string> texts;
  for (const BuildRecord& build : builds) texts.push_back(headingOf(build) + bodyOf(build));
  return texts.empty() ? noBuild : join(texts, "\n");
}

}  // namespace

std::string buildLogText(std::span<const BuildRecord> builds) {
  return forEach(builds, logsOf);
}

std::string driverSourceText(std::span<const BuildRecord> builds) {
  return forEach(builds, sourcesOf);
}

}  // namespace oclsp
