// Completion within preprocessor directives.
#include <initializer_list>

#include "base/os/files.hpp"
#include "base/strings.hpp"
#include "lsp/ide/completion/completion_context.hpp"
#include "lsp/syntax/file_types.hpp"

namespace oclsp::ide {
namespace {

/// A folder of data must not hold up the loop.
constexpr size_t mostEntriesRead = 5000;

void suggestKeywords(std::initializer_list<const char*> keywords, SuggestionList& list) {
  unsigned order = 0;
  for (const char* keyword : keywords) list.add({keyword, SuggestionKind::Keyword, Rank::Standard, order++});
}

void suggestExtensions(const builtins::Environment& environment, SuggestionList& list) {
  for (const builtins::Builtin* builtin : builtins::availableIn(environment)) {
    if (builtin->kind != builtins::Kind::Extension || builtin->hostOnly) continue;
    list.add(*builtin, builtin->takesPragma ? Rank::Own : Rank::Standard);
  }
  suggestVendorExtensions(environment, list);
  list.add({"all", SuggestionKind::Keyword, Rank::Unlikely});
}

Suggestion fileSuggestion(const std::string& name, char closer) {
  return {.label = name, .kind = SuggestionKind::File, .rank = Rank::Own, .insertion = name + closer};
}

void suggestEntries(const Path& folder, const Path& includer, char closer, SuggestionList& list) {
  FolderReader reader(folder);
  for (size_t read = 0; read < mostEntriesRead; ++read) {
    const std::optional<FolderEntry> entry = reader.next();
    if (!entry) return;
    const std::string name(entry->path.fileName());
    if (name.starts_with('.') || !list.fits(name)) continue;
    if (entry->kind == FileKind::Folder) {
      list.add({name + '/', SuggestionKind::Folder});
    } else if (isIncludable(name) && entry->path.normalized() != includer) {
      list.add(fileSuggestion(name, closer));
    }
  }
}

}  // namespace

void suggestVendorExtensions(const builtins::Environment& environment, SuggestionList& list) {
  if (!environment.capabilities) return;
  for (const std::string& name : *environment.capabilities) {
    if (name.starts_with("cl") && builtins::find(name) == nullptr)
      list.add({name, SuggestionKind::Extension});
  }
}

void suggestInDirective(const CompletionContext& context, SuggestionList& list) {
  switch (context.around.kind) {
    case CursorKind::DirectiveName:
      return suggestKeywords(
          {"include", "define", "pragma", "if", "ifdef", "ifndef", "elif", "else", "endif", "undef", "error"},
          list);
    case CursorKind::Pragma:
      if (context.takesSnippets) {
        list.add({.label = "OPENCL EXTENSION",
                  .kind = SuggestionKind::Snippet,
                  .rank = Rank::Unlikely,
                  .detail = "Enable an extension",
                  .insertion = "OPENCL EXTENSION $1 : enable"});
      }
      return suggestKeywords({"OPENCL", "unroll", "once"}, list);
    case CursorKind::OpenClPragma:
      return suggestKeywords({"EXTENSION", "FP_CONTRACT"}, list);
    case CursorKind::ExtensionName:
      return suggestExtensions(context.environment, list);
    case CursorKind::ExtensionBehaviour:
      return suggestKeywords({"enable", "disable"}, list);
    case CursorKind::PragmaSwitch:
      return suggestKeywords({"ON", "OFF", "DEFAULT"}, list);
    default:
      return;
  }
}

Suggestions suggestIncludes(Project& project, const Cursor& cursor, const Surroundings& around) {
  const std::vector<ProgramPtr> programs = project.programsFor(cursor.source());
  if (programs.empty()) return {};
  const Unit& unit = programs.front()->unitFor(cursor.source());
  const Path& path = cursor.source().file();
  const size_t nameBegin = around.typed.rfind('/') + 1;
  const std::string typedFolder = around.typed.substr(0, nameBegin);
  SuggestionList list(around.typed.substr(nameBegin));
  for (const auto& [name, header] : unit.namedHeaders) {
    if (name.starts_with(typedFolder)) list.add(fileSuggestion(name.substr(nameBegin), around.closer));
  }
  std::vector<Path> folders = unit.includeDirs;
  folders.insert(folders.end(), {path.parent(), unit.settingsFolder});
  for (const Path& root : project.roots()) {
    if (path.empty() || path.isWithin(root)) folders.push_back(root);
  }
  for (const Path& folder : folders) {
    if (!folder.empty()) suggestEntries(folder / typedFolder, path, around.closer, list);
  }

  // A file's name replaces the rest of the path and its closing mark, which the editor may have added.
  const std::string_view text = cursor.file->text()->view();
  const size_t close = text.find_first_of(std::string{around.closer, '\r', '\n'}, cursor.offset);
  const size_t end = close != npos && text[close] == around.closer ? close + 1 : cursor.offset;
  Suggestions suggestions = list.take();
  for (Suggestion& suggestion : suggestions.items) {
    suggestion.replaced = {cursor.offset - around.typed.size() + nameBegin,
                           suggestion.kind == SuggestionKind::File ? end : cursor.offset};
  }
  return suggestions;
}

}  // namespace oclsp::ide
