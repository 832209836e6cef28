// What the recording layer tells `oclsp record`, by appending to a journal file.
//
// An event is a series of fields and then a newline. A field is its size in decimal, a colon and its bytes.
// The first three fields are the kind of event, the process and the program's handle.
#pragma once

#include <string_view>

namespace oclsp::journal {

constexpr std::string_view layerFileName = "liboclsp-record.so";
/// The environment variable that holds the journal's path.
constexpr const char* pathVariable = "OCLSP_RECORD_JOURNAL";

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

}  // namespace oclsp::journal
