#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "lsp/language/wire.hpp"

namespace oclsp::language {

/// The symbols of one name that a word in one file may mean. Every function may have its own `i`, so a local
/// one is a candidate only within its scope. A field is one only if no other field has its name.
class Candidates {
 public:
  Candidates(const std::vector<uint32_t>& symbols, const Findings& findings, uint32_t file);

  /// In the order in which they were given. `offset` must not be less than the last time.
  std::vector<uint32_t> at(uint32_t offset);

 private:
  struct Candidate {
    size_t order = 0;
    uint32_t symbol = 0;
    uint32_t scopeEnd = UINT32_MAX;
  };

  /// By where their scopes begin.
  std::multimap<uint32_t, Candidate> ahead_;
  std::map<size_t, Candidate> inScope_;
};

}  // namespace oclsp::language
