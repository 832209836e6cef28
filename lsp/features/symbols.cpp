// The outline of a file, and the search for a name in the whole workspace.
#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <variant>
#include <vector>

#include "base/files.hpp"
#include "base/paths.hpp"
#include "base/strings.hpp"
#include "lsp/features/session_analysis.hpp"
#include "lsp/features/source_requests.hpp"
#include "lsp/features/value_sets.hpp"
#include "lsp/language/declarations.hpp"
#include "lsp/project/project.hpp"

namespace oclsp {
namespace {

using language::Declaration;

constexpr size_t matchesShown = 256;
constexpr size_t outlineDepth = 16;
/// Of text that is read before other requests get their turn.
constexpr size_t bytesPerStep = 256 * size_t{1024};

struct DocumentSymbol {
  std::string name;
  std::string detail;
  int kind = 0;
  protocol::Range range;
  protocol::Range selectionRange;
  std::vector<DocumentSymbol> children;
  OCLSP_JSON(name, detail, kind, range, selectionRange, children)
};

struct SymbolInformation {
  std::string name;
  int kind = 0;
  protocol::Location location;
  OCLSP_JSON(name, kind, location)
};

struct DocumentSymbolRequest {
  static constexpr std::string_view method = "textDocument/documentSymbol";
  using Params = protocol::TextDocumentParams;
  using Result = std::variant<std::vector<DocumentSymbol>, std::vector<SymbolInformation>>;
};

struct WorkspaceSymbolRequest {
  static constexpr std::string_view method = "workspace/symbol";
  struct Params {
    std::string query;
    OCLSP_JSON(query)
  };
  using Result = std::vector<SymbolInformation>;
};

constexpr const char* outlineKinds = "textDocument.documentSymbol.symbolKind.valueSet";
constexpr const char* searchKinds = "workspace.symbol.symbolKind.valueSet";

int kindFor(const Declaration& declaration, const KindSet& known) {
  using enum language::SymbolKind;
  const language::SymbolKind own = declaration.kind;
  const language::SymbolKind similar = own == Enumerator                              ? Macro
                                       : own == Kernel                                ? Function
                                       : own == Struct || own == Union || own == Enum ? Typedef
                                                                                      : Variable;
  // A client that lists its kinds also promises to bear with any other.
  return known.firstKnown({lspSymbolKind(own), lspSymbolKind(similar), lspSymbolKind(Variable)})
      .value_or(lspSymbolKind(own));
}

/// Takes the declarations from `next` on that lie within `parent`, which may be null.
std::vector<DocumentSymbol> nest(const Session& session, const KindSet& kinds, const Text& text,
                                 const std::vector<Declaration>& declarations, size_t& next,
                                 const Declaration* parent, size_t depth) {
  std::vector<DocumentSymbol> symbols;
  while (next < declarations.size() &&
         (parent == nullptr || parent->extent.covers(declarations[next].extent))) {
    const Declaration& declaration = declarations[next++];
    // `typedef struct P {...} P` is one entry.
    const bool isTag = declaration.mayHaveMembers() && declaration.kind != language::SymbolKind::Field;
    if (parent != nullptr && parent->name == declaration.name && isTag) continue;
    DocumentSymbol& symbol = symbols.emplace_back(DocumentSymbol{
        printable(declaration.name), printable(declaration.detail), kindFor(declaration, kinds),
        session.rangeOf(text, declaration.extent), session.rangeOf(text, declaration.span)});
    if (declaration.mayHaveMembers() && depth < outlineDepth) {
      symbol.children = nest(session, kinds, text, declarations, next, &declaration, depth + 1);
    }
  }
  return symbols;
}

std::vector<SymbolInformation> listed(const Session& session, const KindSet& kinds, const Source& source,
                                      const std::vector<Declaration>& declarations) {
  const protocol::Uri uri = session.uriOf(source.path);
  std::vector<SymbolInformation> symbols;
  symbols.reserve(declarations.size());
  for (const Declaration& declaration : declarations) {
    symbols.push_back({printable(declaration.name),
                       kindFor(declaration, kinds),
                       {uri, session.rangeOf(*source.text, declaration.span)}});
  }
  return symbols;
}

DocumentSymbolRequest::Result outline(Session& session, Source source, const language::SurveyPtr& survey) {
  std::vector<Declaration> declarations;
  if (survey) {
    declarations = declarationsIn(*survey, source.path);
  } else if (const SourcePtr file = session.project().load(source.path).file) {
    declarations = language::declarationsIn(*file);
    source.text = file->text();
  }
  const KindSet kinds(session.clientCapability(outlineKinds));
  if (!session.clientSupports("textDocument.documentSymbol.hierarchicalDocumentSymbolSupport")) {
    return listed(session, kinds, source, declarations);
  }
  size_t next = 0;
  return nest(session, kinds, *source.text, declarations, next, nullptr, 0);
}

/// Smaller is better: the name itself, its beginning, a part of it, or its letters in order.
std::optional<int> rankOf(std::string_view name, std::string_view query) {
  if (const size_t at = name.find(query); at != std::string_view::npos)
    return name == query ? 0 : at == 0 ? 1 : 2;
  for (const char letter : name) {
    if (query.starts_with(letter)) query.remove_prefix(1);
  }
  return query.empty() ? std::optional(3) : std::nullopt;
}

/// The symbols of the workspace's OpenCL files and of their headers. A file is read again once it has
/// changed.
class WorkspaceSymbols {
 public:
  explicit WorkspaceSymbols(Session& session) : session_(session), step_(session.loop()) {}

  void find(const std::string& query, const protocol::Reply<WorkspaceSymbolRequest::Result>& reply) {
    waiting_.emplace_back(lowercase(trim(query)), reply);
    session_.project().whenIndexed([this, alive = std::weak_ptr(alive_)] {
      if (!alive.expired()) begin();
    });
  }

 private:
  struct File {
    FileStamp stamp;
    /// Null unless it is open.
    TextPtr buffer;
    std::vector<SymbolInformation> symbols;
  };

  void begin() {
    std::vector<std::string> paths = session_.project().openClFiles();
    paths.insert(paths.end(), headers_.begin(), headers_.end());
    for (const std::string& path : session_.project().openBuffers()) {
      if (session_.sourceOf(session_.uriOf(path))) paths.push_back(path);
    }
    pending_ = {paths.begin(), paths.end()};
    std::erase_if(files_, [this](const auto& entry) { return !pending_.contains(entry.first); });
    advance();
  }

  void advance() {
    for (size_t read = 0; !pending_.empty(); read += update(pending_.extract(pending_.begin()).value())) {
      if (read > bytesPerStep) return step_.start({}, [this] { advance(); });
    }
    for (const auto& [query, reply] : std::exchange(waiting_, {})) {
      if (reply.wanted()) reply(matching(query));
    }
  }

  /// Returns how many bytes it read.
  size_t update(const std::string& path) {
    Project& project = session_.project();
    const File now{stampOf(path), session_.versionOf(path) ? project.textOf(path) : nullptr};
    const auto [entry, isNew] = files_.try_emplace(path);
    File& known = entry->second;
    if (!isNew && known.stamp == now.stamp && known.buffer == now.buffer) return 0;
    known = now;
    const SourcePtr file = project.load(path).file;
    if (!file) return 0;
    known.symbols = listed(session_, KindSet(session_.clientCapability(searchKinds)), {path, file->text()},
                           language::declarationsIn(*file));
    if (hasOpenClExtension(path) && hasNewInclude(*file)) addHeadersOf(path);
    return file->code().size();
  }

  /// Most files of a folder have the same includes, and assembling one of them is enough.
  bool hasNewInclude(const SourceFile& file) {
    const size_t before = includes_.size();
    for (const Directive& directive : file.outline().directives) {
      if (directive.kind == DirectiveKind::Include)
        includes_.emplace(parentOf(file.path()), file.code(directive.operand));
    }
    return includes_.size() > before;
  }

  void addHeadersOf(const std::string& path) {
    Configuration& configuration = session_.project().configuration();
    std::vector<ProgramPtr> programs = configuration.programsOf(path);
    if (programs.empty()) programs.push_back(configuration.programAlone(path));
    for (const Unit& unit : programs.front()->units) {
      const AssemblyPtr assembly = session_.project().assemble(unit);
      for (const SourcePtr& file : assembly->map.sources) {
        const std::string& header = file->path();
        if (!header.empty() && !hasOpenClExtension(header) && headers_.insert(header).second)
          pending_.insert(header);
      }
    }
  }

  std::vector<SymbolInformation> matching(const std::string& query) const {
    std::vector<std::pair<int, const SymbolInformation*>> matches;
    for (const auto& [path, file] : files_) {
      for (const SymbolInformation& symbol : file.symbols) {
        if (const auto rank = rankOf(lowercase(symbol.name), query)) matches.emplace_back(*rank, &symbol);
      }
    }
    std::ranges::stable_sort(
        matches, {}, [](const auto& match) { return std::pair(match.first, match.second->name.size()); });
    matches.resize(std::min(matches.size(), matchesShown));
    std::vector<SymbolInformation> symbols;
    symbols.reserve(matches.size());
    for (const auto& [rank, symbol] : matches) symbols.push_back(*symbol);
    return symbols;
  }

  Session& session_;
  std::map<std::string, File> files_;
  std::set<std::string> headers_;
  /// The folder and the operand of each `#include` that was followed.
  std::set<std::pair<std::string, std::string>> includes_;
  std::set<std::string> pending_;
  std::vector<std::pair<std::string, protocol::Reply<WorkspaceSymbolRequest::Result>>> waiting_;
  Timer step_;
  Ticket alive_ = std::make_shared<bool>();
};

void installSymbols(Session& session) {
  session.advertise("documentSymbolProvider");
  onSourceRequest<DocumentSymbolRequest>(session, [&session](const auto& params, const auto& reply) {
    const auto source = session.sourceOf(params.textDocument.uri);
    if (!source) return reply({});
    withSurvey(session, *source, reply, [&session, source, reply](const language::SurveyPtr& survey) {
      reply(outline(session, *source, survey));
    });
  });
  session.advertise("workspaceSymbolProvider");
  session.router().on<WorkspaceSymbolRequest>([&session](const auto& params, const auto& reply) {
    session.service<WorkspaceSymbols>().find(params.query, reply);
  });
}

const Registered<Feature> symbolsFeature({installSymbols});

}  // namespace
}  // namespace oclsp
