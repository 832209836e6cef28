// The symbols of one file as a tree, and the search for a name in the whole workspace.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "base/os/files.hpp"
#include "lsp/analysis/declarations.hpp"
#include "lsp/workspace/project.hpp"

namespace oclsp::ide {

struct SymbolTree {
  analysis::Declaration declaration;
  std::vector<SymbolTree> members;
};

/// `declarations` are in the order of `analysis::declarationsIn`.
std::vector<SymbolTree> nested(const std::vector<analysis::Declaration>& declarations);

/// It has lines and columns in place of offsets, so that the texts of closed files need not be kept.
struct WorkspaceSymbol {
  std::string name;
  analysis::SymbolKind kind = analysis::SymbolKind::Variable;
  LineColumn begin;
  LineColumn end;
};

/// The symbols of the workspace's OpenCL files and of their headers. Files are read in short steps, and again
/// only when they have changed.
class WorkspaceSymbols {
 public:
  using SymbolMatches = std::vector<std::pair<SourceId, WorkspaceSymbol>>;

  WorkspaceSymbols(EventLoop& loop, Project& project, ColumnUnit unit)
      : project_(project), unit_(unit), nextStep_(loop) {}

  /// Gives the best matches first, unless the ticket is dropped.
  [[nodiscard]] Ticket find(const std::string& query, std::function<void(SymbolMatches)> done);

 private:
  struct ListedFile {
    FileStamp stamp;
    /// Null unless the file is open.
    TextPtr buffer;
    std::vector<WorkspaceSymbol> symbols;
  };

  void begin();
  void advance();
  /// Returns how many bytes it read.
  size_t update(const SourceId& source);
  void addHeadersOf(const SourceFile& file);
  SymbolMatches matching(const std::string& query) const;

  Project& project_;
  ColumnUnit unit_;
  std::map<SourceId, ListedFile> files_;
  std::set<SourceId> open_;
  std::set<SourceId> headers_;
  /// The folder and the operand of each `#include` that was followed.
  std::set<std::pair<Path, std::string>> includes_;
  std::set<SourceId> pending_;
  std::vector<std::weak_ptr<std::function<void()>>> waiting_;
  Timer nextStep_;
};

}  // namespace oclsp::ide
