#include <string>

#include <fmt/core.h>

#include "lsp/syntax/file_types.hpp"
#include "lsp/workspace/settings/keys.hpp"

namespace oclsp {
namespace {

RecordedUnit readUnit(SettingsReader& reader, const JsonValue& object) {
  RecordedUnit unit;
  const auto readSource = [&](const JsonValue& value) {
    for (const JsonValue& item : reader.elements(value)) unit.fragments.push_back(readFragment(reader, item));
  };
  const auto readHeaders = [&](const JsonValue& value) {
    for (const JsonValue* member : reader.members(value, R"({"a.h": {"file": "a.h"}})")) {
      unit.headers[member->key] = readFragment(reader, *member);
    }
  };
  const auto readString = [&](const JsonValue& value) { unit.string = reader.string(value); };
  reader.readObject(
      object, "a unit",
      withBuildKeys(reader, unit.build,
                    {{"source", readSource}, {"string", readString}, {"headers", readHeaders}}));
  // The unit is known by its last kernel file, or else by its last file.
  for (const Fragment& fragment : unit.fragments) {
    if (hasKernelExtension(fragment.source.name()) ||
        (!fragment.source.empty() && !hasKernelExtension(unit.source.name())))
      unit.source = fragment.source;
  }
  if (unit.source.empty())
    reader.report(object.span, "this unit names no file; delete it, and run `oclsp record` again");
  return unit;
}

RecordedProgram readProgram(SettingsReader& reader, const JsonValue& object) {
  RecordedProgram program;
  const auto readUnits = [&](const JsonValue& value) {
    for (const JsonValue& item : reader.elements(value)) program.units.push_back(readUnit(reader, item));
  };
  reader.readObject(
      object, "a recorded program",
      {{"device", [&](const JsonValue& value) { program.device = reader.string(value); }},
       {"units", readUnits},
       {"failed"},
       {"linkOptions", [&](const JsonValue& value) { reader.readLinkOptions(value, program.link); }}});
  return program;
}

}  // namespace

Fragment readFragment(SettingsReader& reader, const JsonValue& object) {
  Fragment fragment{{}, {}, reader.locate(object.span)};
  reader.readObject(
      object, "a piece of source",
      {{"file",
        [&](const JsonValue& value) { fragment.source = resolvePath(reader.string(value), reader.root()); }},
       {"text",
        [&](const JsonValue& value) { fragment.text = expandRoot(reader.string(value), reader.root()); }}});
  if (!fragment.source.empty()) fragment.text.clear();
  return fragment;
}

void readRecording(SettingsReader& reader, const JsonValue& root, Settings& settings) {
  const JsonValue* version = root.member("version");
  if (version == nullptr || version->type != JsonType::Number) {
    reader.report(version != nullptr ? version->span : Span{root.span.begin, root.span.begin},
                  "this recording has no \"version\" number; delete the file and run `oclsp record` again");
    return;
  }
  if (version->text != std::to_string(recordingVersion)) {
    reader.report(
        version->span,
        fmt::format("this recording has format version {}, and this oclsp reads version {}; use a newer "
                    "oclsp, or delete the file and run `oclsp record` again",
                    version->text, recordingVersion));
    return;
  }
  const auto readPrograms = [&](const JsonValue& value) {
    for (const JsonValue& item : reader.elements(value))
      settings.recorded.push_back(readProgram(reader, item));
  };
  reader.readObject(root, "a recording", {{"version"}, {"programs", readPrograms}});
}

}  // namespace oclsp
