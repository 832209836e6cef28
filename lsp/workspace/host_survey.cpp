#include "lsp/workspace/host_survey.hpp"

#include <algorithm>
#include <utility>

#include "base/background.hpp"
#include "base/limits.hpp"
#include "base/os/files.hpp"
#include "base/strings.hpp"
#include "lsp/host/host_language.hpp"
#include "lsp/workspace/host_text.hpp"

namespace oclsp {
namespace {

uint32_t hashOfName(std::string_view name, bool isFile) {
  return static_cast<uint32_t>(std::hash<std::string_view>()(name)) + (isFile ? 1 : 0);
}

bool isQuote(std::string_view text, size_t at) {
  return at < text.size() && (text[at] == '"' || text[at] == '\'');
}

size_t startOfFileName(std::string_view text, size_t end) {
  while (end > 0 && continuesFileName(text[end - 1])) --end;
  return end;
}

void addWord(SurveyedHost& host, std::string_view text, std::string_view small, Span span) {
  const std::string_view word = text.substr(span.begin, span.size());
  const std::string_view lower = small.substr(span.begin, span.size());
  const std::string_view before = text.substr(0, span.begin);
  if (before.ends_with('-') && word.starts_with('D')) host.names.push_back(hashOfName(word.substr(1), false));
  if (before.ends_with("-D ") || ((before.ends_with('(') || before.ends_with('"')) && isInCapitals(word)))
    host.names.push_back(hashOfName(word, false));
  if (before.ends_with('.') && lower.size() <= 6 && isAmong(lower, "cl clh ocl opencl clcpp")) {
    const size_t begin = startOfFileName(text, span.begin);
    const std::string key = begin + 1 < span.begin ? stemKey(text.substr(begin, span.end - begin)) : "";
    host.names.push_back(hashOfName(key, true));
    // A name in quotes may hold any sign.
    constexpr size_t longestName = 255;
    const std::string_view lead = before.substr(before.size() - std::min(before.size(), longestName));
    if (const size_t quote = lead.find_last_of("\"'/\\\n"); quote != npos && isQuote(text, span.end))
      host.names.push_back(hashOfName(stemKey(lead.substr(quote + 1)), true));
    host.namesFile = host.namesFile ||
                     (!key.empty() && isQuote(text, span.end) && !before.substr(0, begin).ends_with('%'));
  } else if (isQuote(text, span.end)) {
    const size_t begin = startOfFileName(text, span.begin);
    host.names.push_back(hashOfName(text.substr(begin, span.end - begin), false));
  } else if (endsInHolderOfFiles(before)) {
    host.names.push_back(hashOfName(stemKey(word), true));
  } else if (contains(lower, "cl") || lower.ends_with("src") || lower.ends_with("source")) {
    if (const std::string key = stemKeyOfVariable(word); !key.empty())
      host.names.push_back(hashOfName(key, true));
  }
}

/// `line` is a `#define` with its continuations, from the macro's name on.
void addMaker(SurveyedHost& host, std::string_view line) {
  const size_t open = line.find_first_of("( \t");
  const size_t close = line.find(')');
  if (open == npos || line[open] != '(' || close == npos) return;
  const std::string_view body = line.substr(close);
  const size_t flag = std::min({body.find("-D\""), body.find("-D \""), body.find("#define \"")});
  if (flag == npos) return;
  const std::string parameter(trim(line.substr(open + 1, line.find_first_of(",)") - open - 1)));
  const std::string_view rest = trim(body.substr(body.find('"', flag) + 1));
  if (findWord(replaceAll(rest, " ", ""), "#" + parameter) == npos) {
    host.computesNames = true;
  } else {
    host.makers[std::string(line.substr(0, open))] =
        contains(rest, "=") || contains(line.substr(0, close), ",");
  }
}

void addMakers(SurveyedHost& host, std::string_view text) {
  constexpr std::string_view lead = "#define ";
  for (size_t at = 0, end = 0; (at = text.find(lead, end)) != npos;) {
    for (end = at;
         (end = text.find('\n', end + 1)) != npos && trim(text.substr(end - 2, 2)).ends_with('\\');) {
    }
    addMaker(host, trim(text.substr(0, end).substr(at + lead.size())));
  }
}

bool isInstalledPackage(const Path& path, const Path& folder) {
  const std::string relative = path.relativeTo(folder);
  return contains(relative, "site-packages/") || contains(relative, "dist-packages/");
}

SurveyedHost surveyFile(const Path& path) {
  const HostText onDisk = readHostText(path, limits::sourceBytes);
  SurveyedHost host = surveyHost(onDisk.text);
  // A file that cannot be parsed would be blamed for what any kernel lacks, so options alone are no sign.
  if (!onDisk.problem.empty() && !host.usesOpenCl && !host.namesFile) return {};
  return host;
}

HostSurvey surveyFolder(const Path& folder, bool recursive, const std::atomic<bool>& cancelled) {
  HostSurvey survey;
  size_t seen = 0;
  walkFiles(folder, recursive, [&](const Path& path) {
    if (isSurveyed(path.fileName()) && !isInstalledPackage(path, folder))
      survey[path.canonical()] = surveyFile(path);
    return !cancelled && ++seen < limits::workspaceFiles;
  });
  return survey;
}

}  // namespace

bool SurveyedHost::mayName(std::string_view key) const {
  return std::ranges::binary_search(names, hashOfName(key, true));
}

bool SurveyedHost::mayQuote(std::string_view word) const {
  return std::ranges::binary_search(names, hashOfName(word, false));
}

SurveyedHost surveyHost(std::string_view text) {
  constexpr size_t largestWritten = limits::mebibyte / 8;
  SurveyedHost host{.usesOpenCl = mayUseOpenCl(text), .isLarge = text.size() > largestWritten};
  const std::string small = lowercase(text);
  for (size_t at = 0; at < text.size(); ++at) {
    const size_t begin = at;
    while (at < text.size() && isIdentifierChar(text[at])) ++at;
    if (at > begin) addWord(host, text, small, {begin, at});
  }
  std::ranges::sort(host.names);
  host.names.erase(std::ranges::unique(host.names).begin(), host.names.end());
  host.names.shrink_to_fit();

  const auto hasAny = [](std::string_view in, std::initializer_list<std::string_view> signs) {
    return std::ranges::any_of(signs, [&](std::string_view sign) { return contains(in, sign); });
  };
  host.hasOptions = hasAny(text, {"\"-D", "'-D", " -D", "-cl-std", "\"#define", "'#define", "\\n#define"});
  host.callsBuild = host.usesOpenCl && hasAny(small, {"buildprogram(", "buildprogram (", "compileprogram(",
                                                      "compileprogram (", ".build(", "->build("});
  host.joinsFiles = findWord(text, "cat") != npos;
  if (host.hasOptions) addMakers(host, text);
  return host;
}

bool isSurveyed(std::string_view fileName) {
  return hostLanguageOf(fileName) != HostLanguage::None || isBuildScript(fileName);
}

Task<std::shared_ptr<const HostSurvey>> HostSurveys::of(Path folder, bool recursive) {
  SurveyedFolder& known = folders_[{folder, recursive}];
  // A walk that began before the latest change may have missed it, but files may never stop changing.
  for (int walks = 0; walks < 2 && (known.isOutdated || known.walk); ++walks) {
    if (!known.walk) walk(known, folder, recursive);
    Callback<bool> walked([&known](auto done) { known.waiting.push_back(std::move(done)); });
    co_await walked;
  }
  for (Yield yield(loop_); !known.changed.empty();) {
    const Path path = known.changed.extract(known.changed.begin()).value();
    (*known.survey)[path] = surveyFile(path);
    co_await yield;
  }
  co_return known.survey;
}

void HostSurveys::walk(SurveyedFolder& folder, const Path& path, bool recursive) {
  folder.isOutdated = false;
  folder.changed.clear();
  folder.walk = inBackground<HostSurvey>(loop_, std::bind_front(surveyFolder, path, recursive),
                                         [&folder](HostSurvey survey) {
                                           folder.survey = std::make_shared<HostSurvey>(std::move(survey));
                                           folder.walk.reset();
                                           for (const auto& done : std::exchange(folder.waiting, {}))
                                             done(true);
                                         });
}

void HostSurveys::diskChanged(const Path& path) {
  const bool isHost = isSurveyed(path.fileName());
  const bool isThere = isHost || path.empty() || isFolder(path);
  for (auto& [key, known] : folders_) {
    const auto& [folder, recursive] = key;
    if (!isThere && known.survey) {
      // It may have been a folder.
      for (auto each = known.survey->lower_bound(path / "");
           each != known.survey->end() && each->first.isWithin(path); ++each)
        known.changed.insert(each->first);
    }
    if (!isThere) continue;
    const Path holder = isHost ? path.parent() : path;
    if (!path.empty() && (recursive ? !path.isWithin(folder) || walkSkips(folder, holder) : holder != folder))
      continue;
    if (isHost && !isInstalledPackage(path, folder)) known.changed.insert(path);
    known.isOutdated = known.isOutdated || !isHost;
  }
}

}  // namespace oclsp
