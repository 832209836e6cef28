#include "lsp/clang/libclang.hpp"

#include <stdexcept>

#include "base/paths.hpp"
#include "base/strings.hpp"

namespace oclsp::language {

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

Files::Files(const std::vector<std::string>& names, const std::vector<std::string>& texts) {
  for (const std::string& name : names) paths_.push_back("/oclsp-in-memory/" + name);
  for (size_t file = 0; file < names.size(); ++file) {
    unsaved_.push_back({path(file), texts.at(file).data(), texts[file].size()});
  }
}

void Files::replace(size_t file, std::string_view text) {
  unsaved_[file].Contents = text.data();
  unsaved_[file].Length = text.size();
}

Parse::Parse(const std::vector<std::string>& arguments, Files& files, unsigned options)
    : index_(clang_createIndex(0, 0), clang_disposeIndex), unit_(nullptr, clang_disposeTranslationUnit) {
  // A corrected spelling would count as a use of a name that is not there.
  std::vector<const char*> words{"-w",           "-ferror-limit=0",
                                 "-nostdlibinc", "-fno-spell-checking",
                                 "-include",     files.path(files.deviceHeader()),
                                 "-include",     files.path(files.deviceHeader() + 1)};
  if (!std::string_view(OCLSP_CLANG_HEADERS).empty())
    words.insert(words.end(), {"-isystem", OCLSP_CLANG_HEADERS});
  for (const std::string& argument : arguments) words.push_back(argument.c_str());
  CXTranslationUnit unit = nullptr;
  const CXErrorCode error = clang_parseTranslationUnit2(
      index_.get(), files.path(0), words.data(), static_cast<int>(words.size()), files.unsaved(),
      files.count(), options | CXTranslationUnit_KeepGoing, &unit);
  unit_.reset(unit);
  if (error != CXError_Success)
    throw std::runtime_error("libclang refuses to parse with " + join(arguments, " "));
  for (uint32_t file = 0; file < files.count(); ++file) {
    if (file != files.deviceHeader()) userFiles_.emplace(fileNameOf(files.path(file)), file);
  }
}

std::optional<Place> Parse::placeOf(CXSourceLocation location) {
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
  return Place{*entry->second, offset, offset};
}

std::optional<Place> Parse::extentOf(CXCursor cursor) {
  const CXSourceRange range = clang_getCursorExtent(cursor);
  std::optional<Place> place = placeOf(clang_getRangeStart(range));
  const std::optional<Place> end = placeOf(clang_getRangeEnd(range));
  if (place && end && end->file == place->file && end->end > place->end) place->end = end->end;
  return place;
}

std::optional<Place> Parse::spellingOf(CXSourceLocation location, std::string_view name, const Files& files) {
  const auto spelledAt = [&](CXSourceLocation at) -> std::optional<Place> {
    const std::optional<Place> place = placeOf(at);
    if (!place || place->begin > files.text(place->file).size()) return std::nullopt;
    const std::string_view text = files.text(place->file).substr(place->begin, name.size() + 1);
    if (!text.starts_with(name) || (text != name && isIdentifierChar(text.back()))) return std::nullopt;
    return Place{place->file, place->begin, static_cast<uint32_t>(place->begin + name.size())};
  };
  std::optional<Place> place = spelledAt(location);
  if (place) return place;
  // Before version 19, clang_getSpellingLocation does not lead into a macro's body, but tokens do.
  CXToken* tokens = nullptr;
  unsigned count = 0;
  clang_tokenize(unit(), clang_getRange(location, location), &tokens, &count);
  if (count > 0) place = spelledAt(clang_getTokenLocation(unit(), tokens[0]));
  clang_disposeTokens(unit(), tokens, count);
  return place;
}

}  // namespace oclsp::language
