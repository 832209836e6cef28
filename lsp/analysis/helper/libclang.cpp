#include "lsp/analysis/helper/libclang.hpp"

#include <stdexcept>

#include "base/os/path.hpp"
#include "base/os/system.hpp"
#include "base/strings.hpp"
#include "lsp/analysis/helper/loading.hpp"

namespace oclsp::analysis {
namespace {

/// libclang finds a file in memory only by its exact spelling. On Windows that needs a drive, and the
/// backslash with which it joins a name to an include folder.
constexpr const char* inMemoryFolder =
    thisSystem == System::Windows ? R"(C:\oclsp-in-memory\)" : "/oclsp-in-memory/";

}  // namespace

std::string take(CXString text) {
  const char* characters = clang_getCString(text);
  std::string result = characters != nullptr ? characters : "";
  clang_disposeString(text);
  return result;
}

void visitChildren(CXCursor cursor, const std::function<CXChildVisitResult(CXCursor)>& visit) {
  const auto* visitor = &visit;
  clang_visitChildren(
      cursor,
      [](CXCursor child, CXCursor, CXClientData data) {
        return (**static_cast<decltype(visitor)*>(data))(child);
      },
      static_cast<CXClientData>(&visitor));
}

ClangInput inputOfSample(std::string source) {
  return {{"--target=spir64"},
          {"main.cl", deviceHeaderName, optionsHeaderName},
          {makeText(std::move(source)), makeText(""), makeText("")}};
}

InputFiles::InputFiles(const ClangInput& input) : input_(input) {
  for (const std::string& name : input.fileNames) paths_.push_back(inMemoryFolder + name);
  for (size_t file = 0; file < paths_.size(); ++file) {
    unsaved_.push_back({path(file)});
    replace(file, input.texts.at(file)->view());
  }
}

void InputFiles::replace(size_t file, std::string_view text) {
  unsaved_[file].Contents = text.data();
  unsaved_[file].Length = text.size();
}

ParsedUnit::ParsedUnit(InputFiles& files, unsigned options, std::span<const char* const> warnings)
    : files_(files),
      index_(clang_createIndex(0, 0), clang_disposeIndex),
      unit_(nullptr, clang_disposeTranslationUnit) {
  // A corrected spelling would count as a use of a name that is not there.
  std::vector<const char*> words{warnings.empty() ? "-w" : "-Wno-everything",
                                 "-ferror-limit=0",
                                 "-nostdlibinc",
                                 "-fno-spell-checking",
                                 "-I",
                                 inMemoryFolder,
                                 "-include",
                                 files.path(files.deviceHeader()),
                                 "-include",
                                 files.path(files.deviceHeader() + 1)};
  words.insert(words.end(), warnings.begin(), warnings.end());
  words.insert(words.end(), {"-isystem", loadedLibclang().headers.str().c_str()});
  for (const std::string& argument : files.input().arguments) words.push_back(argument.c_str());
  CXTranslationUnit unit = nullptr;
  const CXErrorCode error = clang_parseTranslationUnit2(
      index_.get(), files.path(0), words.data(), static_cast<int>(words.size()), files.unsaved(),
      files.count(), options | CXTranslationUnit_KeepGoing, &unit);
  unit_.reset(unit);
  if (error != CXError_Success)
    throw std::runtime_error("libclang refuses to parse with " + join(files.input().arguments, " "));
  for (uint32_t file = 0; file < files.count(); ++file) {
    if (file != files.deviceHeader()) userFiles_.emplace(fileNameOf(files.path(file)), file);
  }
}

std::optional<FileSpan> ParsedUnit::placeOf(CXSourceLocation location) {
  CXFile file = nullptr;
  unsigned offset = 0;
  clang_getFileLocation(location, &file, nullptr, nullptr, &offset);
  if (file == nullptr) return std::nullopt;
  const auto [entry, isNew] = known_.try_emplace(file);
  if (isNew) {
    const auto found = userFiles_.find(fileNameOf(take(clang_getFileName(file))));
    if (found != userFiles_.end()) entry->second = found->second;
  }
  if (!entry->second) return std::nullopt;
  return FileSpan{*entry->second, offset, offset};
}

std::optional<FileSpan> ParsedUnit::extentOf(CXCursor cursor) {
  const CXSourceRange range = clang_getCursorExtent(cursor);
  std::optional<FileSpan> place = placeOf(clang_getRangeStart(range));
  const std::optional<FileSpan> end = placeOf(clang_getRangeEnd(range));
  if (place && end && end->file == place->file && end->end > place->end) place->end = end->end;
  return place;
}

std::optional<FileSpan> ParsedUnit::spellingOf(CXSourceLocation location, std::string_view name) {
  const auto spelledAt = [&](CXSourceLocation at) -> std::optional<FileSpan> {
    const std::optional<FileSpan> place = placeOf(at);
    if (!place || place->begin > files_.text(place->file).size()) return std::nullopt;
    const std::string_view text = files_.text(place->file).substr(place->begin, name.size() + 1);
    if (!text.starts_with(name) || (text != name && isIdentifierChar(text.back()))) return std::nullopt;
    return FileSpan{place->file, place->begin, static_cast<uint32_t>(place->begin + name.size())};
  };
  std::optional<FileSpan> place = spelledAt(location);
  if (place) return place;
  // Before version 19, clang_getSpellingLocation does not lead into a macro's body, but tokens do.
  CXToken* tokens = nullptr;
  unsigned count = 0;
  clang_tokenize(unit(), clang_getRange(location, location), &tokens, &count);
  if (count > 0) place = spelledAt(clang_getTokenLocation(unit(), tokens[0]));
  clang_disposeTokens(unit(), tokens, count);
  return place;
}

std::vector<FileSpan> ParsedUnit::skippedIn(uint32_t file) {
  std::vector<FileSpan> skipped;
  CXSourceRangeList* list = clang_getSkippedRanges(unit(), clang_getFile(unit(), files_.path(file)));
  for (unsigned index = 0; index < list->count; ++index) {
    const auto begin = placeOf(clang_getRangeStart(list->ranges[index]));
    const auto end = placeOf(clang_getRangeEnd(list->ranges[index]));
    if (begin && end) skipped.push_back({file, begin->begin, end->end});
  }
  clang_disposeSourceRangeList(list);
  return skipped;
}

}  // namespace oclsp::analysis
