// What one file of host code says about how kernel files are built. `oclsp-host` finds it, knowing nothing of
// the workspace, so a clue may well name no file at all. All spans are in the host's file.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"

namespace oclsp {

enum class ClueKind {
  /// A path, as far as it is spelled out.
  File,
  /// A variable that a build step may have made of a file. Its name is the `stemKey` of that file.
  Variable,
  /// A string of one word, which may be the stem of a file or the name of a kernel.
  Word,
  /// A glob on kernel files, or their ending by itself.
  AnyFile,
  /// Text from out of sight that the host puts before a file.
  Unseen,
  /// A string of OpenCL C, which is its value.
  Text,

  /// A `-D`, or a `#define` or `typedef` in a string. Its name has the macro's parameters, if there are any.
  Macro,
  /// The same with a name that the host computes. Its name is what comes before the computed part.
  MacroPattern,
  /// A name with a value, as in a dictionary. It is a macro only if the host makes macros of such.
  Key,
  /// What the host replaces in a text.
  Replaced,
  /// Any other option that changes what a program means, such as "-cl-std" with the value "CL2.0", or "-I".
  Option,

  /// A call of OpenCL that makes or builds a program.
  Build,
};

/// What is known about a value that only the running host has.
enum class ValueHint { None, Number, Integer, Real };

struct Clue {
  ClueKind kind = ClueKind::Word;
  Span span;
  std::string name;
  /// If it `isComputed`, one of the values that it may have, or empty.
  std::string value;
  bool isComputed = false;
  ValueHint hint = ValueHint::None;
  /// It is a macro that a string of OpenCL C defines.
  bool isInCode = false;
  OCLSP_SERIALIZED(kind, span, name, value, isComputed, hint, isInCode)

  bool isSource() const { return kind <= ClueKind::Text; }
  bool isOption() const { return kind >= ClueKind::Macro && kind <= ClueKind::Option; }
};

/// The clues that meet in one call or one string, having come there through any variables, as indexes in
/// their order.
struct ClueMeeting {
  std::vector<size_t> all;
  /// Those among them that come there only under some condition.
  std::vector<size_t> conditional;
  OCLSP_SERIALIZED(all, conditional)

  auto operator<=>(const ClueMeeting&) const = default;
};

struct BuildClues {
  std::vector<Clue> clues;
  std::vector<ClueMeeting> meetings;
  /// The sources that the host puts together. An `AnyFile` stands for several.
  std::vector<ClueMeeting> joins;
  OCLSP_SERIALIZED(clues, meetings, joins)
};

/// The host's macros that make a `-D` or a `#define` of their first argument, each with whether it adds a
/// value.
using OptionMakers = std::map<std::string, bool, std::less<>>;

/// What the names of a file and of the variables made from it have in common: "reducedim" for
/// "reduce_dim_kernel.cl".
std::string stemKey(std::string_view fileName);
/// The same for a variable such as `reduce_dim_cl_src` or `kReduceDimSource`. Empty if it does not look like
/// one that holds a file.
std::string stemKeyOfVariable(std::string_view name);
/// Whether `text` ends in a class whose members a build step makes of files, with the sign that follows it,
/// as in `KernelSources::` and .NET's `Resources.`.
bool endsInHolderOfFiles(std::string_view text);
/// The path of a kernel file that `text` ends in, less the ending that a build step adds, as in "blur.cl.h".
/// Empty if there is none.
std::string_view kernelPathIn(std::string_view text);

/// A makefile or a file of CMake.
bool isBuildScript(std::string_view fileName);

}  // namespace oclsp
