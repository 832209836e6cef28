// What the server can ask of `oclsp-clang`. Each request names the type of its reply.
//
// The server's packet holds a ClangCall, with the ClangInput attached. The helper's packet holds the call's
// lane, with the ClangReply attached.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "lsp/analysis/completion.hpp"
#include "lsp/analysis/lints.hpp"
#include "lsp/analysis/records.hpp"
#include "lsp/analysis/symbol.hpp"

namespace oclsp::analysis {

constexpr const char* deviceHeaderName = "oclsp_device.h";
constexpr const char* optionsHeaderName = "oclsp_options.h";

/// All that libclang gets to parse. The first file is the main source. The last two are the device's header
/// and the options' header, which are included before it.
struct ClangInput {
  std::vector<std::string> arguments;
  std::vector<std::string> fileNames;
  std::vector<TextPtr> texts;
  OCLSP_SERIALIZED(arguments, fileNames, texts)
};

struct SymbolsRequest {
  using Answer = Findings;

  /// The files in which occurrences are wanted.
  std::vector<uint32_t> focus;
  /// If there are any, the reply has all symbols of these names, and no occurrences of other names.
  std::vector<std::string> names;
  /// Adds each file that mentions one of the names to the focus.
  bool followNames = false;
  OCLSP_SERIALIZED(focus, names, followNames)
};

struct CompletionsRequest {
  using Answer = Completions;

  /// Where the word begins.
  FileSpan cursor;
  OCLSP_SERIALIZED(cursor)
};

/// A branch that is skipped, or a declaration at file scope with all that is in it.
struct DigestPart {
  FileSpan place;
  uint64_t hash = 0;
  OCLSP_SERIALIZED(place, hash)
};

struct DigestError {
  FileSpan place;
  uint32_t line = 0;
  std::string message;
  OCLSP_SERIALIZED(place, line, message)
};

/// What the compiler made of a unit, in a form that a correct rename does not change.
struct Digest {
  std::vector<DigestPart> parts;
  std::vector<DigestError> errors;
  OCLSP_SERIALIZED(parts, errors)
};

struct DigestRequest {
  using Answer = Digest;

  /// Names that are hashed alike, so that renaming one to another leaves the digest as it is.
  std::vector<std::string> names;
  OCLSP_SERIALIZED(names)
};

struct LintsRequest {
  using Answer = Lints;

  /// The device computes in `double`. libclang itself always does.
  bool hasDouble = true;
  OCLSP_SERIALIZED(hasDouble)
};

struct RecordsRequest {
  using Answer = Records;

  /// A place in the definition of a struct or union at file scope.
  FileSpan inside;
  OCLSP_SERIALIZED(inside)
};

using ClangRequest =
    std::variant<SymbolsRequest, CompletionsRequest, DigestRequest, LintsRequest, RecordsRequest>;
using ClangReply = std::variant<Findings, Completions, Digest, Lints, Records>;

/// Who waits for a request. Each lane runs one at a time, and the lanes run side by side, so that a keystroke
/// never waits for a search. The lane has no effect on the reply.
enum class Lane : uint8_t { Completion, Cursor, WholeFile, Search, Lint };
constexpr size_t laneCount = 5;

struct ClangCall {
  Lane lane = Lane::WholeFile;
  ClangRequest request;
  OCLSP_SERIALIZED(lane, request)
};

}  // namespace oclsp::analysis
