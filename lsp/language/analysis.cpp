#include "lsp/language/analysis.hpp"

#include <algorithm>
#include <list>
#include <map>
#include <optional>
#include <utility>

#include "base/paths.hpp"
#include "base/strings.hpp"
#include "lsp/language/completer.hpp"
#include "lsp/language/doc_comment.hpp"
#include "lsp/language/excerpt.hpp"
#include "lsp/language/reader.hpp"
#include "lsp/language/scope_cache.hpp"
#include "lsp/live/live_checks.hpp"
#include "lsp/source/abridge.hpp"

namespace oclsp::language {
namespace {

constexpr size_t surveysKept = 12;
constexpr Milliseconds reviewDelay{500};

/// The generated files that have text of `path`.
std::vector<uint32_t> filesFrom(const Assembly& assembly, const std::string& path) {
  const SourceFile* source = assembly.fileAt(path);
  const std::optional<GeneratedPosition> start =
      source != nullptr ? assembly.map.toGenerated(path, 0) : std::nullopt;
  if (!start) return {};
  return {static_cast<uint32_t>(start->file)};
}

bool isInDirective(const SourceFile& file, size_t offset) {
  return std::ranges::any_of(file.outline().directives, [offset](const Directive& directive) {
    return directive.span.covers({offset, offset});
  });
}

std::vector<Signature> signaturesOf(const std::vector<const Symbol*>& symbols, const Survey& survey) {
  std::vector<Signature> signatures;
  for (const Symbol* declared : symbols) {
    const Symbol& symbol = *declared;
    if (symbol.signature.label.empty()) continue;
    if (std::ranges::find(signatures, symbol.signature.label, &Signature::label) != signatures.end())
      continue;
    signatures.push_back(symbol.signature);
    signatures.back().documentation = documentationOf(survey, symbol);
  }
  return signatures;
}

}  // namespace

struct Analysis::State : std::enable_shared_from_this<State> {
  /// A survey that is under way, for as long as somebody waits for it.
  struct Flight {
    std::vector<Done<SurveyPtr>> waiting;
    Ticket work;
  };

  /// The latest survey of a file, and what it depends on besides its texts.
  struct Kept {
    std::string path;
    SurveyPtr survey;
    ProgramPtr program;
    std::shared_ptr<const Target> target;
    /// In the file's code.
    Span covered{0, std::string::npos};
  };

  State(EventLoop& loop, Project& project, Devices& devices, LiveChecks& checks, Listener listener)
      : loop(loop),
        project(project),
        listener(std::move(listener)),
        reader(loop, project, devices, checks, this->listener.notice),
        reviewTimer(loop) {}

  /// Tasks refer to the state, so it owns them, and a ticket only stands for one.
  template <typename Result>
  Ticket run(Task<Result> task, Done<Result> done, typename Task<Result>::Recover recover = {}) {
    const size_t id = ++lastTask;
    tasks[id] = std::move(task).start(loop, std::move(done), std::move(recover));
    return {this, [weak = weak_from_this(), id](void*) {
              if (const auto alive = weak.lock()) const auto released = alive->tasks.extract(id);
            }};
  }

  bool isCurrent(const Kept& kept, std::string_view except = {}) const {
    return reader.hasSameSetting(kept.path, kept.program, kept.survey->device()) &&
           reader.isCurrent(kept.survey->assembly(), except);
  }

  SurveyPtr currentSurvey(const std::string& path) {
    const auto found = std::ranges::find(surveys, path, &Kept::path);
    if (found == surveys.end() || !isCurrent(*found)) return nullptr;
    surveys.splice(surveys.begin(), surveys, found);
    return found->survey;
  }

  Task<SurveyPtr> surveyAfresh(std::string path) {
    auto preparing = reader.subjectFor(path);
    const Subject subject = co_await preparing;
    const size_t began = forgettings;
    const auto elsewhere = [&path](const SourceFile& file, const FunctionShape&) {
      return file.path() != path;
    };
    Assembly abridged = withoutBodies(*subject.assembly, elsewhere, "");
    Inquiry inquiry = subject.inquiryAbout(abridged, Lane::File);
    inquiry.question.focus = filesFrom(abridged, path);
    auto surveying = reader.survey(subject, std::move(abridged), std::move(inquiry));
    SurveyPtr survey = co_await surveying;
    if (survey && began == forgettings && survey->assembly().fileAt(path) != nullptr) {
      surveys.remove_if([&path](const Kept& kept) { return kept.path == path; });
      surveys.push_front({path, survey, subject.program, subject.target});
      if (surveys.size() > surveysKept) surveys.pop_back();
      scopes.prepare(subject);
    }
    co_return survey;
  }

  Ticket joinFlight(const std::string& path, Done<SurveyPtr> done) {
    std::shared_ptr<Flight> flight = flights[path].lock();
    if (!flight || flight->waiting.empty()) {
      flights[path] = flight = std::make_shared<Flight>();
      const auto landed = [weak = std::weak_ptr(flight)](const SurveyPtr& survey) {
        for (const Done<SurveyPtr>& waiter : std::exchange(weak.lock()->waiting, {})) waiter(survey);
      };
      flight->work = run<SurveyPtr>(surveyAfresh(path), landed, [](const std::string&) { return nullptr; });
    }
    flight->waiting.push_back(std::move(done));
    return flight;
  }

  Task<SurveyPtr> survey(std::string path) {
    if (SurveyPtr current = currentSurvey(path)) co_return current;
    Callback<SurveyPtr> flight([&](Done<SurveyPtr> done) { return joinFlight(path, std::move(done)); });
    co_return co_await flight;
  }

  /// Has all of `path` surveyed once typing pauses.
  void catchUpLater(const std::string& path) {
    glancedAt = path;
    if (!reviewTimer.pending()) reviewSoon();
  }

  std::optional<NameAt> recall(const Kept& kept, size_t offset) {
    const Assembly& assembly = kept.survey->assembly();
    const SourcePtr file = project.load(kept.path, assembly.unit.replacements).file;
    if (!file || !isCurrent(kept, kept.path)) return std::nullopt;
    if (!sameText(assembly.textOf(kept.path), file->text())) catchUpLater(kept.path);
    return lookUpName(kept.survey, kept.covered, *file, offset,
                      [&] { return scopes.known(assembly, *kept.target, file, offset); });
  }

  Task<NameAt> nameAt(std::string path, TextPtr text, size_t offset) {
    const auto isUnchanged = [&] { return text && sameText(text, project.textOf(path)); };
    if (!isUnchanged()) co_return NameAt{};
    if (const auto kept = std::ranges::find(surveys, path, &Kept::path); kept != surveys.end()) {
      if (std::optional<NameAt> known = recall(*kept, offset)) co_return *known;
    }
    if (glance.path == path) {
      if (std::optional<NameAt> known = recall(glance, offset)) co_return *known;
    }
    auto surveying = surveyAt(path, offset);
    const SurveyPtr survey = co_await surveying;
    if (!survey || !sameText(survey->assembly().textOf(path), text)) co_return NameAt{};
    co_return nameIn(survey, path, offset);
  }

  /// Covers at least the piece at `offset`.
  Task<SurveyPtr> surveyAt(std::string path, size_t offset) {
    auto preparing = reader.subjectFor(path);
    const Subject subject = co_await preparing;
    const size_t began = forgettings;
    const SourceFile* file = subject.assembly->fileAt(path);
    // The names in a macro's body get their meaning where it is used.
    if (file == nullptr || isInDirective(*file, file->codeOffset(offset))) {
      auto whole = survey(path);
      co_return co_await whole;
    }
    catchUpLater(path);
    auto viewing = scopes.viewFrom(subject, path, offset);
    const std::optional<ScopeView> view = co_await viewing;
    if (!view) co_return nullptr;
    Assembly abridged = excerptOf(*subject.assembly, *view, Reach::WholePiece).assembly;
    Inquiry inquiry = subject.inquiryAbout(abridged, Lane::Excerpt);
    inquiry.question.focus = filesFrom(abridged, path);
    auto surveying = reader.survey(subject, std::move(abridged), std::move(inquiry));
    const SurveyPtr survey = co_await surveying;
    if (survey && began == forgettings)
      glance = {path, survey, subject.program, subject.target, view->piece()};
    co_return survey;
  }

  Task<std::vector<Signature>> signatures(std::string path, size_t offset, std::string name) {
    std::optional<ScopeView> view = scopes.knownSince(reader.latestFor(path), path, offset);
    if (!view || !view->declarationsOf(name)) {
      auto viewing = viewFrom(path, offset, name);
      view = co_await viewing;
    }
    const auto declared = view ? view->declarationsOf(name) : std::nullopt;
    co_return view&& declared ? signaturesOf(*declared, *view->scope()->survey()) : std::vector<Signature>();
  }

  /// One that tells about `name`, or with no name an exact one.
  Task<std::optional<ScopeView>> viewFrom(std::string path, size_t offset, std::string name) {
    auto preparing = reader.subjectFor(path);
    const Subject subject = co_await preparing;
    if (!name.empty()) {
      auto viewing = scopes.viewFrom(subject, path, offset);
      std::optional<ScopeView> view = co_await viewing;
      if (!view || view->declarationsOf(name)) co_return view;
    }
    auto surveying = scopes.exactViewFrom(subject, path, offset);
    co_return co_await surveying;
  }

  Task<bool> awaitIndex() {
    auto waiting = reader.brieflyIndexed();
    const std::optional<bool> ready = co_await waiting;
    turnedAway = turnedAway || !ready;
    co_return ready.has_value();
  }

  void forget() {
    ++forgettings;
    reader.forget();
    scopes.forget();
    completer.forget();
    glance = {};
    flights.clear();
    const bool answered = !std::exchange(surveys, {}).empty() || turnedAway;
    turnedAway = turnedAway && !project.indexed();
    if (answered) listener.outdated();
  }

  void reviewSoon() {
    reviewTimer.start(reviewDelay, [this] { review(); });
  }

  void review() {
    const std::vector<std::string> open = project.openBuffers();
    bool outdated = false;
    surveys.remove_if([&](const Kept& kept) {
      if (std::ranges::find(open, kept.path) == open.end()) return true;
      if (isCurrent(kept) && !lacksHeader(kept.survey->assembly())) return false;
      outdated = outdated || sameText(kept.survey->assembly().textOf(kept.path), project.textOf(kept.path));
      return true;
    });
    glance = {};
    // Not every client watches files, and an include may lead to a new one.
    reader.forget();
    if (outdated) listener.outdated();
    if (std::ranges::find(open, scopes.latestPath()) != open.end())
      refreshing = run<std::optional<ScopeView>>(viewFrom(scopes.latestPath(), 0, ""), [](const auto&) {});
    if (std::ranges::find(open, glancedAt) != open.end()) {
      catchingUp = run<SurveyPtr>(survey(std::exchange(glancedAt, "")), [](const SurveyPtr&) {});
    }
  }

  EventLoop& loop;
  Project& project;
  Listener listener;
  Reader reader;
  ScopeCache scopes{reader};
  Completer completer{reader, scopes};
  /// The latest first.
  std::list<Kept> surveys;
  /// Of the piece that was last surveyed by itself.
  Kept glance;
  /// Those that began after the latest change.
  std::map<std::string, std::weak_ptr<Flight>> flights;
  size_t forgettings = 0;
  /// A request was answered without the index, and so without a survey.
  bool turnedAway = false;
  /// A file of which only a part was surveyed. The rest follows when typing pauses.
  std::string glancedAt;
  Timer reviewTimer;
  size_t lastTask = 0;
  std::map<size_t, Ticket> tasks;
  Ticket catchingUp;
  Ticket refreshing;
};

Analysis::Analysis(EventLoop& loop, Project& project, Devices& devices, LiveChecks& checks, Listener listener)
    : state_(std::make_shared<State>(loop, project, devices, checks, std::move(listener))) {
  state_->reader.onLateAnswer([weak = std::weak_ptr(state_)] {
    if (const auto state = weak.lock()) state->forget();
  });
}

Analysis::~Analysis() = default;

void Analysis::review() {
  state_->flights.clear();
  state_->reviewSoon();
}

void Analysis::forget() {
  state_->forget();
}

void Analysis::opened(const std::string& path) {
  const auto mayLeadThere = [&path](const Include& include) {
    return include.target != path && fileNameOf(include.name) == fileNameOf(path);
  };
  const auto isAffected = [&](const State::Kept& kept) {
    return kept.survey && std::ranges::any_of(kept.survey->assembly().includes, mayLeadThere);
  };
  if (isAffected(state_->glance) || std::ranges::any_of(state_->surveys, isAffected)) forget();
}

void Analysis::saved() {
  state_->reader.forgetTimeouts();
  forget();
}

Ticket Analysis::awaitIndex(Done<bool> done) {
  return state_->run(state_->awaitIndex(), std::move(done));
}

Ticket Analysis::survey(const std::string& path, Done<SurveyPtr> done) {
  return state_->run(state_->survey(path), std::move(done));
}

Ticket Analysis::nameAt(const std::string& path, size_t offset, Done<NameAt> done) {
  return state_->run(state_->nameAt(path, state_->project.textOf(path), offset), std::move(done));
}

Ticket Analysis::search(SearchGoal goal, Done<SearchResult> done) {
  return state_->run(language::search(state_->reader, std::move(goal)), std::move(done));
}

Ticket Analysis::assembly(const std::string& path, Done<AssemblyPtr> done) {
  return state_->run<Subject>(state_->reader.subjectFor(path),
                              [done = std::move(done)](const Subject& subject) { done(subject.assembly); });
}

const std::string& Analysis::problem() const {
  return state_->reader.problem();
}

Ticket Analysis::complete(const std::string& path, size_t offset, Done<Completions> done) {
  return state_->run(state_->completer.complete(path, state_->project.textOf(path), offset), std::move(done));
}

Ticket Analysis::signatures(const std::string& path, size_t offset, const std::string& name,
                            Done<std::vector<Signature>> done) {
  return state_->run(state_->signatures(path, offset, name), std::move(done));
}

Ticket Analysis::environment(const std::string& path, Done<builtins::Environment> done) {
  return state_->run<std::shared_ptr<const Target>>(
      state_->reader.targetOf(path),
      [done = std::move(done)](const auto& target) { done(target->environment()); });
}

}  // namespace oclsp::language
