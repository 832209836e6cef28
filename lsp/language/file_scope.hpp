// What each piece of a unit declares. It is found once, and outlasts edits: a piece is known again by its
// text.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

#include "lsp/language/survey.hpp"
#include "lsp/source/pieces.hpp"

namespace oclsp::language {

class FileScope {
 public:
  /// A piece as it was surveyed.
  struct Entry {
    /// Into the unit's sources.
    size_t file = 0;
    std::string_view head;
    size_t directivesBefore = 0;
    std::vector<uint32_t> symbols;
  };

  /// A later text of one of the unit's files, set against the surveyed one.
  struct Match {
    SourcePtr file;
    Pieces cut;
    /// For each piece, its entry. Empty if it is new or changed.
    std::vector<std::optional<uint32_t>> entries;
    /// The pieces that have none.
    std::vector<const Piece*> strangers;
    /// The entries whose pieces are gone or changed, in order.
    std::vector<uint32_t> lost;
    /// The branches that the compiler still skips, outside bodies and in order.
    std::vector<Span> skipped;
    /// How many of its steering directives, from the first, are as they were.
    size_t directivesAgreed = 0;
    bool sameDirectives = true;

    bool isExact() const { return sameDirectives && strangers.empty() && lost.empty(); }
  };

  /// `survey` is from the lane for the file scope.
  explicit FileScope(SurveyPtr survey);

  const SurveyPtr& survey() const { return survey_; }
  /// In C++, pieces depend on each other in ways that their names do not show.
  bool isCxx() const;
  const Symbol& symbol(uint32_t index) const { return survey_->findings().symbols[index]; }
  Listing listing(uint32_t symbol) const { return listings_[symbol]; }
  size_t symbolCount() const { return candidates_.size(); }
  const std::vector<Entry>& entries() const { return entries_; }
  /// Empty for a symbol of a prelude or of the options, and for a field.
  const std::vector<uint32_t>& entriesOf(uint32_t symbol) const { return entriesOf_[symbol]; }
  /// The indexes of the symbols.
  const std::multimap<std::string_view, uint32_t>& byName() const { return byName_; }

  /// `file` is a text of the unit's source number `index`.
  std::shared_ptr<const Match> match(size_t index, const SourcePtr& file) const;

 private:
  struct Surveyed {
    std::vector<std::string_view> steering;
    /// For each skipped branch, the steering directives that open and close it.
    std::vector<std::pair<size_t, size_t>> skipped;
    std::unordered_multimap<std::string_view, uint32_t> entriesByHead;
    uint32_t firstEntry = 0;
    uint32_t entryCount = 0;
    mutable std::shared_ptr<const Match> latest;
  };

  void addFile(const SourcePtr& file);
  static void placeSkipped(const Surveyed& surveyed, Match& match);
  std::optional<uint32_t> entryFor(const Surveyed& surveyed, const Piece& piece) const;

  SurveyPtr survey_;
  std::vector<Surveyed> files_;
  std::vector<Entry> entries_;
  std::vector<std::vector<uint32_t>> entriesOf_;
  std::vector<Candidate> candidates_;
  std::vector<Listing> listings_;
  std::multimap<std::string_view, uint32_t> byName_;
};

using FileScopePtr = std::shared_ptr<const FileScope>;

}  // namespace oclsp::language
