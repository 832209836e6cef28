#include "lsp/ide/devices/device_cards.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "base/strings.hpp"
#include "lsp/builtins/catalog.hpp"
#include "lsp/check/requirements/support.hpp"
#include "lsp/ide/devices/card.hpp"
#include "lsp/ide/devices/topics.hpp"

namespace oclsp {
namespace {

using builtins::Kind;

/// Recognises an extension or feature that the catalog lacks by its prefix.
bool looksLikeCapability(std::string_view word) {
  constexpr std::array beginnings{"cl_khr_",   "cl_ext_", "cl_amd_",  "cl_APPLE_", "cl_arm_",    "cl_img_",
                                  "cl_intel_", "cl_nv_",  "cl_pocl_", "cl_qcom_",  "__opencl_c_"};
  return std::ranges::any_of(beginnings, [word](const char* start) { return word.starts_with(start); });
}

/// Their value depends on the place or the moment, or they are no macros at all.
bool hasNoFixedValue(std::string_view word) {
  constexpr std::array names{"__FILE__", "__LINE__",    "__func__",      "__COUNTER__", "__DATE__",
                             "__TIME__", "__VA_ARGS__", "__kernel_exec", "kernel_exec", "__attribute__"};
  return std::ranges::find(names, word) != names.end() || word.starts_with("__builtin") ||
         word.starts_with("__has_");
}

int versionInUse(const DeviceInUse& use) {
  const auto told = use.macros.find(languageVersionMacro);
  const long version =
      told != use.macros.end() && told->second ? std::strtol(told->second->c_str(), nullptr, 10) : 0;
  return version > 0 ? static_cast<int>(version) : use.requestedVersion.value_or(defaultVersion(*use.device));
}

void addAvailability(DeviceCard& card, const builtins::Builtin& builtin, const DeviceInUse& use) {
  if (builtin.requirement.alternatives.empty()) return;
  const int current = versionInUse(use);
  const auto version = versionMeeting(builtin.requirement, *use.device, current);
  if (!version) return card.add("Not supported: it needs " + builtin.requirement.describe());
  if (*version == current) return card.add("Supported");
  card.add(fmt::format("Supported with `{}`, but this is built as OpenCL C {}", versionOption(*version),
                       versionName(current)));
}

void addCapability(DeviceCard& card, std::string_view name, const DeviceInUse& use) {
  const auto macro = use.macros.find(name);
  const bool told = macro != use.macros.end();
  const builtins::Builtin* builtin = builtins::find(name);
  if (!use.device->supports(name)) {
    return card.add(told && macro->second ? "Not supported, although the compiler defines the macro"
                                          : "Not supported");
  }
  if (!told || macro->second || (builtin != nullptr && builtin->hostOnly)) return card.add("Supported");
  card.add("Supported, but the macro is not defined in this build of OpenCL C " +
           versionName(versionInUse(use)));
}

/// Any name may be the user's own, so "not defined" is said only where a macro is `expected`.
void addMacro(DeviceCard& card, std::string_view name, const DeviceInUse& use, bool expected) {
  const auto macro = use.macros.find(name);
  const std::string code = markdownCode(name);
  if (macro == use.macros.end()) {
    if (expected)
      card.add("The compiler has not yet told the value of " + code + ". Hover again in a moment.");
  } else if (macro->second) {
    card.add(code +
             (macro->second->empty() ? " is defined, and empty" : " = " + markdownCode(*macro->second)));
  } else if (expected) {
    card.add(code + " is not defined by the compiler");
  }
}

DeviceCard cardAbout(const WordQuestion& question, const DeviceInUse& use) {
  const std::string_view word = question.word;
  const builtins::Builtin* builtin = builtins::find(word);
  const bool knownMacro = builtin != nullptr && builtin->kind == Kind::Macro;
  const WordKind kind = kindOfWord(word);
  DeviceCard card(*use.device);
  if (kind == WordKind::Capability) {
    addCapability(card, word, use);
    return card;
  }
  if (kind == WordKind::Macro) addMacro(card, word, use, knownMacro || question.inCondition);
  const CardTopic topic = topicOf(word);
  if (builtin != nullptr && !knownMacro && !isFloatingPointOption(word)) addAvailability(card, *builtin, use);
  if (topic != nullptr) topic(card, {word, *use.device, versionInUse(use)});
  return card;
}

std::string otherSupporters(const WordQuestion& question) {
  std::vector<std::string> labels;
  for (const DevicePtr& other : question.allDevices) {
    const auto isIt = [&other](const DeviceInUse& use) { return use.device->address == other->address; };
    if (other->supports(question.word) && std::ranges::none_of(question.inUse, isIt)) {
      labels.push_back(markdownText(other->label()));
    }
  }
  return labels.empty() ? "" : "Devices that have it and are not in use: " + join(labels, ", ");
}

}  // namespace

WordKind kindOfWord(std::string_view word) {
  if (hasNoFixedValue(word)) return WordKind::Plain;
  const builtins::Builtin* builtin = builtins::find(word);
  if (builtin == nullptr) {
    if (topicOf(word) != nullptr) return WordKind::Language;
    if (looksLikeCapability(word)) return WordKind::Capability;
    return word.starts_with("__") && builtins::findAttribute(word) == nullptr ? WordKind::Macro
                                                                              : WordKind::Plain;
  }
  if (builtin->kind == Kind::Extension || builtin->kind == Kind::Feature) return WordKind::Capability;
  const bool enumerator = lowercase(word) == word;
  if (builtin->kind == Kind::Macro || (builtin->kind == Kind::Constant && !enumerator))
    return WordKind::Macro;
  const bool optional = !builtin->requirement.alternatives.empty();
  return optional || topicOf(word) != nullptr ? WordKind::Language : WordKind::Plain;
}

std::string describeWord(const WordQuestion& question) {
  std::vector<std::string> paragraphs;
  for (const DeviceInUse& use : question.inUse) {
    if (const DeviceCard card = cardAbout(question, use); !card.empty())
      paragraphs.push_back(card.markdown());
  }
  if (kindOfWord(question.word) == WordKind::Capability) {
    if (std::string others = otherSupporters(question); !others.empty())
      paragraphs.push_back(std::move(others));
  }
  return join(paragraphs, "\n\n");
}

}  // namespace oclsp
