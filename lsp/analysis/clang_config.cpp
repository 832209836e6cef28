#include "lsp/analysis/clang_config.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include <fmt/core.h>

#include "base/strings.hpp"
#include "lsp/analysis/search/macro_uses.hpp"
#include "lsp/builtins/catalog.hpp"
#include "lsp/preprocess/source_file.hpp"

namespace oclsp::analysis {
namespace {

constexpr const char* languageMacro = "__OPENCL_C_VERSION__";
constexpr const char* platformMacro = "__OPENCL_VERSION__";
constexpr const char* imageMacro = "__IMAGE_SUPPORT__";

/// Besides the language version, the only options that change how a source is read. No other reaches
/// libclang.
constexpr std::array<std::string_view, 3> passedOptions{"-cl-single-precision-constant",
                                                        "-cl-fast-relaxed-math", "-cl-finite-math-only"};

bool isCapability(const builtins::Builtin& builtin) {
  return builtin.kind == builtins::Kind::Extension || builtin.kind == builtins::Kind::Feature;
}

/// Some drivers make macros of built-in functions and types, which libclang declares in its own way.
bool mayDifferByDevice(std::string_view name) {
  if (name.starts_with("__has_") || name.starts_with("__is_") || name == "defined" || name == "__LINE__" ||
      name == "__FILE__" || name == "__COUNTER__") {
    return false;
  }
  const builtins::Builtin* builtin = builtins::find(name);
  return builtin == nullptr || isCapability(*builtin) || builtin->kind == builtins::Kind::Macro ||
         builtin->kind == builtins::Kind::Constant;
}

std::string languageOption(const std::vector<DriverOption>& options) {
  std::string found;
  for (const DriverOption& option : options) {
    if (option.text.starts_with("-cl-std=")) found = lowercase(option.text);
  }
  return found;
}

std::string definitionOf(const std::string& name, const std::optional<std::string>& value) {
  if (!value) return fmt::format("#undef {}\n", name);
  // A macro with parameters does not expand by itself, so all that is known is that it is defined.
  if (*value == name || value->find_first_of("\\\r\n") != std::string::npos) {
    return fmt::format("#ifndef {0}\n#define {0} {0}\n#endif\n", name);
  }
  // A driver's value for a constant may be made of names that only its own compiler knows.
  const builtins::Builtin* builtin = builtins::find(name);
  if (builtin != nullptr && builtin->kind == builtins::Kind::Constant) {
    return fmt::format("#ifndef {0}\n#define {0} {1}\n#endif\n", name, *value);
  }
  return fmt::format("#undef {0}\n#define {0} {1}\n", name, *value);
}

/// Adds each name in a conditional directive to `expanded` if the preprocessor expands it, or else to
/// `tested`.
void noteTestedNames(const SourceFile& file, const Directive& directive, Names& tested, Names& expanded) {
  if (!isConditional(directive.kind) || file.code(directive.operand) == file.outline().guard) return;
  const bool expands = directive.kind == DirectiveKind::If || directive.kind == DirectiveKind::ElseIf;
  const TokenBuffer condition(file.code(directive.operand));
  for (const TokenRef token : condition.all()) {
    if (token.kind != TokenKind::Identifier) continue;
    const TokenRef before = token.previous().is("(") ? token.previous().previous() : token.previous();
    (expands && !before.is("defined") ? expanded : tested).emplace(token.spelling);
  }
}

}  // namespace

ClangConfig::ClangConfig(DevicePtr device, std::vector<DriverOption> options)
    : device_(std::move(device)), options_(std::move(options)) {
  derive();
}

std::vector<std::string> ClangConfig::unasked(const PreparedUnit& prepared, const SourceId& source) const {
  if (!device_) return {};
  std::set<std::string> names;
  const auto add = [&](std::string_view name) {
    if (!asked_.contains(name) && mayDifferByDevice(name)) names.emplace(name);
  };
  if (asked_.empty()) {
    for (const auto& [name, value] : assumedMacros()) add(name);
  }
  for (const std::string& name : prepared.assumedMacros) add(name);
  if (source.empty()) return {names.begin(), names.end()};
  Names tested;
  Names expanded;
  for (const SourcePtr& file : prepared.map.sources) {
    // The outline lacks the directives inside most bodies, which are parsed only in the source itself.
    for (const Directive& directive :
         file->id() == source ? file->tokens().directives() : std::span(file->outline().directives))
      noteTestedNames(*file, directive, tested, expanded);
  }
  if (!expanded.empty()) MacroGraph(prepared).addWordsReachedFrom(expanded);
  tested.merge(expanded);
  for (const std::string& name : tested) {
    if (!name.starts_with('#')) add(name);
  }
  return {names.begin(), names.end()};
}

void ClangConfig::learn(const std::vector<std::string>& asked, const MacroValues& values) {
  asked_.insert(asked.begin(), asked.end());
  macros_.insert(values.begin(), values.end());
  derive();
}

MacroValues ClangConfig::assumedMacros() const {
  const int requested = versionIn(languageOption(options_));
  const int version = requested != 0 ? requested : 120;
  const int platform = device_ ? versionIn(device_->text("CL_DEVICE_VERSION")) : version;
  const auto flag = [](bool set) { return set ? std::optional<std::string>("1") : std::nullopt; };
  MacroValues values{{languageMacro, std::to_string(version)},
                     {platformMacro, std::to_string(platform)},
                     {imageMacro, flag(!device_ || device_->flag("CL_DEVICE_IMAGE_SUPPORT"))}};
  for (const builtins::Builtin& builtin : builtins::all()) {
    if (device_ && isCapability(builtin)) values[builtin.name] = flag(device_->supports(builtin.name));
  }
  return values;
}

void ClangConfig::derive() {
  MacroValues values = macros_;
  values.merge(assumedMacros());

  int version = 120;
  const std::string number = values[languageMacro].value_or("");
  std::from_chars(number.data(), number.data() + number.size(), version);
  const std::string option = languageOption(options_);
  const bool cpp = contains(option, "clc++");
  if (cpp) version = contains(option, "2021") ? 300 : 200;
  // libclang 19 does not know OpenCL C 3.1, and reads it as 3.0.
  const bool isVersion31 = version >= 310;
  if (isVersion31) values.emplace("CL_VERSION_3_1", "310");
  version = version >= 300 ? 300 : version >= 200 ? 200 : std::clamp(version / 10 * 10, 100, 120);
  environment_ = {isVersion31 ? 310 : version};

  // libclang keeps the types of all extensions, so that it can read on where the device would stop.
  std::string header =
      "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n";
  if (device_) environment_.capabilities.emplace();
  for (const auto& [name, value] : values) {
    header += definitionOf(name, value);
    if (device_ && value) environment_.capabilities->insert(name == imageMacro ? "__opencl_c_images" : name);
  }
  header_ = makeText(std::move(header));

  const bool narrow = device_ && device_->number("CL_DEVICE_ADDRESS_BITS") == 32;
  arguments_ = {narrow ? "--target=spir" : "--target=spir64", !cpp
                                                                  ? "-cl-std=CL" + oclsp::versionName(version)
                                                              : version == 300 ? "-cl-std=clc++2021"
                                                                               : "-cl-std=clc++"};
  if (version == 300 && !environment_.has("__opencl_c_generic_address_space")) {
    arguments_.insert(
        arguments_.end(),
        {"-Xclang",
         "-cl-ext=-__opencl_c_generic_address_space,-__opencl_c_pipes,-__opencl_c_device_enqueue"});
  }
  for (const DriverOption& given : options_) {
    if (std::ranges::find(passedOptions, given.text) != passedOptions.end()) arguments_.push_back(given.text);
  }
}

ClangInput ClangConfig::inputOf(const PreparedUnit& prepared) const {
  ClangInput input{arguments_};
  const auto add = [&input](std::string name, TextPtr text) {
    input.fileNames.push_back(std::move(name));
    input.texts.push_back(std::move(text));
  };
  for (const GeneratedFile& file : prepared.map.files)
    add(file.name.empty() ? "oclsp_main.cl" : file.name, file.text);
  std::string options;
  for (const MacroOption& macro : prepared.unit.macros) {
    options += fmt::format("#undef {}\n", macro.name.substr(0, macro.name.find('(')));
    if (macro.value) options += fmt::format("#define {} {}\n\n", macro.name, *macro.value);
  }
  add(deviceHeaderName, header_);
  add(optionsHeaderName, makeText(std::move(options)));
  return input;
}

}  // namespace oclsp::analysis
