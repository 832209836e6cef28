// Completion within preprocessor directives.
#include <filesystem>
#include <initializer_list>
#include <system_error>

#include "base/paths.hpp"
#include "lsp/assist/completion.hpp"
#include "lsp/assist/includable.hpp"

namespace oclsp::assist {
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

void suggestEntries(const std::string& folder, const std::string& includer, char closer,
                    SuggestionList& list) {
  std::error_code error;
  std::filesystem::directory_iterator entry(folder, error);
  for (size_t read = 0; !error && entry != end(entry) && read < mostEntriesRead;
       entry.increment(error), ++read) {
    const std::string name = entry->path().filename().string();
    if (name.starts_with('.') || !list.fits(name)) continue;
    if (std::error_code unreadable; entry->is_directory(unreadable)) {
      list.add({name + '/', SuggestionKind::Folder});
    } else if (isIncludable(name) && entry->path().lexically_normal() != includer) {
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

void suggestInDirective(const Situation& situation, SuggestionList& list) {
  switch (situation.around.place) {
    case Place::DirectiveName:
      return suggestKeywords(
          {"include", "define", "pragma", "if", "ifdef", "ifndef", "elif", "else", "endif", "undef", "error"},
          list);
    case Place::Pragma:
      if (situation.takesSnippets) {
        list.add({.label = "OPENCL EXTENSION",
                  .kind = SuggestionKind::Snippet,
                  .rank = Rank::Unlikely,
                  .detail = "Enable an extension",
                  .insertion = "OPENCL EXTENSION $1 : enable"});
      }
      return suggestKeywords({"OPENCL", "unroll", "once"}, list);
    case Place::OpenClPragma:
      return suggestKeywords({"EXTENSION", "FP_CONTRACT"}, list);
    case Place::ExtensionName:
      return suggestExtensions(situation.environment, list);
    case Place::ExtensionBehaviour:
      return suggestKeywords({"enable", "disable"}, list);
    case Place::PragmaSwitch:
      return suggestKeywords({"ON", "OFF", "DEFAULT"}, list);
    default:
      return;
  }
}

Suggestions suggestIncludes(const Surroundings& around, const std::string& path, const Unit& unit,
                            const std::vector<std::string>& roots) {
  const size_t nameBegin = around.typed.rfind('/') + 1;
  const std::string typedFolder = around.typed.substr(0, nameBegin);
  SuggestionList list(around.typed.substr(nameBegin));
  for (const auto& [name, header] : unit.namedHeaders) {
    if (name.starts_with(typedFolder)) list.add(fileSuggestion(name.substr(nameBegin), around.closer));
  }
  std::vector<std::string> folders = unit.includeDirs;
  folders.emplace_back(parentOf(path));
  folders.push_back(unit.settingsFolder);
  for (const std::string& root : roots) {
    if (isWithin(path, root) || !isAbsolute(path)) folders.push_back(root);
  }
  for (const std::string& folder : folders) {
    if (isAbsolute(folder)) suggestEntries(joinPath(folder, typedFolder), path, around.closer, list);
  }
  return list.take();
}

}  // namespace oclsp::assist
