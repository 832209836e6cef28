// Undoes what a host program, its logger and a CI service do to the text of a build log.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace oclsp {

struct CleanedOutput {
  /// Valid UTF-8, without colours, escapes and prefixes.
  std::vector<std::string> lines;
  /// What stood around the strings that were unescaped, such as the other members of a JSON object.
  std::vector<std::string> surroundings;
};

CleanedOutput cleanedOutput(std::string_view output);

}  // namespace oclsp
