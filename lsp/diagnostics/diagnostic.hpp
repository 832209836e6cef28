// A finding in the user's files: the same value for the editor and for the command line.
#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "driver/build.hpp"
#include "driver/device/device.hpp"
#include "driver/log/log_entry.hpp"
#include "lsp/syntax/location.hpp"

namespace oclsp {

struct Note {
  /// Empty where it points into the driver's own headers, or nowhere.
  std::optional<Location> location;
  std::string message;
};

enum class DiagnosticKind {
  Compile,
  /// Stands on an `#include` line for an error inside that header. Only editors show it.
  InHeader,
  Link,
  /// The kernel builds, but goes beyond what the device can launch.
  Limit,
  /// Host code names no kernel, or passes what the kernel does not take.
  Launch,
  /// oclsp has found it by reading the code, and no device has said so.
  Lint,
  /// Something went wrong while a host ran.
  Run,
  /// A mistake in the settings or the options.
  Settings,
  /// The check did not happen: a crash, a time-out, a lost device, or text that no compiler saw.
  NotChecked,
};

/// The code of each diagnostic of the kind `NotChecked`.
inline constexpr const char* notCheckedCode = "not-checked";

/// A safe change to the source of a diagnostic, in the text of its location.
struct Cure {
  std::string title;
  /// In order.
  std::vector<std::pair<Span, std::string>> replacements;
};

struct Diagnostic {
  DiagnosticKind kind = DiagnosticKind::Compile;
  Severity severity = Severity::Error;
  Location location;
  /// Valid UTF-8, and maybe of several lines.
  std::string message;
  std::vector<Note> notes;
  /// The compiler's flag for a warning, such as "-Wunused-variable", or the code of a lint.
  std::string code;
  std::optional<Cure> cure;
  /// The function or kernel that it is about, if it was placed by that name.
  std::string symbol;
  /// False if nothing said where it belongs, so that it stands at the top of the file.
  bool placed = true;
  /// The compiler stopped here, and did not look at what follows.
  bool fatal = false;
  /// The compiler points just behind `location`, where something is missing. An editor needs a token to
  /// underline, but a report can give the point itself.
  bool pointsBehind = false;

  std::vector<DevicePtr> devices;
  std::vector<std::string> variants;
  /// The units whose builds gave it. Only a check of many programs sets it.
  std::vector<SourceId> programs;
  /// What to add to the message when only some of the devices, or variants, give it. Set by merging.
  std::string scope;
};

struct KernelReport {
  KernelFacts facts;
  /// The kernel's name in its definition, or the top of the file if macros make the name.
  Location location;
  DevicePtr device;
  std::string variant;
  /// The text has changed since these figures were measured.
  bool outdated = false;
  /// In an editor, the figures at the last save before this text.
  std::optional<KernelFacts> before;
};

}  // namespace oclsp
