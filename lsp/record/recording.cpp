#include "lsp/record/recording.hpp"

#include <algorithm>
#include <set>
#include <stdexcept>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "base/collect.hpp"
#include "base/encoding.hpp"
#include "base/os/files.hpp"
#include "base/strings.hpp"
#include "lsp/workspace/settings/file_pattern.hpp"
#include "lsp/workspace/settings/json_tree.hpp"
#include "lsp/workspace/settings/settings.hpp"

namespace oclsp {
namespace {

/// A missing member reads as an empty one.
const JsonValue& memberOf(const JsonValue& object, std::string_view key) {
  static const JsonValue absent;
  const JsonValue* member = object.member(key);
  return member == nullptr || member->type == JsonType::Null ? absent : *member;
}

std::vector<std::string> stringsOf(const JsonValue& value) {
  if (value.type == JsonType::String) return {value.text};
  return collect(value.items, &JsonValue::text);
}

StoredPiece pieceOf(const JsonValue& object) {
  return {memberOf(object, "file").text, memberOf(object, "text").text};
}

StoredProgram programOf(const JsonValue& object) {
  StoredProgram program{{},
                        stringsOf(memberOf(object, "linkOptions")),
                        memberOf(object, "device").text,
                        memberOf(object, "failed").text == "true"};
  for (const JsonValue& item : memberOf(object, "units").items) {
    StoredUnit& unit = program.units.emplace_back();
    for (const JsonValue& piece : memberOf(item, "source").items) unit.source.push_back(pieceOf(piece));
    for (const JsonValue& header : memberOf(item, "headers").items)
      unit.headers[header.key] = pieceOf(header);
    unit.string = memberOf(item, "string").text;
    unit.options = stringsOf(memberOf(item, "options"));
    unit.ignoreIncludes = stringsOf(memberOf(item, "ignoreIncludes"));
    for (const JsonValue& word : memberOf(item, "replace").items) unit.replace[word.key] = word.text;
  }
  return program;
}

std::string quote(const std::string& text) {
  return nlohmann::json(toValidUtf8(text)).dump();
}

/// On one line if it is short, and else with a line for each item, which keeps differences readable.
std::string enclose(char open, const std::vector<std::string>& items, char close) {
  constexpr size_t width = 80;
  const std::string line = join(items, ", ");
  if (line.size() <= width && !contains(line, "\n")) return open + line + close;
  return open + replaceAll("\n" + join(items, ",\n"), "\n", "\n  ") + "\n" + close;
}

template <typename Item, typename Format>
std::string formatArray(const std::vector<Item>& items, Format format) {
  return enclose('[', collect(items, format), ']');
}

void addStrings(std::vector<std::string>& members, const std::string& key,
                const std::vector<std::string>& strings) {
  if (!strings.empty()) members.push_back(quote(key) + ": " + formatArray(strings, quote));
}

template <typename Value, typename Format>
void addObject(std::vector<std::string>& members, const std::string& key,
               const std::map<std::string, Value>& object, Format format) {
  std::vector<std::string> formatted;
  formatted.reserve(object.size());
  for (const auto& [name, value] : object) formatted.push_back(quote(name) + ": " + format(value));
  if (!object.empty()) members.push_back(quote(key) + ": " + enclose('{', formatted, '}'));
}

std::string formatPiece(const StoredPiece& piece) {
  return piece.file.empty() ? "{\"text\": " + quote(piece.text) + "}"
                            : "{\"file\": " + quote(piece.file) + "}";
}

std::string formatUnit(const StoredUnit& unit) {
  std::vector<std::string> members = {"\"source\": " + formatArray(unit.source, formatPiece)};
  if (!unit.string.empty()) members.push_back("\"string\": " + quote(unit.string));
  addObject(members, "headers", unit.headers, formatPiece);
  addStrings(members, "options", unit.options);
  addStrings(members, "ignoreIncludes", unit.ignoreIncludes);
  addObject(members, "replace", unit.replace, quote);
  return enclose('{', members, '}');
}

std::string formatProgram(const StoredProgram& program) {
  std::vector<std::string> members = {"\"units\": " + formatArray(program.units, formatUnit)};
  addStrings(members, "linkOptions", program.linkOptions);
  members.push_back("\"device\": " + quote(program.device));
  if (program.failed) members.emplace_back("\"failed\": true");
  return enclose('{', members, '}');
}

/// The same build on another device is no new variant.
StoredProgram wayOfBuilding(const StoredProgram& program) {
  return {program.units, program.linkOptions};
}

std::set<std::string> fileSetOf(const StoredProgram& program) {
  const std::vector<std::string> files = program.files();
  return {files.begin(), files.end()};
}

/// Drops each failed program that a newer one has tried again. The newer one may have more files or fewer,
/// since that may be how the host was mended.
Recording withoutRetriedFailures(Recording older, const Recording& newer) {
  std::set<std::set<std::string>> retried;
  for (const StoredProgram& program : newer) retried.insert(fileSetOf(program));
  std::erase_if(older, [&](const StoredProgram& program) {
    const std::set<std::string> files = fileSetOf(program);
    return program.failed && std::ranges::any_of(retried, [&](const std::set<std::string>& again) {
             return std::ranges::includes(again, files) || std::ranges::includes(files, again);
           });
  });
  return older;
}

bool hasAllFiles(const StoredProgram& program, const Path& root) {
  std::vector<std::string> files = program.files();
  for (const StoredUnit& unit : program.units) {
    for (const auto& [name, header] : unit.headers) files.push_back(header.file);
  }
  return std::ranges::none_of(files,
                              [&](const std::string& file) { return !exists(resolvePath(file, root)); });
}

}  // namespace

std::vector<std::string> StoredProgram::files() const {
  std::vector<std::string> files;
  for (const StoredUnit& unit : units) {
    for (const StoredPiece& piece : unit.source) {
      if (!piece.file.empty()) files.push_back(piece.file);
    }
  }
  return files;
}

Recording loadRecording(const Path& path) {
  if (!exists(path)) return {};
  DecodedText decoded = readSettingsText(path).decoded;
  if (!decoded.text) throw std::runtime_error(fmt::format("cannot read {}: {}", path.str(), decoded.problem));
  const TextPtr text = makeText(std::move(*decoded.text));
  for (const Diagnostic& problem : parseSettingsFile(SettingsFile::Recording, path, text).problems) {
    if (problem.severity != Severity::Error) continue;
    const size_t line = text->lineOf(problem.location.span.begin) + 1;
    throw std::runtime_error(
        fmt::format("{}:{}: {}\nThe file was left as it is. Mend or delete it, and record again.", path.str(),
                    line, problem.message));
  }
  const JsonTree document = parseJsonTree(text->view());
  Recording recording;
  for (const JsonValue& program : memberOf(document.root, "programs").items)
    recording.push_back(programOf(program));
  return recording;
}

std::string formatRecording(const Recording& recording) {
  return fmt::format("{{\n  \"version\": {},\n  \"programs\": {}\n}}\n", recordingVersion,
                     replaceAll(formatArray(recording, formatProgram), "\n", "\n  "));
}

MergedRecording mergeRecordings(const Recording& newer, const Recording& older, const Path& root) {
  MergedRecording merged;
  const Recording kept = withoutRetriedFailures(older, newer);
  std::set<StoredProgram> builtBefore;
  for (const StoredProgram& program : kept) {
    if (!program.failed) builtBefore.insert(wayOfBuilding(program));
  }
  std::map<std::pair<std::vector<std::string>, std::string>, std::set<StoredProgram>> variantsByFiles;
  for (const Recording* recording : {&newer, &kept}) {
    for (const StoredProgram& program : *recording) {
      std::set<StoredProgram>& variants =
          variantsByFiles[{program.files(), program.units.empty() ? "" : program.units.front().string}];
      if (!hasAllFiles(program, root) || !variants.insert(wayOfBuilding(program)).second) continue;
      if (variants.size() <= recordedVariants) {
        merged.programs.push_back(program);
        // If it has built in this way before, the fault lies in the kernel and not in how the host builds it.
        if (program.failed && builtBefore.contains(wayOfBuilding(program)))
          merged.programs.back().failed = false;
      } else {
        ++merged.leftOut;
      }
    }
  }
  std::ranges::sort(merged.programs, [](const StoredProgram& first, const StoredProgram& second) {
    return first.files() != second.files() ? first.files() < second.files() : first < second;
  });
  return merged;
}

}  // namespace oclsp
