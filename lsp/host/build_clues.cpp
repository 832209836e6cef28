#include "lsp/host/build_clues.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "lsp/syntax/file_types.hpp"

namespace oclsp {
namespace {

/// In lower case. They are divided by punctuation, or by a capital that follows a small letter.
std::vector<std::string> wordsInName(std::string_view name) {
  std::vector<std::string> words(1);
  for (size_t at = 0; at < name.size(); ++at) {
    const bool isLetter =
        name[at] != '_' && (isIdentifierChar(name[at]) || static_cast<unsigned char>(name[at]) >= 0x80);
    const bool beginsWord = at > 0 && name[at] >= 'A' && name[at] <= 'Z' && name[at - 1] >= 'a';
    if ((!isLetter || beginsWord) && !words.back().empty()) words.emplace_back();
    if (isLetter) words.back() += lowercase(name.substr(at, 1));
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

bool saysOpenCl(const std::string& word) {
  return isAmong(word, "cl clh ocl opencl oclsrc");
}

bool saysSource(const std::string& word) {
  return word == "src" || word == "source" || word == "oclsrc";
}

std::string keyOfWords(const std::vector<std::string>& words) {
  std::string key;
  for (const std::string& word : words) {
    if (!saysOpenCl(word) && !saysSource(word) &&
        !isAmong(word, "kernel kernels program code string str text data k g s"))
      key += word;
  }
  return key;
}

}  // namespace

std::string stemKey(std::string_view fileName) {
  const std::vector<std::string> words = wordsInName(fileName.substr(0, fileName.rfind('.')));
  const std::string key = keyOfWords(words);
  return key.empty() ? join(words, "") : key;
}

std::string stemKeyOfVariable(std::string_view name) {
  std::vector<std::string> words = wordsInName(name);
  if (words.size() < 2) return {};
  // OpenCL's own names begin with "cl", and many a buffer's with "src".
  const bool isMarked = saysSource(words.back()) || std::any_of(words.begin() + 1, words.end(), saysOpenCl) ||
                        (saysOpenCl(words.front()) && std::ranges::any_of(words, saysSource));
  if (!isMarked) return {};
  // What comes before "source" is the project's prefix if the file's name follows, as in `my_source_blur_cl`.
  std::string behind = keyOfWords({std::ranges::find_if(words, saysSource), words.end()});
  if (!behind.empty() && !isAmong(behind, "size len length")) return behind;
  const std::string key = keyOfWords(words);
  return key.empty() && saysOpenCl(words[1]) ? words.front() : key;
}

bool endsInHolderOfFiles(std::string_view text) {
  return text.ends_with("Resources.") || text.ends_with("Sources::") || text.ends_with("KernelSources.");
}

std::string_view kernelPathIn(std::string_view text) {
  const auto endsPath = [](char c) {
    return static_cast<unsigned char>(c) < 0x80 && (c < ' ' || contains("\"'=,;:$(){}<>|", {&c, 1}));
  };
  text.remove_prefix(std::find_if(text.rbegin(), text.rend(), endsPath).base() - text.begin());
  const auto isKernel = [](std::string_view path) { return hasOpenClExtension("x" + std::string(path)); };
  if (isKernel(text)) return text;
  const std::string ending = extensionOf(text);
  const bool isAdded = !ending.empty() && isAmong(ending.substr(1), "h hpp inc inl c cpp txt");
  text.remove_suffix(ending.size());
  return isAdded && isKernel(text) ? text : "";
}

bool isBuildScript(std::string_view fileName) {
  const std::string name = lowercase(fileName);
  return name == "cmakelists.txt" || name.ends_with(".cmake") || name.ends_with(".mk") ||
         name == "gnumakefile" || name == "makefile" || name.starts_with("makefile.");
}

}  // namespace oclsp
