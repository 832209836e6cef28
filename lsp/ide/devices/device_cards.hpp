// What a device has to say about a word of the language.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "driver/device/device.hpp"

namespace oclsp {

/// A device in use, with the answers that its compiler has given so far.
struct DeviceInUse {
  DevicePtr device;
  /// From -cl-std.
  std::optional<int> requestedVersion;
  /// Under the unit's options.
  MacroValues macros;
};

/// Its value is the language version in use, which every card needs.
constexpr std::string_view languageVersionMacro = "__OPENCL_C_VERSION__";

enum class WordKind {
  /// No device has anything to say about it.
  Plain,
  /// The device's properties are enough to describe it.
  Language,
  /// An extension or a feature, which is also a macro.
  Capability,
  /// Only the compiler can tell whether it is predefined, and as what.
  Macro,
};

WordKind kindOfWord(std::string_view word);

struct WordQuestion {
  std::string_view word;
  /// It stands in the condition of an `#if`, where it matters that a macro is not defined.
  bool inCondition = false;
  std::span<const DeviceInUse> inUse;
  /// Those in use may be among them.
  std::span<const DevicePtr> allDevices;
};

/// Markdown with a card for each device in use. Empty if there is nothing to say.
std::string describeWord(const WordQuestion& question);

}  // namespace oclsp
