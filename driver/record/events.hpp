// What the recording layer tells `oclsp record` and `oclsp diagnose`, by appending to a journal file.
//
// An event is a series of fields and then a newline. A field is its size in decimal, a colon and its bytes.
// The first three fields are the kind of event, the process and the program's handle.
#pragma once

#include <string_view>

#include "base/os/system.hpp"

namespace oclsp::journal {

constexpr std::string_view layerFileName =
    thisSystem == System::Windows ? "liboclsp-record.dll" : "liboclsp-record.so";
/// The environment variable that holds the journal's path.
constexpr const char* pathVariable = "OCLSP_RECORD_JOURNAL";
/// Holds the path of Oclgrind's library, if oclsp has made that the only driver.
constexpr const char* sanitizeVariable = "OCLSP_SANITIZE_RUN";

/// The loader has started the layer.
constexpr std::string_view loaded = "loaded";
/// Followed by the text.
constexpr std::string_view source = "source";
/// A program made from a binary or from SPIR-V.
constexpr std::string_view binary = "binary";
/// Both are followed by the options, the device and the working directory; a compile also by the name and
/// handle of each header. They are written before the call, which may never return.
constexpr std::string_view build = "build";
constexpr std::string_view compile = "compile";
/// Followed by the options and the handle of each input.
constexpr std::string_view link = "link";
/// The latest build, compile or link of the program has failed.
constexpr std::string_view failed = "failed";

// The rest are about calls. Their structs are in calls.hpp, and each is one serialised field.

/// Followed by the `SourceCall` that made the program.
constexpr std::string_view created = "created";
/// Followed by a `KernelLaunch`. Only launches that differ are written, and only a few of each kernel.
constexpr std::string_view launch = "launch";
/// The process has found its first device.
constexpr std::string_view device = "device";
/// Followed by the first thing that the process does after which Oclgrind cannot tell which bytes of its
/// buffers are initialised, as a clause.
constexpr std::string_view untracked = "untracked";
/// Followed by an id and a `CallFault`, for a call that has failed.
constexpr std::string_view fault = "fault";
/// The same, for a call that looks wrong and has yet to be made, since the driver may crash on it.
constexpr std::string_view suspect = "suspect";
/// Followed by the id of a suspect call, and by "1" if it succeeded.
constexpr std::string_view returned = "returned";
/// These are followed by the id of a fault. It has happened again; a later call has failed because of it; or
/// the host has got what it wanted in another way.
constexpr std::string_view repeated = "repeated";
constexpr std::string_view followed = "followed";
constexpr std::string_view recovered = "recovered";
/// The process has more different faults than are written.
constexpr std::string_view overflow = "overflow";

}  // namespace oclsp::journal
