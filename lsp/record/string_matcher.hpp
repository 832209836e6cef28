// Finds the host's string that a recorded source was made from, and what the host put into its fields.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lsp/workspace/host_files.hpp"

namespace oclsp {

struct MatchedString {
  Path file;
  /// See `HostFile::nameOf`.
  std::string name;
  /// What the host put before and behind it.
  std::string before;
  std::string after;
  /// By their keys under "replace".
  std::map<std::string, std::string> values;
};

/// White space and comments make no difference. Of the strings that fit, it gives the longest, which may be
/// several copies.
std::vector<MatchedString> matchStrings(std::string_view source, std::span<const HostFilePtr> hosts);

}  // namespace oclsp
